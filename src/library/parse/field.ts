import { isObject } from "../../core/json.ts";
import { getOrCreate } from "../../core/memo.ts";
import { excerpt } from "../../core/text.ts";
import type { Code, Report } from "../lint/rules.ts";
import type { KeyPath, ParsedDocument } from "./parsed.ts";

/** Where a document's fields report to. `misread` is the code for a wrong type with one meaning. */
interface Origin {
  file: string;
  lineOf: ParsedDocument["lineOf"];
  report: Report;
  misread: Code;
  /** A value has no single meaning, which makes the whole file unusable. */
  unreadable: Code;
}

const FLAGS = new Map([
  ...["true", "yes", "on", "y", "1"].map((word) => [word, true] as const),
  ...["false", "no", "off", "n", "0"].map((word) => [word, false] as const),
]);

const looseKeys = new Map<string, string>();

/** A key without its case and separators: `shouldTrigger` and `should-trigger` mean `should_trigger`. */
export function looseKey(key: string): string {
  if (looseKeys.size >= 1000) looseKeys.clear();
  return getOrCreate(looseKeys, key, () => key.toLowerCase().replace(/[-_\s]/g, ""));
}

/** A place in a user's document, which is read as the type that is meant there. */
export class Field {
  readonly value: unknown;
  readonly origin: Origin;
  readonly #parent: Field | undefined;
  readonly key: string | number;
  #looseKeys: [string, string][] | undefined;

  constructor(value: unknown, origin: Origin, parent?: Field, key: string | number = "") {
    this.value = value;
    this.origin = origin;
    this.#parent = parent;
    this.key = key;
  }

  get present(): boolean {
    return this.value !== undefined && this.value !== null;
  }

  get line(): number {
    return this.origin.lineOf(this.#path());
  }

  /** Such as `tasks[2].prompt`. */
  get label(): string {
    const steps = this.#path().map((step) => (typeof step === "number" ? `[${step}]` : `.${step}`));
    return steps.join("").replace(/^\./, "") || "The file";
  }

  #path(): KeyPath {
    return this.#parent ? [...this.#parent.#path(), this.key] : [];
  }

  report(code: Code, message: string, fix: string): void {
    this.origin.report(code, this.line, message, fix);
  }

  /** The same place, with its reports sent elsewhere. */
  reportingTo(report: Report): Field {
    return new Field(this.value, { ...this.origin, report }, this.#parent, this.key);
  }

  /** Reports that this is not what was `expected`, and has no one meaning. */
  reject(expected: string): undefined {
    const shown = typeof this.value === "string" ? `"${excerpt(this.value, 40)}"` : kindOf(this.value);
    const found = this.present ? `is ${shown}` : "is missing";
    this.report(this.origin.unreadable, `${this.label} ${found}, but must be ${expected}.`, `Make it ${expected}.`);
    return undefined;
  }

  #forgive(expected: string): void {
    const message = `${this.label} is ${kindOf(this.value)}, and was read as ${expected}.`;
    this.report(this.origin.misread, message, `Write it as ${expected}.`);
  }

  /** The first of these keys that is there. */
  get(...names: string[]): Field {
    const { value } = this;
    if (isObject(value)) {
      for (const name of names) if (Object.hasOwn(value, name)) return new Field(value[name], this.origin, this, name);
      this.#looseKeys ??= Object.keys(value).map((key) => [key, looseKey(key)]);
      for (const [key, loose] of this.#looseKeys) {
        for (const name of names) if (loose === looseKey(name)) return new Field(value[key], this.origin, this, key);
      }
    }
    return new Field(undefined, this.origin, this, names[0]);
  }

  entries(): Field[] {
    if (!isObject(this.value)) return this.present ? (this.reject("a map of keys and values") ?? []) : [];
    return Object.entries(this.value).map(([key, value]) => new Field(value, this.origin, this, key));
  }

  /** The entries under any key but these. */
  others(...names: string[]): Field[] {
    return this.entries().filter(({ key }) => !names.some((name) => looseKey(String(key)) === looseKey(name)));
  }

  /** A lone value is a list of one. */
  list(): Field[] {
    if (Array.isArray(this.value)) return this.value.map((item, index) => new Field(item, this.origin, this, index));
    if (!this.present || this.value === "") return [];
    this.#forgive("a list");
    return [this];
  }

  text(): string | undefined {
    if (typeof this.value === "string") return this.value;
    if (!this.present) return undefined;
    if (typeof this.value === "object") return this.reject("text");
    this.#forgive("text in quotes");
    return String(this.value);
  }

  flag(): boolean | undefined {
    if (typeof this.value === "boolean") return this.value;
    if (!this.present) return undefined;
    const flag = typeof this.value === "object" ? undefined : FLAGS.get(String(this.value).trim().toLowerCase());
    if (flag === undefined) return this.reject("true or false");
    this.#forgive(`${flag}, without quotes`);
    return flag;
  }

  count(): number | undefined {
    if (!this.present) return undefined;
    if (typeof this.value === "object" || !/^\d+$/.test(String(this.value).trim()))
      return this.reject("a whole number");
    if (typeof this.value !== "number") this.#forgive("a number");
    return Number(this.value);
  }
}

function kindOf(value: unknown): string {
  if (Array.isArray(value)) return "a list";
  if (typeof value === "string") return "text";
  return typeof value === "object" ? "a map" : typeof value === "number" ? "a number" : String(value);
}

/** The top of a document, once its repairs are reported. */
export function openDocument(parsed: ParsedDocument, origin: Omit<Origin, "lineOf">): Field {
  for (const { line, message, fix } of parsed.repairs) origin.report(origin.misread, line, message, fix);
  return new Field(parsed.value, { ...origin, lineOf: parsed.lineOf });
}

/** A value for a look that reports nothing. */
export function quietField(value: unknown, file = ""): Field {
  const codes = { misread: "suite-syntax", unreadable: "suite-unreadable" } as const;
  return new Field(value, { file, lineOf: () => 1, report: () => undefined, ...codes });
}
