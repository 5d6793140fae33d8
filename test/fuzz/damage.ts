import fc from "fast-check";
import { stringify } from "yaml";

export function budget(runs: number) {
  return { seed: Number(process.env.FUZZ_SEED ?? 12), numRuns: runs * Number(process.env.FUZZ_SCALE ?? 1) };
}

const SYNTAX = [
  ..."{}[]:,\"'\\#&*!|>?%@`-\t\n\r \0\u00A0\u2028\uFEFF：",
  ...["\n---\n", "\n...\n", "\n  ", "\n- ", ": ", "&a ", "*a ", "<<: *a\n", "? ", "{{x}}", "```", "//", "/*", "\\u"],
  ...["!!binary ", "!!set ", "!!omap ", "!!timestamp ", "%YAML 1.1\n---\n", "__proto__", "1e999", ".nan", "~"],
];

/** The text with a few characters cut, repeated, or replaced by syntax. */
export function damagedText(text: fc.Arbitrary<string>) {
  const edit = fc.tuple(fc.nat(), fc.nat(6), fc.option(fc.constantFrom(...SYNTAX)));
  return fc.tuple(text, fc.array(edit, { maxLength: 4 })).map(([start, edits]) =>
    edits.reduce((now, [place, cut, insert]) => {
      const at = place % (now.length + 1);
      return now.slice(0, at) + (insert ?? now.slice(at, at + 40)) + now.slice(insert === null ? at : at + cut);
    }, start),
  );
}

function holders(value: unknown): [Record<string, unknown>, string][] {
  if (typeof value !== "object" || value === null) return [];
  const holder = value as Record<string, unknown>;
  return Object.keys(holder).flatMap((key) => [[holder, key] as [typeof holder, string], ...holders(holder[key])]);
}

const ODD = [null, "", " ", ".", "..", "../x", "/", "*", "**", "a\0b", "a\nb", "x".repeat(300), "constructor", "("];

/** The value with a few parts removed, renamed, swapped for others of its own, or replaced by anything. */
export function damagedValue(start: unknown) {
  const anything = fc.oneof(
    fc.constantFrom<unknown>(...ODD, -1, 1e30, [[]], [null], {}),
    fc.jsonValue({ maxDepth: 2 }),
  );
  const edit = fc.tuple(fc.nat(), fc.nat(), fc.constantFrom("remove", "rename", "copy", "set", "set"), anything);
  return fc.array(edit, { maxLength: 4 }).map((edits) => {
    const value = structuredClone(start);
    for (const [first, second, kind, other] of edits) {
      const all = holders(value);
      if (all.length === 0) break;
      const [[holder, key], [from, name]] = [all[first % all.length]!, all[second % all.length]!];
      if (kind === "remove") delete holder[key];
      else if (kind === "rename") holder[name === "length" ? key : name] = structuredClone(holder[key]);
      else holder[key] = structuredClone(kind === "copy" ? from[name] : other);
    }
    return value;
  });
}

/** A file's text, damaged in its structure or in its syntax. */
export function damagedFile(name: string, start: unknown) {
  const text = damagedValue(start).map((value) => {
    if (name.endsWith(".json")) return JSON.stringify(value, null, 1);
    return name.endsWith(".md") ? `---\n${stringify(value)}---\nThe text.\n` : stringify(value);
  });
  return fc.oneof({ arbitrary: text, weight: 2 }, { arbitrary: damagedText(text), weight: 1 });
}

/** The files, with one of them damaged. */
export function damagedFiles(files: Record<string, unknown>) {
  const each = Object.entries(files).map(([name, value]) => damagedFile(name, value).map((text) => ({ [name]: text })));
  const whole = Object.entries(files).map(([name, value]) => {
    const text = JSON.stringify(value);
    return [name, name.endsWith(".md") ? `---\n${text}\n---\nThe text.\n` : text];
  });
  return fc.oneof(...each).map((one): Record<string, string> => ({ ...Object.fromEntries(whole), ...one }));
}
