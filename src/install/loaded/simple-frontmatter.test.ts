import { expect, test } from "vitest";
import { splitFrontmatter } from "../../library/parse/frontmatter.ts";
import { simpleFrontmatter } from "./simple-frontmatter.ts";

const PARTS = [
  ...[
    "a b",
    "技能",
    "No",
    "True",
    "null",
    "1",
    "e5",
    ":",
    ": ",
    "#",
    " #",
    " ",
    "\t",
    "\u00A0",
    "\u2028",
    '"',
    "'",
    "\\n",
  ],
  ...[
    "*x",
    "[x]",
    ">\n  ",
    ">-\n  ",
    "\n",
    "\n  ",
    "\n   ",
    "\nname: ",
    "\nmetadata:\n  v: 1",
    "\n  v: 2",
    "\n...",
    "",
  ],
];

test("it reads what the YAML parser reads, or leaves the text to it", () => {
  let read = 0;
  for (const [before, after] of [
    ["", ""],
    ["a", ""],
    ['"', '"'],
    [">\n  a", ""],
    [">-\n  a", "b"],
  ])
    for (const value of PARTS.flatMap((first) => PARTS.map((second) => first + second))) {
      const text = `---\nname: a\ndescription: ${before}${value}${after}\n---\n\nBody.\n`;
      const simple = simpleFrontmatter(text);
      if (!simple) continue;
      read++;
      const { parsed, body } = splitFrontmatter(text) ?? {};
      const frontmatter = parsed?.ok && { ...(parsed.value as object), metadata: undefined };
      expect({ text, ...simple }).toEqual({ text, frontmatter, body });
    }
  expect(read).toBeGreaterThan(1000);
});
