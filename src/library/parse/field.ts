import { isObject } from "../../core/json.ts";
import { getOrCreate } from "../../core/memo.ts";
import { excerpt } from "../../core/text.ts";
import type { Code, Report } from "../lint/rules.ts";
import type { Ledger, Use } from "./ledger.ts";
import type { KeyPath, ParsedDocument } from "./parsed.ts";

/** Where a document's fields report to. `misread` is the code for a wrong type with one meaning. */
interface Origin {
  file: string;
  lineOf: ParsedDocument["lineOf"];
  report: Report;
  misread: Code;
  /** A value has no single meaning, which makes the whole file unusable. */
  unreadable: Code;
  /** Records what is read, so that the rest can be named. */
  ledger?: Ledger;
  typed?: ParsedDocument["typed"];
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
  #looseKeys: Map<string, string> | undefined;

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

  #mark(use: Use): this {
    this.origin.ledger?.mark(this.#parent?.value, this.key, use);
    return this;
  }

  /** Records that this, and all below it, is accounted for. Reading it as a type does the same. */
  accept(): this {
    return this.#mark("used");
  }

  get use(): Use | undefined {
    return this.origin.ledger?.useOf(this.#parent?.value, this.key);
  }

  /** The same place, with a template filled in. */
  holding(value: unknown): Field {
    return new Field(value, this.origin, this.#parent, this.key);
  }

  /** The same place, with its reports sent elsewhere. */
  reportingTo(report: Report): Field {
    return new Field(this.value, { ...this.origin, report }, this.#parent, this.key);
  }

  /** Reports that this is not what was `expected`, and has no one meaning. */
  reject(expected: string): undefined {
    this.accept();
    const shown = typeof this.value === "string" ? `"${excerpt(this.value, 40)}"` : kindOf(this.value);
    const found = this.present ? `is ${shown}` : "is missing";
    this.report(this.origin.unreadable, `${this.label} ${found}, but must be ${expected}.`, `Make it ${expected}.`);
    return undefined;
  }

  #forgive(expected: string): void {
    const message = `${this.label} is ${kindOf(this.value)}, and was read as ${expected}.`;
    this.report(this.origin.misread, message, `Write it as ${expected}.`);
  }

  #find(names: string[]): string | undefined {
    const { value } = this;
    if (!isObject(value)) return undefined;
    for (const name of names) if (Object.hasOwn(value, name)) return name;
    this.#looseKeys ??= new Map(
      Object.keys(value)
        .reverse()
        .map((key) => [looseKey(key), key]),
    );
    for (const name of names) {
      const key = this.#looseKeys.get(looseKey(name));
      if (key !== undefined) return key;
    }
    return undefined;
  }

  /** The first of these keys that is there. */
  get(...names: string[]): Field {
    const { value } = this;
    const key = this.#find(names);
    if (isObject(value)) this.origin.ledger?.ask(value, names);
    if (key === undefined || !isObject(value)) return new Field(undefined, this.origin, this, names[0]);
    return new Field(value[key], this.origin, this, key).#mark("found");
  }

  /** Whether any of these keys is there, if only as `null`. */
  has(...names: string[]): boolean {
    return this.#find(names) !== undefined;
  }

  /** The entries of a map or the items of a list, for a look that records nothing. */
  children(): Field[] {
    if (Array.isArray(this.value)) return this.value.map((item, index) => new Field(item, this.origin, this, index));
    return isObject(this.value) ? this.entries() : [];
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
    if (Array.isArray(this.value)) return this.children().map((item) => item.#mark("found"));
    if (!this.present || this.value === "") return [];
    this.#forgive("a list");
    return [this];
  }

  /** One value or several, where a format takes either. */
  each(): Field[] {
    return Array.isArray(this.value) ? this.list() : this.present ? [this] : [];
  }

  /** Text or a number, as it was typed. Anything else is left unread. */
  word(): string | undefined {
    if (typeof this.value === "string") return this.accept().value as string;
    return typeof this.value === "number" ? this.accept().#typed() : undefined;
  }

  /** A map or a list, in which a number that would be spelt otherwise is the text that was typed. */
  data(): unknown {
    const { value } = this.accept();
    if (Array.isArray(value)) return this.children().map((item) => item.data());
    if (isObject(value)) return Object.fromEntries(this.children().map((entry) => [entry.key, entry.data()]));
    return typeof value === "number" && this.#typed() !== String(value) ? this.#typed() : value;
  }

  #typed(): string {
    const typed = this.#path().reduce<unknown>(
      (at, key) => (at ? Reflect.get(Object(at), key) : at),
      this.origin.typed,
    );
    return typeof typed === "string" ? typed : String(this.value);
  }

  text(): string | undefined {
    if (!this.present) return undefined;
    this.accept();
    if (typeof this.value === "string") return this.value;
    if (typeof this.value === "object") return this.reject("text");
    this.#forgive("text in quotes");
    return this.#typed();
  }

  flag(): boolean | undefined {
    if (!this.present) return undefined;
    this.accept();
    if (typeof this.value === "boolean") return this.value;
    const flag = typeof this.value === "object" ? undefined : FLAGS.get(String(this.value).trim().toLowerCase());
    if (flag === undefined) return this.reject("true or false");
    this.#forgive(`${flag}, without quotes`);
    return flag;
  }

  count(): number | undefined {
    if (!this.present) return undefined;
    this.accept();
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
