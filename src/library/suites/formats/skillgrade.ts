// skillgrade's `eval.yaml`.

import { posix } from "node:path";
import { nameOf } from "../../discover/tree.ts";
import type { Field } from "../../parse/field.ts";
import { type Grader, named } from "../assertions/grading.ts";
import { addCase, type Case } from "../cases.ts";
import type { SuiteContext, SuiteFormat } from "../context.ts";
import { readFields, readMessages } from "../fields.ts";
import { HARNESS_SETTINGS, harmless, needsContainer } from "../keys.ts";

/** Its graders print a score from 0 to 1, whatever their exit code. A check passes or fails, so it needs the full one. */
const FULL_SCORE = `grep -E '"score" *: *1(\\.0*)? *([,}]|$)'`;

const SCRIPT =
  /(?:\b(?:node|python3?|pytest|(?:ba)?sh|ruby|tsx|ts-node|bun) +|(?:^|[;&|(] *)(?=\.\/))([\w./-]+\.\w+)/gm;

function deterministic(found: Case, { inputs, folder }: SuiteContext): Grader {
  return (config, into) => {
    const field = config.get("run");
    const run = field.text()?.trim();
    if (!run) return;
    // A script that is missing may be one that the task, or an earlier line, writes.
    const isWritten = (path: string): boolean => run.includes("\n") || found.prompt?.includes(nameOf(path)) === true;
    const scripts = [...run.matchAll(SCRIPT)]
      .map(([, path = ""]) => posix.normalize(path))
      .filter((path) => !path.startsWith("graders/") && !found.files.some((file) => file.path === path))
      .filter((path) => !found.prompt?.includes(path))
      .filter((path) => inputs.kindOf(path, [folder.path]) === "file" || !isWritten(path));
    for (const path of /\bgraders\//.test(run) ? ["graders", ...scripts] : scripts)
      found.hiddenFiles.push(...inputs.as("secret", () => inputs.copy(field, path, path, [folder.path])));
    into.checks.push({ type: "command", run: `(\n${run}\n) | ${FULL_SCORE}` });
  };
}

function refuseDocker(settings: Field): void {
  const docker = settings.get("docker");
  if (docker.present) needsContainer(docker, `the image ${docker.get("base").word() ?? "that it builds"}`);
}

export const skillgrade: SuiteFormat = {
  optional: true,
  harmless: harmless(HARNESS_SETTINGS, "agent provider grader_model grader_provider cpus memory_mb"),
  read(top, context) {
    refuseDocker(top.get("defaults"));
    top.get("defaults").get("environment");
    for (const item of top.get("tasks").list()) {
      addCase(item, context, (found) => {
        refuseDocker(item);
        readMessages(item, found, context, "instruction");
        found.files = context.inputs.read(item.get("workspace"), context.bases);
        // A `solution` is there to test the graders.
        const solution = item.get("solution");
        context.inputs.withhold(solution, solution.word() ?? "", context.bases);
        readFields(item, found, {
          ...context,
          graders: new Map(named("deterministic", deterministic(found, context))),
        });
      });
    }
  },
};
