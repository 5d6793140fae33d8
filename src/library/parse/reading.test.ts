import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { project, skillFile, writeFiles } from "../../../test/support/project.ts";
import { readContent } from "../content.ts";
import { loadLibrary } from "../library.ts";
import { readTiers } from "../tiers-file.ts";
import { readDocument } from "./document.ts";

const SEED = 4;

async function read(frontmatter: string) {
  const library = await loadLibrary(project({ "a/SKILL.md": `---\n${frontmatter}\n---\nBody\n` }));
  const [skill] = library.skills;
  return { skill, codes: (skill ?? library.unloadable[0]!).diagnostics.map(({ code, line }) => `${code}:${line}`) };
}

describe("frontmatter", () => {
  test.each([
    ["description: >-\n  Sort mail.\n  Use when asked.", "Sort mail. Use when asked.", []],
    ["description: |\n  One.\n  Two.", "One.\nTwo.", []],
    ["description: Wrapped\n  over lines", "Wrapped over lines", []],
    ['description: "Rules --- and more"', "Rules --- and more", []],
    ["description: Sort: mail, post", "Sort: mail, post", ["yaml-invalid:3"]],
    ["description: Sort: mail\n  and post", "Sort: mail and post", ["yaml-invalid:3"]],
    ["description: Wrapped with\nno indent", "Wrapped with no indent", ["yaml-invalid:3"]],
    ['description: "Say "hi" first"', 'Say "hi" first', ["yaml-invalid:3"]],
    ["description: 'It's here'", "It's here", ["yaml-invalid:3"]],
    ["description: **Bold** start", "**Bold** start", ["yaml-invalid:3"]],
    ["description: [Beta] Sorts mail", "[Beta] Sorts mail", ["yaml-invalid:3"]],
    ["description:No space", "No space", ["yaml-invalid:3"]],
    ["description：整理邮件", "整理邮件", ["yaml-invalid:3"]],
    ["Description: Capital", "Capital", ["yaml-invalid:3"]],
    ["description: >\n\tTabbed", "Tabbed", ["yaml-invalid:4"]],
    ["description: Fine\nargument-hint: [file] [mode]", "Fine", ["yaml-invalid:4"]],
    ["description: Same\ndescription: Same", "Same", ["yaml-invalid:4"]],
    ["description: Sorts mail.license: MIT", "Sorts mail.license: MIT", ["yaml-invalid:3", "glued-key:3"]],
    ["description: Closes issue #12 too", "Closes issue", ["description-cut:3"]],
    ["description: 42", "42", ["wrong-type:3"]],
    ["description: One\ndescription: Two", undefined, ["frontmatter-unreadable:4"]],
    ['description: "Never closed', undefined, [expect.stringMatching(/^frontmatter-unreadable/)]],
    ["description: {a: b}", undefined, ["description-missing:3"]],
    ["description: ''", undefined, ["description-missing:3"]],
  ])("%j", async (text, description, codes) => {
    const result = await read(`name: a\n${text}`);
    expect([result.skill?.description, result.codes]).toEqual([description, codes]);
  });

  test.each([
    ["true", true, []],
    ['"false"', false, ["wrong-type:4"]],
    ["yes", true, ["wrong-type:4"]],
  ])("disable-model-invocation: %s", async (value, manualOnly, codes) => {
    const result = await read(`name: a\ndescription: D\ndisable-model-invocation: ${value}`);
    expect([result.skill?.manualOnly, result.codes]).toEqual([manualOnly, codes]);
  });

  test("the listing takes when_to_use, and a numeric name keeps its zeros", async () => {
    const { skill } = await read("name: 007\ndescription: Spies.\nwhen_to_use: On a mission.");
    expect(skill).toMatchObject({ name: "007", listing: "Spies. On a mission.", contextTokens: 1, body: "Body" });
  });
});

