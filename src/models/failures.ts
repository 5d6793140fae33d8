import { codeOf, messageOf, orElse } from "../core/errors.ts";
import { isObject, type JsonObject, tryParseJson } from "../core/json.ts";
import { type Failed, fail } from "../core/outcome.ts";
import { MODERATED, SPENDING_CAP } from "../core/service-errors.ts";
import { excerpt } from "../core/text.ts";
import type { Endpoint } from "./endpoint.ts";
import { CONTEXT_FULL } from "./shared-context.ts";
import { brokenReply, filtered } from "./whole-reply.ts";

interface HttpResponse {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  text: string;
}

const FATAL = { fatal: true };
const RETRY = { retry: { afterMs: null } };

const NO_CREDIT = /insufficient[ _](?:quota|balance)|exceeded_current_quota|credit balance is too low/i;
// Groq, Ollama and llama.cpp give an error status when they cannot parse what the model wrote.
const UNPARSED =
  /tool_use_failed|output_parse_failed|error parsing tool call|Failed to parse (?:tool call|input at pos)/;
const SLOTS_FULL = /Context size has been exceeded|failed to find (?:a memory slot|free space in the KV cache)/i;
// Gemini words every 429 as an exhausted quota. Only the quota's id or size tells a day from a minute.
const NO_QUOTA_TODAY =
  /"quota(?:Id|_limit)":\s*"[^"]*(?:PerDay|Daily)|"quota(?:Value|_limit_value)":\s*"?0\b|limit: 0\b(?!\.\d)/;
const BAD_KEY = /API_KEY_INVALID|API key not valid|API key expired|invalid_api_key|authentication_error/;
const NO_MODEL =
  /model_not_found|(?:invalid|unknown|no such) model\b|not a valid model|no models? loaded|\bmodel:? (?:\S+ )?(?:is |was )?(?:not found|does not exist)/i;
const NO_TOOLS = /does not support tools|tools param requires --jinja|requires --enable-auto-tool-choice/;
const TOO_LONG =
  /exceed_context_size|context_length_exceeded|prompt is too long|input token count.{0,40}exceeds|maximum context length|(?:exceed|greater than|longer than|overflow).{0,60}context[ _](?:length|size|window|limit)|context (?:length|size|window).{0,40}(?:exceeded|not enough)/i;
// A rate limit on tokens that this one request exceeds by itself: waiting cannot help.
const OVER_TOKEN_LIMIT = /Request too large for/;
const CERTIFICATE = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY|ERR_SSL_WRONG_VERSION/;

export const CONTEXT_FIX =
  "Give the model a larger context (llama.cpp: --ctx-size; LM Studio: Context Length; Ollama: OLLAMA_CONTEXT_LENGTH, " +
  "or the ollama: prefix with no /v1), or use another model.";

/**
 * Decides between retrying and stopping, from the body first and the status second. `null` is a success.
 * `redact` is applied to all that is quoted from the server.
 */
