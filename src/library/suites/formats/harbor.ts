// A Harbor task: a folder with `task.toml`, `instruction.md`, `environment/` and `tests/test.sh`.

import { isWithin, nameOf } from "../../discover/tree.ts";
import type { Field } from "../../parse/field.ts";
import { addCase } from "../cases.ts";
import type { SuiteContext, SuiteFormat } from "../context.ts";
import { tidy } from "../fields.ts";
import { HARNESS_SETTINGS, harmless, needsContainer } from "../keys.ts";
import { unsupported } from "../losses.ts";

/** What shows that the task needs a container, if anything does. */
function containerCause(top: Field, { folderAt, folder, inputs }: SuiteContext): string | undefined {
  const image = top.get("environment").get("docker_image", "image").word();
  const file = folderAt("environment")?.files.find((name) => /^(Dockerfile|(docker-)?compose\.ya?ml)$/.test(name));
  if (file || image) return file ? `environment/${file}` : `the image ${image}`;
  const script = inputs.text(top, "tests/test.sh", [folder.path]) ?? "";
  return /(^|[\s"'=>])\/(logs|tests|app)\b/m.test(script) ? "tests/test.sh uses its paths" : undefined;
}

export const harbor: SuiteFormat = {
  optional: true,
  harmless: harmless(HARNESS_SETTINGS, "task solution build_timeout_sec cpus memory memory_mb storage storage_mb"),
  read(top, context) {
    const { folder, inputs, skills } = context;
    addCase(top, context, (found) => {
      found.id = nameOf(folder.path);
      for (const instruction of context.openAll("instruction.md", top))
        found.prompt = tidy(instruction.get("body").text());
      const variables = [top.get("agent"), top.get("verifier")].map((table) => table.get("env"));
      for (const env of variables)
        if (env.children().length > 0) unsupported(env, "An environment variable", "Set it in the script.");
      if (skills.filter(({ id }) => isWithin(folder.path, id)).length > 1)
        unsupported(
          top.get("skills"),
          "The task's other skills",
          "Measure it in Harbor: an arm holds one skill at most.",
        );
      const cause = containerCause(top, context);
      if (cause) {
        // Its inputs and its only grader are both in the container.
        found.leftOut = true;
        return needsContainer(top.get("environment"), cause, "is not run");
      }
      const environment = context.folderAt("environment");
      const names = [...(environment?.files ?? []), ...(environment?.folders ?? [])].filter(
        (name) => name !== "skills",
      );
      found.files = inputs.as("implied", () =>
        names.flatMap((name) => inputs.copy(top, name, name, [environment?.path ?? "."])),
      );
      found.hiddenFiles = inputs.as("secret", () => inputs.copy(top, "tests", "tests", [folder.path]));
      if (found.hiddenFiles.some(({ path }) => path === "tests/test.sh"))
        found.checks.push({ type: "command", run: "bash tests/test.sh" });
    });
  },
};