describe("documents", () => {
  const document = (name: string, text: string) => readDocument(join(project({ [name]: text }), name));

  test("JSON may have comments and trailing commas, or be one value a line", () => {
    const parsed = document("a.json", '{\n  // why\n  "a": [1,\n 2,],\n}');
    expect(parsed).toMatchObject({ value: { a: [1, 2] }, repairs: [{ line: 2 }] });
    expect(parsed.ok && parsed.lineOf(["a", 1])).toBe(4);
    expect(document("a.json", '{"a":1}\n\n{"a":2}\n')).toMatchObject({ value: [{ a: 1 }, { a: 2 }] });
  });

  test("YAML globs need no quotes, and a block scalar is never repaired", () => {
    const text = "a: [**/x, y]\nb:\n  - **/z\nc: |\n  k: v: w\n  \tkept\n";
    expect(document("a.yaml", text)).toMatchObject({
      value: { a: ["**/x", "y"], b: ["**/z"], c: "k: v: w\n\tkept\n" },
    });
  });

  test("a code fence around a file, and a no-break space after a key, are forgiven", () => {
    expect(document("a.yaml", "```yaml\na:\n  b:\u00A0c\n```\n")).toMatchObject({
      value: { a: { b: "c" } },
      repairs: [{ line: 3 }, { line: 1 }],
    });
  });

  const laughs = Array.from({ length: 9 }, (_, n) => `k${n + 1}: &k${n + 1} [${`*k${n},`.repeat(9)}]`).join("\n");

  test.each([
    ["a.json", '{"a": 1,\n"a": 2}', /given twice/],
    ["a.json", '{"a": [1\n"b"]}', /comma/],
    ["a.json", " ", /empty/],
    ["a.json", "[".repeat(100_000), /nested more than 64/],
    ["a.json", "[".repeat(100) + "]".repeat(100), /nested more than 64/],
    ["a.yaml", `a: ${"[ ".repeat(500_000)}`, /nested more than 64/],
    ["a.yaml", "a: &a [*a]", /nested more than 64|aliases/],
    ["a.yaml", `k0: &k0 x\n${laughs}`, /1,000 aliases/],
    ["a.yaml", "\n".repeat(300_000), /250,000 YAML tokens/],
    ["a.yaml", "a: 1\n---\nb: 2", /more than one document/],
    ["a.yaml", `a: ${"x".repeat(3_000_000)}`, /limit of 2 MB/],
  ])("%s is refused by its cause (%#)", (name, text, cause) => {
    expect(document(name, text)).toMatchObject({ ok: false, message: expect.stringMatching(cause) });
  });
});

const SUITE = JSON.stringify(
  { should_trigger: ["café"], tasks: [{ prompt: "Go", criteria: ["Done"], files: ["in.csv"] }] },
  null,
  1,
);

test("bytes that are not UTF-8 still load, and the line of the first is named", async () => {
  const legacy = (text: string) => Buffer.from(text, "latin1");
  const root = project({
    "a/SKILL.md": legacy("---\nname: a\ndescription: Caf\xE9\n---\nBody"),
    "a/benchmarks/prompts.json": legacy(SUITE),
    "a/benchmarks/in.csv": legacy("name\nZo\xEB"),
    "a/references/r.md": legacy("\n\x80"),
    "b/SKILL.md": Buffer.from(skillFile("b"), "utf16le"),
  });
  const library = await loadLibrary(root);
  const { skills, unloadable } = library;
  const fix = "Save it as UTF-8.";
  expect(skills).toMatchObject([{ description: "Caf\uFFFD", suite: { prompts: [{ prompt: "caf\uFFFD" }] } }]);
  expect(skills[0]!.diagnostics).toContainEqual(expect.objectContaining({ code: "encoding", line: 3, fix }));
  expect(skills[0]!.diagnostics).toContainEqual(expect.objectContaining({ code: "suite-syntax", line: 3, fix }));
  expect(skills[0]!.diagnostics.map(({ message }) => message).join()).toContain("a/benchmarks/in.csv:2");
  expect(readContent(library, skills[0]!).diagnostics).toMatchObject([{ file: "a/references/r.md", line: 2, fix }]);
  expect(unloadable).toMatchObject([{ diagnostics: [{ fix }] }]);
});

test("no byte-order mark or line ending changes a figure", async () => {
  const encoders = [
    (text) => Buffer.from(text),
    (text) => Buffer.from(`\uFEFF${text}`),
    (text) => Buffer.from(`\uFEFF${text}`, "utf16le"),
    (text) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16(),
  ];
  const prose = fc
    .array(fc.constantFrom("word ", "é ", "5 € ", " — ", "\n", "\n\n", "---\n"))
    .map((parts) => `A${parts.join("")}`);
  const root = project();
  const figures = async (body: string, encode = encoders[0]!, lineEnd = "\n") => {
    const files = {
      "a/SKILL.md": skillFile("a", { description: "Café — 5 €", body }),
      "a/references/r.md": body,
      "a/benchmarks/prompts.json": SUITE,
      "a/benchmarks/in.csv": body,
      "tiers.yaml": "# é \nverified:\n  - a\n",
    };
    for (const [path, text] of Object.entries(files))
      writeFiles(root, { [path]: encode(text.replaceAll("\n", lineEnd)) });
    const library = await loadLibrary(root);
    const skill = library.skills[0]!;
    return JSON.stringify([
      { ...skill, diagnostics: [] },
      readContent(library, skill),
      [...readTiers(library).assigned],
    ]);
  };
  await fc.assert(
    fc.asyncProperty(
      prose,
      fc.constantFrom(...encoders),
      fc.constantFrom("\n", "\r\n", "\r"),
      async (body, encode, lineEnd) => {
        expect(await figures(body, encode, lineEnd)).toBe(await figures(body));
      },
    ),
    { seed: SEED, numRuns: 60 },
  );
});
