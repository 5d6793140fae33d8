import type { LlamaModel, Token } from "node-llama-cpp";

/** A noncharacter, which Unicode keeps for a program's own use. Text is tokenized apart on its two sides. */
const BREAK = "\uFDD0";

export interface Vocabulary {
  bos: string;
  eos: string;
  /** Makes whatever spells a special token plain text for `tokenize`. */
  guard(text: string): string;
  tokenize(prompt: string): Token[];
  /** The tokens in part of a prompt. */
  count(text: string): number;
}

/** The engine's own switch is not enough: it still reads added tokens such as `<tool_call>` as special. */
export function vocabularyOf(model: LlamaModel): Vocabulary {
  const { tokens: spellings = [], token_type: types = [] } = model.fileInfo.metadata.tokenizer?.ggml ?? {};
  // GGUF's token types: 2 is unknown, 3 control and 4 user-defined. The engine also ends a turn on some by spelling.
  const special = spellings.filter(
    (text, id) => text.trim().length > 1 && ([2, 3, 4].includes(Number(types[id])) || /^<\|.+\|>$/.test(text)),
  );
  const escaped = special.map((text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
  const firstCharacter = new RegExp(`(?=${escaped.join("|") || "(?!)"}).`, "gsu");
  const guard = (text: string): string => text.replace(firstCharacter, `$&${BREAK}`);
  const encode = (text: string): Token[] =>
    text.split(BREAK).flatMap((part, index) => model.tokenize(part, true, index > 0 ? "trimLeadingSpace" : undefined));
  return {
    bos: model.tokens.bosString ?? "",
    eos: model.tokens.eosString ?? "",
    guard,
    count: (text) => encode(text).length,
    tokenize(prompt) {
      const tokens = encode(prompt);
      const { bos, shouldPrependBosToken } = model.tokens;
      return shouldPrependBosToken && bos !== null && tokens[0] !== bos ? [bos, ...tokens] : tokens;
    },
  };
}
