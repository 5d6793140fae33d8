import type { Model, ModelReply } from "../core/model.ts";
import { type Failed, fail } from "../core/outcome.ts";

/**
 * A reply that arrived but says nothing of what the model would do, so that scoring it would invent an outcome. An
 * answer can be judged by its start; that a skill was not activated is known only from the whole reply.
 */
export function replyFailure(model: Model, reply: ModelReply, needed: "start" | "whole" = "start"): Failed | null {
  if (reply.finish === "filtered")
    return fail("content-filtered", `The service behind ${model.id} withheld the reply.`);
  if (reply.finish === "length" && (needed === "whole" || (reply.text.trim() === "" && reply.toolCalls.length === 0))) {
    return fail(
      "output-exhausted",
      `${model.id} reached its output limit before it answered. Raise the limit on the server.`,
    );
  }
  return null;
}
