import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { commandWords } from "./command.ts";
import { asInstallable, listingSkills, skillFiles } from "./skills.ts";

test("any listing installs under distinct, safe names, with each description intact", () => {
  const text = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.constantFrom("../up", "A b", "a-b", "---", "x\n---\ny: 1", "1e3", "技能"),
  );
  fc.assert(
    fc.property(fc.array(fc.record({ name: text, description: text }), { maxLength: 11 }), (listing) => {
      const skills = listingSkills(listing);
      expect(new Set(skills.map(({ name }) => name)).size).toBe(listing.length);
      skills.forEach((skill, index) => {
        const [{ path, content } = { path: "", content: "" }] = skillFiles(skill);
        expect(path).toMatch(/^[a-z0-9]+(?:-[a-z0-9]+)*\/SKILL\.md$/);
        expect(parse(content.split("---")[1]!)).toEqual({ name: skill.name, description: listing[index]!.description });
      });
    }),
    { seed: 7 },
  );
});

test("a skill is installed without the files that would make it a plugin or a second skill", () => {
  const paths = [".claude-plugin/plugin.json", ".mcp.json", "agents/openai.yaml", "inner/SKILL.md", "scripts/run.py"];
  const files = paths.map((path) => ({ path, content: "", encoding: "utf8" as const }));
  const installed = skillFiles(asInstallable({ name: "a", body: "Body", text: "Body", files }));
  expect(installed.map(({ path }) => path)).toEqual(["a/scripts/run.py", "a/SKILL.md"]);
});

test("a command line is split with quotes and never expanded", () => {
  const line = String.raw`run  'a "b"' "c \"d\" $HOME" e\ f --x="" *`;
  expect(commandWords(line, "/nowhere")).toEqual(["run", 'a "b"', 'c "d" $HOME', "e f", "--x=", "*"]);
});
