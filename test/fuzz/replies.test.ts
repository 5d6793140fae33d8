import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { digestOf } from "../../src/core/digest.ts";
import { jsonObjectsIn } from "../../src/core/json.ts";
import type { ModelRequest } from "../../src/core/model.ts";
import { succeed } from "../../src/core/outcome.ts";
import { joinStream } from "../../src/models/anthropic-stream.ts";
import type { Endpoint, Post } from "../../src/models/endpoint.ts";
import { httpFailure } from "../../src/models/failures.ts";
import { ollamaWire } from "../../src/models/ollama.ts";
import { findToolCalls, splitReasoning } from "../../src/models/reply-text.ts";
import { usageIn } from "../../src/models/reported-usage.ts";
import { sdkWire } from "../../src/models/sdk.ts";
import { modelOver } from "../../src/models/server-model.ts";
import { withWholeReplies } from "../../src/models/whole-reply.ts";
import { streamAnthropic } from "../support/wire-streams.ts";
import { WIRES, type WireName } from "../support/wires.ts";
import { budget, damagedFile, damagedText, damagedValue } from "./damage.ts";

const TOOLS = [{ name: "read", description: "Reads.", inputSchema: { type: "object" } }];
const REQUEST: ModelRequest = { messages: [{ role: "user", text: "Read it." }], tools: TOOLS };
const TURN = {
  ...{ serial: 1, model: "m", text: "Reading.", reasoning: "Hm.", cutOff: false, input: 9, cached: 2, output: 5 },
  toolCalls: [{ id: "a", name: "read", input: { path: "a.txt" } }],
};

const count = z.int().min(0).nullable();
const usage = z.object({ input: count, output: count, cached: count });
const failure = z.object({ code: z.string(), message: z.string().regex(/compat:m/), usage: usage.optional() });
const reply = z.object({
  text: z.string(),
  toolCalls: z.array(z.object({ id: z.string().min(1), name: z.string(), input: z.record(z.string(), z.unknown()) })),
  finish: z.enum(["stop", "length"]),
  rawFinish: z.string().nullable(),
  usage,
});

/** Gives what a model makes of a 200 with this body. */
async function reader(api: WireName) {
  const url = new URL("http://127.0.0.1:1");
  const endpoint: Endpoint = {
    id: "compat:m",
    server: url.origin,
    paid: false,
    name: "m",
    api,
    url,
    key: "k",
    keyVariable: "K",
    headers: {},
  };
  let text = "";
  const post: Post = async () => httpFailure(endpoint, { status: 200, headers: {}, text }, String) ?? succeed(text);
  const wire = api === "ollama" ? ollamaWire(endpoint, post, {}) : await sdkWire({ ...endpoint, api }, post);
  const model = withWholeReplies(modelOver(endpoint, wire));
  return async (body: string) => {
    text = body;
    const outcome = await model.generate(REQUEST, { run: 1 });
    if (outcome.ok) digestOf(reply.parse(outcome.value));
    else failure.parse(outcome.failure);
    usage.optional().parse(usageIn(body));
    return outcome;
  };
}

test.each(Object.keys(WIRES) as WireName[])("a damaged %s response is a whole reply, or a failure", async (api) => {
  const read = await reader(api);
  const bodies = [TURN, { ...TURN, toolCalls: [] }].map(WIRES[api].write);
  for (const body of bodies) expect((await read(JSON.stringify(body))).ok).toBe(true);
  const damaged = fc.oneof(...bodies.map((body) => damagedFile("reply.json", body)));
  await fc.assert(
    fc.asyncProperty(damaged, async (body) => void (await read(body))),
    budget(150),
  );
});

test("a damaged stream is a whole reply or a failure, and one that stops early is a failure", async () => {
  const read = await reader("anthropic");
  const events = streamAnthropic(WIRES.anthropic.write(TURN));
  const asStream = (list: unknown) => (list as unknown[]).map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");
  const damaged = fc.oneof(damagedValue(events).map(asStream), damagedText(fc.constant(asStream(events))));
  await fc.assert(
    fc.asyncProperty(damaged, async (stream) => void (await read(joinStream(stream)))),
    budget(150),
  );
  for (let sent = 0; sent <= events.length; sent++)
    expect((await read(joinStream(asStream(events.slice(0, sent))))).ok).toBe(sent === events.length);
});

const MARKUP = [
  ...[
    "<think>",
    "</think>",
    "<think></think>",
    "[THINK]",
    "[/THINK]",
    "<|channel|>analysis",
    "<|channel|>final<|message|>",
  ],
  ...["<tool_call>", "</tool_call>", "[TOOL_CALLS]", "read[ARGS]", "<function=read>", "</function>", "<parameter="],
  ...[
    "<parameter=path>",
    "</parameter>",
    '{"name": "read", "arguments": ',
    '{"a":',
    "{}",
    "{",
    "}",
    "[",
    "]",
    '"',
    "```",
    " ",
    "\n",
    "Done.",
  ],
];
const markup = fc.array(fc.constantFrom(...MARKUP), { maxLength: 12 }).map((parts) => parts.join(""));

test("any mix of markup loses only its start to reasoning, and gives only calls of offered tools", () => {
  const property = fc.property(damagedText(markup), (whole) => {
    expect(whole.endsWith(splitReasoning(whole).text)).toBe(true);
    const { text, calls } = findToolCalls(whole, TOOLS);
    expect(calls.length > 0 ? whole.includes(text) : whole === text).toBe(true);
    for (const { name } of calls) expect(name).toBe("read");
    for (const object of jsonObjectsIn(whole)) expect(Object.getPrototypeOf(object)).toBe(Object.prototype);
  });
  fc.assert(property, budget(1000));
});

test("a model that loops on any markup gives a whole reply, or a failure", async () => {
  const read = await reader("chat");
  const property = fc.asyncProperty(markup, fc.constantFrom(...MARKUP), markup, async (start, loop, end) => {
    const text = start + loop.repeat(15_000) + end;
    await read(JSON.stringify(WIRES.chat.write({ ...TURN, toolCalls: [], text })));
  });
  await fc.assert(property, budget(60));
});
