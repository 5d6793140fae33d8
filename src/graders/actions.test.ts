import { expect, test } from "vitest";
import type { TrialRecord } from "../core/trial.ts";
import { actionsForJudge } from "./actions.ts";

test.each([
  ["read_file", "references/style.md", false],
  ["run_command", "cat references/*", false],
  ["run_command", "cd references; cat style.md", false],
  ["read_file", "assets/config.json", false],
  ["read_file", ".skill/notes.md", false],
  ["read_file", "config.json", true],
  ["read_file", "notes.md", true],
  ["run_command", "rm -rf ./*", true],
  ["write_file", "See style.md", true],
])("%s %s is shown to the judge: %s", (tool, text, shown) => {
  const trial = { files: [], transcript: [{ role: "assistant", tool, text }] } as unknown as TrialRecord;
  const skillFiles = ["references/style.md", "assets/config.json", "notes.md"];
  expect(actionsForJudge(trial, ["kiln"], skillFiles, ["config.json", "notes.md"])).toEqual(
    shown ? [`${tool} ${text}`] : [],
  );
});
