import type { Complete, Step } from "./engine.ts";
import type { Vocabulary } from "./vocabulary.ts";

/** A token may run on past the part that is held to a grammar, as `",` does. What runs on is dropped. */
const ANYTHING = "[^\\x00]*";
const STRING_CHARACTER = String.raw`([^"\\\x00-\x1F] | "\\" (["\\/bfnrt] | "u" [0-9a-fA-F]{4}))`;
const STRING_BODY = /^(?:[^"\\]|\\[^u]|\\u[0-9a-fA-F]{4})*/;
/** The end of a text that the tokenizer may join to what follows. */
const LOOSE_END = / ?[!-/:-@[-`{-~]{0,3}$/;
const NUMBER_TOKENS = 24;

/**
 * A reply being written. What the format fixes is added without sampling, which is several times faster, and the
 * model is asked only where there is a choice, each time under a small grammar.
 */
export class Completion {
  /** As the model sees it: guarded, but for the markup. */
  private text = "";
  /** A model may spell its text with other tokens than the tokenizer would. */
  private drift = 0;
  /** Whether the cap on output shortened any of it. */
  cut = false;
  private readonly prompt: string;
  private readonly complete: Complete;
  private readonly vocabulary: Vocabulary;

  constructor(prompt: string, complete: Complete, vocabulary: Vocabulary) {
    this.prompt = prompt;
    this.complete = complete;
    this.vocabulary = vocabulary;
  }

  get tokens(): number {
    return this.vocabulary.count(this.text) + this.drift;
  }

  add(text: string): void {
    this.text += this.vocabulary.guard(text);
  }

  /** Adds text whose special tokens are meant as such. */
  addMarkup(markup: string): void {
    this.text += markup;
  }

  /** Free text, up to `stop` if the model writes it. `stop` itself is not added. */
  async prose(maxTokens: number, stop?: string): Promise<{ text: string; stopped: boolean }> {
    const done = (text: string): boolean => stop !== undefined && text.includes(stop);
    const step = await this.complete(this.prompt + this.text, { maxTokens, done });
    const text = stop !== undefined && done(step.text) ? step.text.slice(0, step.text.indexOf(stop)) : step.text;
    this.cut ||= step.cut;
    const before = this.tokens;
    this.add(text);
    if (!done(step.text)) this.drift += before + step.tokens - this.tokens;
    return { text, stopped: done(step.text) };
  }

  /** Whether the model, left free, writes `markup` next. Nothing is added. */
  async goesOnWith(markup: string): Promise<boolean> {
    const done = (text: string): boolean => text.length >= markup.length || !markup.startsWith(text);
    const { text } = await this.complete(this.prompt + this.text, { maxTokens: markup.length, done });
    return text.startsWith(markup);
  }

  /** The index of the option that the model goes on with. Nothing is added. */
  async choose(options: string[], bias?: Step["bias"]): Promise<number> {
    if (new Set(options).size === 1) return 0;
    const shared = commonPrefix(options);
    const whole = this.text + this.vocabulary.guard(shared);
    const lead = LOOSE_END.exec(whole)?.[0] ?? "";
    const rests = options.map((option) => lead + option.slice(shared.length));
    const open = (text: string): string[] => rests.filter((rest) => rest.length > text.length && rest.startsWith(text));
    const passed = (text: string): string[] => rests.filter((rest) => text.startsWith(rest));
    const { text } = await this.complete(this.prompt + whole.slice(0, whole.length - lead.length), {
      bias,
      grammar: `root ::= (${[...new Set(rests)].map(quote).join(" | ")}) ${ANYTHING}`,
      maxTokens: Math.min(NUMBER_TOKENS * 2, Math.max(...rests.map((rest) => Buffer.byteLength(rest))) + 1),
      done: (text) => open(text).length === 0 || (open(text).length === 1 && passed(text).length === 0),
    });
    const [chosen = ""] = [...passed(text).sort((a, b) => b.length - a.length), ...open(text)];
    return Math.max(0, rests.indexOf(chosen));
  }

  /** The value of a JSON string that follows `before`. Nothing is added. */
  async string(before: string, min: number, max: number, maxTokens: number): Promise<string> {
    const body = (text: string): string => STRING_BODY.exec(text)?.[0] ?? "";
    const value = (text: string): string[] => [...(JSON.parse(`"${body(text)}"`) as string)];
    const ended = (text: string): boolean => text[body(text).length] === '"' || value(text).length >= max;
    const step = await this.complete(`${this.prompt}${this.text}${before}"`, {
      grammar: `root ::= ${STRING_CHARACTER}{${Math.min(min, 200)},} "\\"" ${ANYTHING}`,
      maxTokens,
      done: (text) => ended(text) || this.vocabulary.count(this.vocabulary.guard(text)) >= maxTokens,
    });
    this.cut ||= !ended(step.text);
    const characters = value(step.text).slice(0, max);
    return characters.join("") + " ".repeat(Math.max(0, Math.min(min, 10_000) - characters.length));
  }

  /** A number that follows `before`. Nothing is added. */
  async number(before: string, integer: boolean): Promise<number> {
    const fraction = integer ? "" : `("." [0-9]{1,12})? ([eE] [-+]? [0-9]{1,2})?`;
    const { text } = await this.complete(this.prompt + this.text + before.trimEnd(), {
      grammar: `root ::= " "? "-"? ("0" | [1-9] [0-9]{0,14}) ${fraction} [,}\\] \\n] ${ANYTHING}`,
      maxTokens: NUMBER_TOKENS,
      done: (text) => /\d[,}\]\s]/.test(text),
    });
    return Number.parseFloat(text) || 0;
  }
}

function commonPrefix(texts: string[]): string {
  let prefix = "";
  for (const character of texts[0] ?? "") {
    if (!texts.every((text) => text.startsWith(prefix + character))) break;
    prefix += character;
  }
  // A word is left whole, for the model to spell with the tokens that it knows.
  return prefix.replace(/[\p{L}\p{N}]+$/u, "");
}

function quote(text: string): string {
  const spell = (character: string): string => `\\U${character.codePointAt(0)?.toString(16).padStart(8, "0")}`;
  return `"${text.replace(/[^\w ]/gu, spell)}"`;
}
