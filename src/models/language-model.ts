import { once } from "node:events";
import type { LanguageModelV2, LanguageModelV3, LanguageModelV3GenerateResult } from "@ai-sdk/provider";
import { codeOf, messageOf } from "../core/errors.ts";
import { isObject } from "../core/json.ts";
import type { LanguageModel, Model, ModelIdentity } from "../core/model.ts";
import { billed, type Failed, fail, INTERRUPTED, succeed } from "../core/outcome.ts";
import { shareSignal } from "../core/signal.ts";
import { excerpt } from "../core/text.ts";
import { startDeadline } from "./deadline.ts";
import type { Endpoint, Wire } from "./endpoint.ts";
import { httpFailure, networkFailure, timeoutFailure, unusableReply } from "./failures.ts";
import { withCacheWarming } from "./prompt-cache.ts";
import { usageIn } from "./reported-usage.ts";
import { fromSdk, toSdk } from "./sdk.ts";
import { dialectOf } from "./sdk-clients.ts";
import { modelOver } from "./server-model.ts";
import type { TransportOptions } from "./transport.ts";

type V2Result = Awaited<ReturnType<LanguageModelV2["doGenerate"]>>;

/** A program's own AI SDK model. It makes its own requests, with its own address and credentials. */
export function openLanguageModel(
  identity: ModelIdentity,
  model: LanguageModel,
  { timeoutMs, signal }: TransportOptions,
): Model {
  const endpoint: Endpoint = {
    ...identity,
    name: model.modelId,
    api: "chat",
    url: new URL(identity.server),
    key: "",
    keyVariable: "the credentials that its provider was given",
    headers: {},
  };
  const isV2 = model.specificationVersion === "v2";
  // In version 2, Anthropic's count leaves out what is cached, which would pass for a cut prompt.
  const dialect = { ...dialectOf(model), ...(isV2 && { cacheMark: undefined, hasPromptCache: false }) };
  shareSignal(signal);
  const wire: Wire = async (request) => {
    if (signal.aborted) return INTERRUPTED;
    const deadline = startDeadline(endpoint.server, timeoutMs, signal);
    let answered = false;
    try {
      // Versions 2 to 4 take text and tools alike.
      const call = (model as LanguageModelV3).doGenerate({ ...toSdk(request, dialect), abortSignal: deadline.signal });
      // A model may ignore its signal.
      const result: unknown = await Promise.race([call, once(deadline.signal, "abort").then(() => Promise.reject())]);
      answered = true;
      const current = isV2 ? fromV2(result as V2Result) : result;
      return succeed(fromSdk(current as LanguageModelV3GenerateResult, dialect));
    } catch (error) {
      if (signal.aborted) return INTERRUPTED;
      return deadline.signal.aborted ? timeoutFailure(endpoint, timeoutMs) : failureOf(endpoint, error);
    } finally {
      deadline.end(answered);
    }
  };
  return modelOver(endpoint, dialect.hasPromptCache ? withCacheWarming(wire) : wire);
}

function fromV2({ finishReason, usage, ...result }: V2Result): object {
  const inputTokens = { total: usage.inputTokens, cacheRead: usage.cachedInputTokens };
  return {
    ...result,
    finishReason: { unified: finishReason, raw: finishReason },
    usage: { inputTokens, outputTokens: { total: usage.outputTokens } },
  };
}

/** Read by shape, since the program's copy of the SDK has error classes of its own. */
function failureOf(endpoint: Endpoint, error: unknown): Failed {
  const { name, statusCode: status, responseHeaders, responseBody, isRetryable, cause } = isObject(error) ? error : {};
  const said = excerpt(messageOf(error), 300);
  if (typeof status === "number") {
    const headers = isObject(responseHeaders) ? (responseHeaders as Record<string, string>) : {};
    const text = typeof responseBody === "string" && responseBody !== "" ? responseBody : said;
    return billed(
      httpFailure(endpoint, { status, headers, text }, String) ?? unusableReply(endpoint, said),
      usageIn(text),
    );
  }
  if (/^AI_Load/.test(String(name)) || /credential/i.test(`${name} ${said}`))
    return fail("auth", `${endpoint.id} cannot sign in (${said}). Check ${endpoint.keyVariable}.`, { fatal: true });
  if (isRetryable === true || (codeOf(cause) ?? codeOf(error))?.match(/^(?:ECONN|ETIMEDOUT|UND_ERR)/))
    return networkFailure(endpoint, error);
  if (/^AI_(?:Invalid|Empty)Response|^AI_(?:JSONParse|TypeValidation|NoContent)/.test(String(name)))
    return unusableReply(endpoint, said);
  return fail("bad-request", `${endpoint.id} threw an error (${said}). Check that the model can chat and call tools.`);
}