export function httpFailure(
  { id, server, name, api, key, keyVariable }: Endpoint,
  response: HttpResponse,
  redact: (text: string) => string,
): Failed | null {
  const { headers } = response;
  const accepted = response.status >= 200 && response.status < 300;
  const error = accepted && !response.text.includes('"error"') ? null : errorIn(response.text);
  if (accepted && error === null) return null;
  // Beside its error, a 200 may hold the start of a reply.
  const text = accepted ? orElse(() => JSON.stringify(error), "") : response.text;
  // Gateways report a failure upstream as a 200 whose error holds the real status.
  const status = accepted ? Number(/^[45]\d\d$/.exec(String(error?.code))?.[0] ?? 500) : response.status;
  // OpenRouter's own message says only that the provider failed.
  const upstream = isObject(error?.metadata) && typeof error.metadata.raw === "string" ? `: ${error.metadata.raw}` : "";
  const said = excerpt(redact(typeof error?.message === "string" ? error.message + upstream : text), 300);
  const cause = `(HTTP ${response.status}${said && `: ${said}`})`;

  if (status < 400) {
    const target = redact(String(headers.location ?? "another address")).replace(/[?#].*|(?<=\/\/)[^/]*@/g, "");
    const fix =
      "Redirects are not followed, so that a key stays where you sent it: give the final address as --base-url.";
    return fail("bad-request", `${id}: ${server} redirects to ${excerpt(target, 200)}. ${fix}`, FATAL);
  }
  // These two quote the prompt or the reply, which may hold the words of any other error.
  if (UNPARSED.test(text)) return brokenReply({ id }, `the server could not parse it ${cause}`);
  if (![401, 402, 429].includes(status) && MODERATED.test(text)) return filtered({ id }, cause);
  if (SPENDING_CAP.test(text)) {
    const fix = "Raise the cap or add credit with the provider, then run the same command again.";
    return fail("quota", `${id} has reached its account's spending cap ${cause}. ${fix}`, FATAL);
  }
  if (status === 402 || NO_CREDIT.test(text) || (status === 429 && NO_QUOTA_TODAY.test(text))) {
    const fix = "Add credit or wait for the quota to renew, then run the same command again.";
    return fail("quota", `${id} has no quota or credit left ${cause}. ${fix}`, FATAL);
  }
  if (status === 401 || status === 403 || (status < 500 && BAD_KEY.test(text))) {
    const fix = key === null ? `Set ${keyVariable}.` : `Check ${keyVariable}, and that it may use this model.`;
    return fail("auth", `${id} refused ${key === null ? "a request with no key" : "the key"} ${cause}. ${fix}`, FATAL);
  }
  if (status === 400 && text.includes("anthropic-workspace-id"))
    return fail("auth", `${id} needs a workspace ${cause}. Set ANTHROPIC_WORKSPACE_ID.`, FATAL);
  if (SLOTS_FULL.test(text) && !text.includes("exceed_context_size"))
    return fail(CONTEXT_FULL, `The prompt and its reply do not fit the context of ${id} ${cause}. ${CONTEXT_FIX}`);
  if (status === 413 || (status === 429 ? OVER_TOKEN_LIMIT : TOO_LONG).test(text)) {
    return fail("context-exceeded", `The prompt is too long for ${id} ${cause}. ${CONTEXT_FIX}`);
  }
  if (NO_TOOLS.test(text)) {
    const fix = "Use a model that can, or turn tool calling on in the server.";
    return fail("bad-request", `${id} cannot call tools ${cause}. ${fix}`);
  }
  if (status === 404 || status === 405 || ((status === 400 || status === 422 || accepted) && NO_MODEL.test(text))) {
    const fix =
      api === "ollama"
        ? `Check the name, or fetch it with: ollama pull ${name}`
        : "Check the model's name, and the base URL, which usually ends in /v1.";
    return fail("unknown-model", `${id} was not found at ${server} ${cause}. ${fix}`, FATAL);
  }
  const advice = headers["x-should-retry"];
  const transient = status === 408 || status === 409 || status === 429 || status >= 500;
  const more = advice === "true" || (transient && advice !== "false") ? { retry: { afterMs: waitIn(response) } } : {};
  if (status === 429) return fail("rate-limit", `${id} is rate-limited ${cause}. Try a lower --concurrency.`, more);
  if (transient || more.retry) {
    return fail("server-error", `${id} failed on the server ${cause}. Run the same command again later.`, more);
  }
  return fail("bad-request", `${id} rejected the request ${cause}. Check that the model can chat and call tools.`);
}

function errorIn(text: string): JsonObject | null {
  const parsed = tryParseJson(text);
  const body: unknown = Array.isArray(parsed) ? parsed[0] : parsed;
  if (!isObject(body) || !body.error) return null;
  return isObject(body.error) ? body.error : { message: body.message ?? body.error };
}

/** The wait that the server asked for, in milliseconds. */
function waitIn({ headers, text }: HttpResponse): number | null {
  const header = (name: string): string => [headers[name] ?? ""].flat()[0]?.trim() ?? "";
  const amount = /^\d+(?:\.\d+)?$/;
  if (amount.test(header("retry-after-ms"))) return Number(header("retry-after-ms"));
  const after = header("retry-after");
  if (amount.test(after)) return Number(after) * 1000;
  if (/[a-z]/i.test(after) && !Number.isNaN(Date.parse(after))) {
    // The server's own date, where it gives one, cancels any difference between the two clocks.
    return Math.max(0, Date.parse(after) - (Date.parse(header("date")) || Date.now()));
  }
  const delay = /"retryDelay":\s*"(\d+(?:\.\d+)?)s"/.exec(text);
  return delay ? Number(delay[1]) * 1000 : null;
}

export function networkFailure({ id, server, paid }: Endpoint, error: unknown): Failed {
  const code = codeOf(error) ?? "";
  const problem = `${id} cannot be reached at ${server} (${excerpt(messageOf(error), 200) || code}).`;
  if (CERTIFICATE.test(code)) {
    const fix = "Check http:// against https://. For a private certificate authority, set NODE_EXTRA_CA_CERTS.";
    return fail("network", `${problem} ${fix}`, FATAL);
  }
  const fix = paid ? "Check the address, the network and any proxy." : "Check that the server is running on that port.";
  return fail("network", `${problem} ${fix}`, RETRY);
}

export function timeoutFailure({ id }: Endpoint, timeoutMs: number): Failed {
  const fix = "If the server is just slow, raise --timeout or lower --concurrency.";
  return fail("timeout", `${id} gave no reply in ${timeoutMs / 1000} s. ${fix}`, RETRY);
}

/** A success by its status, with no reply in it. */
export function unusableReply({ id, server }: Endpoint, what: string): Failed {
  const fix = `If it lasts, check that ${server} is the address of this model's API.`;
  return fail("server-error", `${id} sent no usable reply (${what}). ${fix}`, RETRY);
}
