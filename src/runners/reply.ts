import type { Model, ModelReply } from "../core/model.ts";
import { type Failed, fail } from "../core/outcome.ts";

/** A reply that arrived but says nothing of what the model would do, so that scoring it would invent an outcome. */
export function replyFailure(model: Model, reply: ModelReply): Failed | null {
  if (reply.finish === "filtered")
    return fail("content-filtered", `The service behind ${model.id} withheld the reply.`);
  if (reply.finish === "length" && reply.text.trim() === "" && reply.toolCalls.length === 0) {
    return fail(
      "output-exhausted",
      `${model.id} reached its output limit before it answered. Raise the limit on the server.`,
    );
  }
  return null;
}
