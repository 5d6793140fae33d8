import type { ModelRequest, Usage } from "../core/model.ts";

const LEAST_MISSING = 400;
/** Chat templates and the tokens kept for the reply move a cut prompt's count a little off the window's size. */
const WINDOW_SLACK = 64;

/** The text that every server must pass to the model. Tool definitions are left out: some templates drop them. */
function promptTexts({ system = "", messages }: ModelRequest): string[] {
  return [
    system,
    ...messages.flatMap((message) =>
      message.role === "tool" ? message.results.map((result) => result.text) : message.text,
    ),
  ];
}

/** A rough count of a whole request's tokens, tools and calls included, for sizing and pricing. */
export function requestTokens(request: ModelRequest): number {
  const calls = request.messages.map((message) => (message.role === "assistant" ? message.toolCalls : []));
  const texts = [...promptTexts(request), JSON.stringify([request.tools, calls])];
  return Math.ceil(texts.reduce((sum, text) => sum + Buffer.byteLength(text), 0) / 4);
}

/**
 * About how many tokens were sent, if the server's count shows that it dropped some; otherwise `null`.
 *
 * The estimate is four characters a token. The best tokenizers need 0.7 of that for plain prose, so a count is
 * suspect only below 0.55 of it, or below 0.8 when it also sits at the size of a context window.
 */
export function tokensIfCut(request: ModelRequest, { input, cached }: Usage): number | null {
  if (!input) return null;
  const texts = promptTexts(request);
  const atWindow = input > 1000 && Math.abs(input - 2 ** Math.round(Math.log2(input))) <= WINDOW_SLACK;
  // Some servers leave cached tokens out of their count.
  const seen = atWindow && (cached ?? 0) <= input ? input : input + (cached ?? 0);
  const suspect = (sent: number): boolean => sent - seen >= LEAST_MISSING && seen < sent * (atWindow ? 0.8 : 0.55);
  // The weight is never above the size in bytes, which settles most calls at no cost.
  if (!suspect(texts.reduce((sum, text) => sum + Buffer.byteLength(text), 0) / 4)) return null;
  const sent = Math.round(texts.reduce((sum, text) => sum + weight(text), 0) / 4);
  return suspect(sent) ? sent : null;
}

/** Length, with a run of spaces or rules as one token at most, and a Chinese, Japanese or Korean character as half. */
function weight(text: string): number {
  return text
    .replace(/\s{2,}/g, " ")
    .replace(/([^\p{L}\p{N}])\1{3,}/gu, "$1$1$1")
    .replace(/[\u3040-\u9fff\uac00-\ud7af]/g, "..").length;
}
