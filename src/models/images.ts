import type { Image, Model, ModelRequest } from "../core/model.ts";
import { succeed } from "../core/outcome.ts";

/** Servers refuse an image under several statuses: llama.cpp with 500, and OpenRouter with 404. */
const REFUSAL = /\bimage|\bvision\b|multi-?modal|mmproj/i;

export function imagesIn({ messages }: ModelRequest): Image[] {
  return messages.flatMap((message) => (message.role === "user" && message.images) || []);
}

/**
 * No list says which models can see, and a refusal may be of one damaged image, so each request tries. A refused attempt
 * is a failure to retry, so that it is counted, and the next goes without them. With `textOnly` they are never sent.
 */
export function withOptionalImages<M extends Model>(model: M, textOnly: boolean): M {
  const refused = new WeakSet<ModelRequest>();
  const generate: Model["generate"] = async (request, options) => {
    if (imagesIn(request).length === 0) return model.generate(request, options);
    if (textOnly || refused.has(request)) {
      const messages = request.messages.map((it) => (it.role === "user" ? { role: it.role, text: it.text } : it));
      const outcome = await model.generate({ ...request, messages }, options);
      return outcome.ok ? succeed({ ...outcome.value, withoutImages: true }) : outcome;
    }
    const outcome = await model.generate(request, options);
    if (outcome.ok) return outcome;
    const { code, message, usage } = outcome.failure;
    if (code !== "bad-request" && !REFUSAL.test(message.replaceAll(model.id, ""))) return outcome;
    refused.add(request);
    return { ok: false, failure: { code, message, usage, retry: { afterMs: 0 } } };
  };
  return { ...model, generate };
}
