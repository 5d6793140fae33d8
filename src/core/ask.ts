import type { CallOptions, Model, ModelReply, ModelRequest } from "./model.ts";
import { type Failed, type Outcome, succeed } from "./outcome.ts";
import { excerpt } from "./text.ts";

const ASKS = 3;

interface Reader<T> extends CallOptions {
  read(reply: ModelReply): T | undefined;
  /** `tries` says how often the model was asked, and what it last said. */
  giveUp(tries: string): Failed;
}

/** Asks until a reply can be read. The request is repeated unchanged, so that it is stored where a rerun looks first. */
export async function askUntilRead<T>(model: Model, request: ModelRequest, reader: Reader<T>): Promise<Outcome<T>> {
  const { run, read, giveUp, usable = (reply) => read(reply) !== undefined } = reader;
  for (let ask = 1; ; ask++) {
    const reply = await model.generate(request, { run, usable });
    if (!reply.ok) return reply;
    const value = read(reply.value);
    if (value !== undefined) return succeed(value);
    if (ask === ASKS) return giveUp(`${ASKS} tries; it last said "${excerpt(reply.value.text, 80)}"`);
  }
}
