import { expect, test } from "vitest";
import { replaceDescription } from "./description-edit.ts";

const NEW = "Writes notes. Use when asked.";
const file = (keys: string) => `---\n# Ours\nname: a\n${keys}\nlicense:  MIT # kept\n---\n\nBody é\ndescription: x\n`;
const edit = (text: string, description = NEW) => replaceDescription(Buffer.from(text), description)?.toString();

const STYLES = [
  ["plain", "description: Old one.", `description: ${NEW}`],
  ["with a comment", "description:   Old one.  # why", `description:   ${NEW}  # why`],
  ["plain over lines", "description: Old\n  one.\n\n  More.", `description: ${NEW}`],
  ["on the next line", "description: # why\n  Old one.", `description: # why\n  ${NEW}`],
  ["double-quoted", 'description: "Old: \\"é\\"\n  two" # why', `description: "${NEW}" # why`],
  ["single-quoted", "description: 'It''s old.'", `description: '${NEW}'`],
  ["folded", "description: >- # why\n    Old\n    one.\n\n# Next", `description: >- # why\n    ${NEW}\n\n# Next`],
  ["literal", "description: |\n  Old\n\n  # one.", `description: |\n  ${NEW}`],
  ["with an indent indicator", "description: |2+\n  Old\n   one.\n", `description: |2+\n  ${NEW}\n`],
  ["under a quoted key", '"description" : Old one.', `"description" : ${NEW}`],
  ["under a miscased key", "Description: Old one.", `Description: ${NEW}`],
  ["tagged and anchored", "description: !!str &d Old one.", `description: !!str &d ${NEW}`],
  ["an alias", "summary: &s Old one.\ndescription: *s", `summary: &s Old one.\ndescription: "${NEW}"`],
  ["a number", "description: 42", `description: ${NEW}`],
  ["given twice", "description: Old one.\ndescription: Old one.", `description: ${NEW}\ndescription: ${NEW}`],
  [
    "after a nested namesake",
    "metadata:\n  description: x\ndescription: Old",
    `metadata:\n  description: x\ndescription: ${NEW}`,
  ],
  ["with an unquoted colon", "description:  Old. Use when: asked.", `description:  "${NEW}"`],
  ["with a colon over lines", "description: Old. Use when: asked\n  or told.", `description: "${NEW}"`],
  ["wrapped with no indent", "description: Old one\nand more of it", `description: "${NEW}"`],
  ["with no space after the key", "description:Old one.", `description:${NEW}`],
  ["after a no-break space", "description:\u00A0Old one.", `description:\u00A0${NEW}`],
  ["indented with a tab", "description: >\n\tOld\n\tone.", `description: >\n\t${NEW}`],
  ["beside another key's slip", "hint: a: b\n  c\ndescription: Old one.", `hint: a: b\n  c\ndescription: ${NEW}`],
];

test.each(STYLES)("changes only the value when it is %s", (_, before, after) => {
  for (const lineEnd of ["\n", "\r\n", "\r"]) {
    expect(edit(file(before).replaceAll("\n", lineEnd))).toBe(file(after).replaceAll("\n", lineEnd));
  }
});

test("edits a flow map, and a file with loose fences and mixed line ends", () => {
  expect(edit("---\n{name: a, description: Old, x: 1}\n---\n", "One, two.")).toBe(
    '---\n{name: a, description: "One, two.", x: 1}\n---\n',
  );
  expect(edit("\n--- \r\nname: a\ndescription: Old\r\n...\nBody")).toBe(
    `\n--- \r\nname: a\ndescription: ${NEW}\r\n...\nBody`,
  );
});

test.each(["Use when: asked", "Fixes #1 and issue #2", "no", '[beta] It\'s "new" \\ here', "Ends in a colon:"])(
  "quotes %s, which plain YAML would misread",
  (description) => {
    expect(edit(file("description: Old"), description)).toBe(file(`description: ${JSON.stringify(description)}`));
  },
);

test("folds a long description with the file's indent and line ends", () => {
  const words = (count: number) => Array(count).fill("word").join(" ");
  expect(edit("---\r\ndescription: >\r\n   Old\r\n---\r\n", words(20))).toBe(
    `---\r\ndescription: >\r\n   ${words(16)}\r\n   ${words(4)}\r\n---\r\n`,
  );
});

test.each([
  ["UTF-8 with a mark", (text: string) => Buffer.from(`\uFEFF${text}`)],
  ["UTF-16LE", (text: string) => Buffer.from(`\uFEFF${text}`, "utf16le")],
  ["UTF-16BE", (text: string) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16()],
])("keeps %s", (_, encode) => {
  expect(replaceDescription(encode(file("description: Vieux 😀 é")), "Neuf 日本 😀")).toEqual(
    encode(file("description: Neuf 日本 😀")),
  );
});

test("refuses a file with bytes that it cannot decode", () => {
  expect(replaceDescription(Buffer.from(file("author: Zo\xEB\ndescription: Old"), "latin1"), NEW)).toBeNull();
});

test("refuses when another key would change too", () => {
  expect(edit(file("description: &d Old one.\nsummary: *d"))).toBeUndefined();
});
