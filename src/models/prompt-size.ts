import type { ModelRequest, Usage } from "../core/model.ts";
import { imagesIn } from "./images.ts";

const LEAST_MISSING = 400;
const IMAGE_TOKENS = 1500;
/** Words, groups of digits and runs of punctuation. Tokenizers split text this way first, and no token spans two. */
const PIECE = /[^\r\n\p{L}\p{N}]?[\p{L}\p{M}]+(?:'\p{L}+)?|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*/gu;
const TOKENS_PER_PIECE = 1.16;
/** Often a single token. */
const LONG_WORD = /\b[a-z]{6,20}\b/gi;
/** Chinese and Japanese have no spaces, and take a token for two characters at best. */
const UNSPACED = /[\u3040-\u9fff]{1,2}/g;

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
  const bytes = total([...promptTexts(request), JSON.stringify([request.tools, calls])], Buffer.byteLength);
  return Math.ceil(bytes / 4) + IMAGE_TOKENS * imagesIn(request).length;
}

/**
 * About how many tokens were sent, if the server's count shows that it dropped some; otherwise `null`.
 *
 * On 98 files from public skill libraries and data sets, o200k_base, an efficient tokenizer, needed at least 0.79 of
 * the estimate and 1.05 tokens a piece. The nearer a count is to the size of a context window, the less room it gets.
 */
export function tokensIfCut(request: ModelRequest, { input, cached }: Usage): number | null {
  if (!input) return null;
  const window = Math.max(1024, 2 ** Math.round(Math.log2(input)));
  const atWindow = Math.abs(input - window) <= 8;
  const nearWindow = input >= window * 0.9 && input <= window + 64;
  // Some servers leave cached tokens out of their count.
  const read = nearWindow && (cached ?? 0) <= input ? input : input + (cached ?? 0);
  const texts = promptTexts(request);
  // Most calls are settled by their size alone.
  if (!nearWindow && read > total(texts, Buffer.byteLength) / 5) return null;

  // A count that is exactly a window is hardly ever chance, so it loses the benefit of the doubt.
  const pieces = total(texts, (text) => (atWindow ? text.replace(UNSPACED, " x") : text).match(PIECE)?.length ?? 0);
  const length = total(texts, (text) => collapseRuns(atWindow ? text : text.replace(LONG_WORD, "token")).length);
  const sent = Math.round(Math.max(length / 4, pieces * TOKENS_PER_PIECE));
  const least = atWindow ? Math.max(sent * 0.77, pieces) : Math.max(sent * 0.6, nearWindow ? pieces * 0.9 : 0);
  return read < least && sent - read >= LEAST_MISSING ? sent : null;
}

/** A run of spaces, or a rule, is about one token. */
function collapseRuns(text: string): string {
  return text.replace(/\s{2,}/g, " ").replace(/([^\p{L}\p{N}])\1{3,}/gu, "$1$1$1");
}

function total(texts: string[], measure: (text: string) => number): number {
  return texts.reduce((sum, text) => sum + measure(text), 0);
}
