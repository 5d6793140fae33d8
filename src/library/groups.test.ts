import { expect, test } from "vitest";
import { project, skillFile } from "../../test/support/project.ts";
import { groupOf } from "./groups.ts";
import { loadLibrary } from "./library.ts";

test("a skill's group is its plugin's name, from the marketplace, the manifest or the folder", async () => {
  const groups = {
    "plugins/a/skills/one": "named",
    "plugins/b/skills/deep/two": "b",
    "tools/broken/skills/three": "broken",
    "skills/pdf": "documents",
    "extra/skills/four": "listed",
    "skills/loose": null,
    ".claude/skills/five": null,
  };
  const plugins = [
    { name: "documents", source: "./", skills: ["./skills/pdf/"] },
    { name: "listed", source: "./extra" },
    { name: "remote", source: { source: "github" } },
    null,
  ];
  const root = project({
    ...Object.fromEntries(Object.keys(groups).map((id) => [`${id}/SKILL.md`, skillFile("x")])),
    "plugins/a/.claude-plugin/plugin.json": '\uFEFF{"name": "named"}',
    "tools/broken/.claude-plugin/plugin.json": "{",
    ".claude-plugin/marketplace.json": { plugins },
  });
  const library = await loadLibrary(root);
  expect(Object.fromEntries(library.skills.map((skill) => [skill.id, groupOf(library, skill)]))).toEqual(groups);
});
