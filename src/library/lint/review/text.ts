/** Scripts that put no space between words, or glue particles to them. Each character is a token. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const TOKEN = new RegExp(String.raw`[${UNSPACED}]|(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}]){1,200}`, "gu");
const RUN = new RegExp(String.raw`([${UNSPACED}]{1,200})|(?:(?![${UNSPACED}])[\p{L}\p{M}]){3,200}`, "gu");
/** Unicode classes are several times slower, and most text does not need them. */
const NOT_ASCII = /[\u0080-\uFFFF]/;
const IS_UNSPACED = new RegExp(`^[${UNSPACED}]`, "u");

/** Words that any request may hold, so that sharing one says nothing about the subject. */
const FILLER = new Set(
  `about after all also and any are ask asks been before best but can could create did does for from get give good has
  have help how into its just like make many more most much need new not now one our out please said say says should
  show skill some someone tell than that the their them then there these they this today use used user users uses using
  want wants was what when where which who why will with would write writes you your
  帮我 一下 一个 这个 怎么 什么 如何 可以 用户 使用 需要 我的 我们 请帮 是什 给我`.split(/\s+/),
);

export function fold(text: string): string {
  return (NOT_ASCII.test(text) ? text.normalize("NFKC") : text).toLowerCase();
}

/** Words and numbers in order, without case or punctuation. */
export function tokensOf(text: string): string[] {
  return fold(text).match(NOT_ASCII.test(text) ? TOKEN : /[a-z\d]{1,200}/g) ?? [];
}

/** The tokens between spaces, so that `includes` finds whole phrases. */
export function phraseOf(text: string): string {
  return ` ${tokensOf(text).join(" ")} `;
}

/** The words of a folded text, without its numbers or punctuation. */
export function outlineOf(folded: string): string {
  if (NOT_ASCII.test(folded)) return phraseOf(folded.replace(/\d+/g, " ")).trim();
  return folded.replace(/[^a-z]{2,}|[^a-z ]/g, " ").trim();
}

/** A length in words, at two characters a word in the unspaced scripts. */
export function wordCount(text: string): number {
  if (!NOT_ASCII.test(text)) return tokensOf(text).length;
  return tokensOf(text).reduce((count, token) => count + (IS_UNSPACED.test(token) ? 0.5 : 1), 0);
}

/** What a text is about: the stems of its telling words, and pairs of characters in the unspaced scripts. */
export function subjectsOf(text: string): Set<string> {
  const subjects = new Set<string>();
  const ascii = !NOT_ASCII.test(text);
  for (const word of fold(text).match(ascii ? /[a-z]{3,200}/g : RUN) ?? []) {
    if (ascii || !IS_UNSPACED.test(word)) {
      if (!FILLER.has(word)) subjects.add(word.replace(/(?<=...)(?:ing|ed|es|e|s)$/, "").slice(0, 6));
      continue;
    }
    for (let at = 0; at < word.length - 1; at++) {
      const pair = word.slice(at, at + 2);
      // Two hiragana are nearly always grammar.
      if (!FILLER.has(pair) && !/^\p{sc=Hiragana}+$/u.test(pair)) subjects.add(pair);
    }
  }
  return subjects;
}

/** Every run of eight tokens, which two texts rarely share unless one was copied from the other. */
export function passagesOf(text: string): Set<string> {
  const tokens = tokensOf(text);
  return new Set(tokens.slice(7).map((_, at) => tokens.slice(at, at + 8).join(" ")));
}

export function countShared(some: Set<string>, others: Set<string>): number {
  let count = 0;
  for (const item of some) if (others.has(item)) count++;
  return count;
}

/** The stretches of a Markdown text that lie outside code fences. */
export function proseOf(markdown: string): string[] {
  if (!markdown.includes("```")) return [markdown];
  return markdown.split(/^[ \t]*```.*$/m).filter((_, index) => index % 2 === 0);
}
