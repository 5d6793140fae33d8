// skillgrade's `eval.yaml`.

import type { Field } from "../../parse/field.ts";
import { type Grader, named } from "../assertions/grading.ts";
import { addCase, type Case } from "../cases.ts";
import type { SuiteContext, SuiteFormat } from "../context.ts";
import { readFields, readMessages } from "../fields.ts";
import { HARNESS_SETTINGS, harmless, needsContainer } from "../keys.ts";

/** Its graders print a score from 0 to 1, whatever their exit code. A check passes or fails, so it needs the full one. */
const FULL_SCORE = `grep -E '"score" *: *1(\\.0*)? *([,}]|$)'`;

function deterministic(found: Case, { inputs, folder }: SuiteContext): Grader {
  return (config, into) => {
    const field = config.get("run");
    const run = field.text()?.trim();
    if (!run) return;
    if (/\bgraders\//.test(run))
      found.hiddenFiles = inputs.as("secret", () => inputs.copy(field, "graders", "graders", [folder.path]));
    into.checks.push({ type: "command", run: `(\n${run}\n) | ${FULL_SCORE}` });
  };
}

function refuseDocker(settings: Field): void {
  const docker = settings.get("docker");
  if (docker.present) needsContainer(docker, `the image ${docker.get("base").word() ?? "that it builds"}`);
}

export const skillgrade: SuiteFormat = {
  // A `solution` is there to test the graders.
  harmless: harmless(HARNESS_SETTINGS, "agent provider grader_model grader_provider solution cpus memory_mb"),
  read(top, context) {
    refuseDocker(top.get("defaults"));
    top.get("defaults").get("environment");
    for (const item of top.get("tasks").list()) {
      addCase(item, context, (found) => {
        refuseDocker(item);
        readMessages(item, found, context, "instruction");
        found.files = context.inputs.read(item.get("workspace"), context.bases);
        readFields(item, found, {
          ...context,
          graders: new Map(named("deterministic", deterministic(found, context))),
        });
      });
    }
  },
};
