import { expect, test } from "vitest";
import { project, skillFile, writeFiles } from "../../test/support/project.ts";
import { readContent } from "./content.ts";
import { loadLibrary, reloadSkill } from "./library.ts";

const evals = (prompt: string) => ({ evals: [{ prompt, expected_output: "A menu" }] });

test.each([
  ["inside the library", false],
  ["under --out", true],
])("a skill that is read again alone is as the whole library gives it, with a draft %s", async (_, elsewhere) => {
  const ids = ["skills/bare", "skills/bare/inner", "skills/own", "skills/apart"];
  const root = project({
    "skillgauge.yaml": "",
    ...Object.fromEntries(ids.map((id) => [`${id}/SKILL.md`, skillFile(id.replace(/.*\//, ""))])),
    "skills/bare/benchmarks/notes.md": "Notes",
    "skills/own/evals/evals.json": evals("Plan a lunch"),
    "tests/apart/evals.json": evals("Plan a picnic"),
    "evals.json": evals("For no skill"),
  });
  const out = elsewhere ? project() : undefined;
  const before = await loadLibrary(root, { out });
  const draft = { drafted_by: "m", tasks: [{ prompt: "Plan a dinner", criteria: ["Has a menu"] }] };
  writeFiles(out ?? root, Object.fromEntries(ids.map((id) => [`${id}/benchmarks/prompts.json`, draft])));
  const after = await loadLibrary(root, { out });
  const alone = before.skills.map((skill) => reloadSkill(before, skill, out));
  expect(alone.map(({ suite }) => suite?.tasks.length)).toEqual([2, 1, 1, 2]);
  expect(alone).toEqual(after.skills);
  expect(alone.map((skill) => readContent(before, skill).digest)).toEqual(
    after.skills.map((skill) => readContent(after, skill).digest),
  );
});
