import { describe, expect, test } from "vitest";
import type { ArmSkill } from "../../core/trial.ts";
import { cutText, removable, without } from "./cut.ts";
import { groupParts, namesOf } from "./groups.ts";
import { partsOf } from "./parts.ts";

const HEAD = "---\nname: a\n# A comment\n# Another\ndescription: b\n---\n\n";

function skillOf(body: string, files: Record<string, string> = {}): ArmSkill {
  const held = Object.entries(files).map(([path, content]) => ({ path, content, encoding: "utf8" as const }));
  return { name: "a", body: body.trim(), text: HEAD + body, files: held };
}

const names = (body: string, files?: Record<string, string>) => namesOf(partsOf(skillOf(body, files)));
const pick = (skill: ArmSkill, ...wanted: string[]) => partsOf(skill).filter(({ name }) => wanted.includes(name));

describe("a skill's parts", () => {
  test.each([
    ["the top repeated level", "# T\n\nIntro\n\n## A\n### A1\n### A2\n## B", ["A", "B"]],
    ["a level below single ones", "# T\n## Only\n### A\n### B", ["A", "B"]],
    ["no comment in code", "## A\n```sh\n# one\n## two\n```\n\n    ## three\n\n~~~\n# four\n~~~\n## B", ["A", "B"]],
    ["no heading in a quote, a list or a comment", "## A\n> ## Q\n\n- ## L\n\n<!--\n\n## C\n-->\n## B", ["A", "B"]],
    ["setext headings", "A\n---\none\n\nTwo\nlines\n---\ntwo\n\n## C ##", ["A", "Two lines", "C"]],
    ["repeated and empty headings", "## A\n## A\n## A (2)\n##", ["A", "A (2)", "A (2) (2)", "(no title)"]],
    [
      "paragraphs, each with its list or code",
      "# T\nOne:\n\n- a\n- b\n\nTwo:\n\n```\nx\n```",
      ["One: - a - b", "Two: ``` x ```"],
    ],
    ["the items of a lone list", "Rules:\n\n- a\n  - inner\n- b", ["- a - inner", "- b"]],
    ["nothing in one paragraph", "# T\n\nBe exact.", []],
    ["nothing in an empty body", "", []],
  ])("are %s", (_, body, expected) => expect(names(body)).toEqual(expected));

  test("include references and the Markdown files that the body names", () => {
    const files = { "README.md": "", "forms.md": "", "references/a.txt": "", "scripts/run.py": "" };
    expect(names("Read forms.md and run scripts/run.py.", files)).toEqual(["forms.md", "references/a.txt"]);
  });

  test("are grouped, smallest neighbours first, into 11 removals that keep files apart", () => {
    const body = Array.from({ length: 20 }, (_, n) => `## S${n}\n${"word ".repeat(n === 7 ? 500 : 5)}`).join("\n");
    const parts = partsOf(skillOf(body, { "references/a.md": "a" }));
    const groups = groupParts(parts);
    expect([groups.length, groups.flat()]).toEqual([11, parts]);
    expect(groups.map(namesOf)).toEqual(expect.arrayContaining([["S7"], ["references/a.md"]]));
    expect(groupParts(parts.slice(0, 11))).toHaveLength(11);
  });
});

describe("a cut", () => {
  test("takes subsections, stops at a higher heading, and changes the body and the file alike", () => {
    const skill = skillOf("Intro\n\n## A\na\n### A1\n\n## B\nb\n\n# End\nz\n");
    expect(without(skill, pick(skill, "A"))).toEqual(skillOf("Intro\n\n## B\nb\n\n# End\nz\n"));
    expect(without(skill, pick(skill, "B"))).toEqual(skillOf("Intro\n\n## A\na\n### A1\n\n# End\nz\n"));
  });

  test.each(["", "\n", "\r\n", "\n\n"])("keeps mixed line ends, and a file that ends in %j", (ending) => {
    const raw = `## A\r\na \n\r\n## B\rb\r\n\n## C\nc${ending}`;
    const skill = skillOf(raw.replace(/\r\n?/g, "\n"));
    expect(cutText(HEAD + raw, pick(skill, "B"))).toBe(`${HEAD}## A\r\na \n\r\n## C\nc${ending}`);
    expect(cutText(HEAD + raw, pick(skill, "B", "C"))).toBe(`${HEAD}## A\r\na ${ending}`);
  });

  test("leaves a file that the rest still names, and the files that this one names", () => {
    const files = { "references/my a.md": "See b.md", "references/b.md": "", "references/c.md": "" };
    const skill = skillOf("## A\n[a](references/my%20a.md)\n## B\nSee abc.md", files);
    const paths = Object.keys(files);
    expect(namesOf(removable(skill, pick(skill, ...paths)))).toEqual(["references/c.md"]);
    expect(namesOf(removable(skill, pick(skill, "A", ...paths)))).toEqual(["A", ...paths]);
  });
});
