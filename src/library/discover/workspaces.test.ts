import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { type Files, project, skillFile } from "../../../test/support/project.ts";
import { wonTasks } from "../../../test/support/workspaces.ts";
import { readContent } from "../content.ts";
import { loadLibrary } from "../library.ts";

const skill = (id: string): Files => ({ [`${id}/SKILL.md`]: skillFile(id.split("/").at(-1)!) });
const suite = (name: string) => ({ skill_name: name, evals: [{ id: 0, prompt: "Ask", expectations: ["Answers"] }] });

async function open(files: Files, link?: [string, string]) {
  const root = project({ "skillgauge.yaml": "", ...files });
  if (link) symlinkSync(join(root, link[0]), join(root, link[1]));
  const library = await loadLibrary(root);
  const content = readContent(library, library.skills[0]!);
  return {
    ids: library.skills.map(({ id }) => id),
    first: library.skills[0]!,
    content,
    paths: content.files.map(({ path }) => path),
  };
}

test.each(["workspace/iteration-1", "runs/iteration-2/gpt-5", "iteration-1", "results"])(
  "results in %s are no part of the skill around them",
  async (folder) => {
    const own = { ...skill("ferries"), "ferries/references/ports.md": "Oban" };
    const recorded = await open({
      ...own,
      ...wonTasks(1, `ferries/${folder}`),
      [`ferries/${folder}/benchmark.json`]: {},
    });
    expect(recorded.paths).toEqual(["references/ports.md"]);
    expect(recorded.content.digest).toBe((await open(own)).content.digest);
  },
);

test("a snapshot or a written skill is not discovered, a workspace's evals.json is no suite, and a link into it is refused", async () => {
  const { ids, first, paths } = await open(
    {
      ...skill("ferries"),
      ...wonTasks(1, "ferries-workspace/iteration-1"),
      ...skill("ferries-workspace/v1/ferries"),
      ...skill("ferries-workspace/iteration-1/eval-0/with_skill/outputs/made"),
      "ferries-workspace/evals.json": suite("ferries"),
      ...skill("unstarted-workspace/skill-snapshot"),
      ...wonTasks(1, "results/iteration-1"),
      ...skill("results/skill-snapshot"),
    },
    ["ferries-workspace/evals.json", "ferries/notes.json"],
  );
  expect([ids, first.suite, paths]).toEqual([["ferries"], null, []]);
});

test("a name alone makes no workspace", async () => {
  const { ids, first, paths } = await open({
    ...skill("a/google-workspace"),
    "a/google-workspace/workspace/iteration-1/logo.svg": "<svg/>",
    "a/google-workspace/workspace/baseline/outputs/a.txt": "a",
    "a/google-workspace/evals/evals.json": suite("google-workspace"),
    ...wonTasks(1, "a/google-workspace/evals/iteration-1"),
    ...skill("office-workspace/mail"),
    ...wonTasks(1, "office-workspace/mail-workspace/iteration-1"),
    ...skill("office-workspace/new-skill"),
    "office-workspace/new-skill/outputs/a.txt": "a",
    ...skill("office-workspace/skill-snapshot-tool"),
  });
  expect(ids).toEqual([
    "a/google-workspace",
    "office-workspace/mail",
    "office-workspace/new-skill",
    "office-workspace/skill-snapshot-tool",
  ]);
  expect(paths).toEqual(["workspace/baseline/outputs/a.txt", "workspace/iteration-1/logo.svg"]);
  expect(first.suite?.tasks).toHaveLength(1);
});
