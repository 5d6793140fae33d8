import { readContent } from "../../src/library/content.ts";
import { loadLibrary } from "../../src/library/library.ts";
import { cutsSuite } from "../../src/library/suites/losses.ts";
import { project, skillFile } from "./project.ts";

export const SKILL = "skills/kiln-log";

/** What one of a library's two skills makes of these files. */
export async function loadSuite(files) {
  const library = await loadLibrary(
    project({
      "skillgauge.yaml": "",
      [`${SKILL}/SKILL.md`]: skillFile("kiln-log"),
      "skills/glaze-mix/SKILL.md": skillFile("glaze-mix"),
      ...files,
    }),
  );
  const skill = library.skills.find(({ id }) => id === SKILL)!;
  const diagnostics = [...library.diagnostics, ...skill.diagnostics];
  const texts = (list) => Object.fromEntries(list.map(({ path, content }) => [path, content]));
  return {
    ids: library.skills.map(({ id }) => id),
    suite: skill.suite,
    prompts: skill.suite?.prompts.map(({ prompt, shouldTrigger }) => `${shouldTrigger ? "+" : "-"}${prompt}`),
    // Without what is empty, so that a test can say all of the rest.
    tasks: skill.suite?.tasks.map(({ source, tools, files, hiddenFiles, criteria, checks, ...task }) => ({
      ...task,
      ...(criteria.length > 0 && { criteria }),
      ...(checks.length > 0 && { checks }),
      ...(files.length > 0 && { files: texts(files) }),
      ...(hiddenFiles && { hiddenFiles: texts(hiddenFiles) }),
    })),
    said: diagnostics.map((it) => `${it.file.split("/").at(-1)}:${it.line} ${it.code}${cutsSuite(it) ? " cuts" : ""}`),
    text: diagnostics.map(({ message, fix }) => `${message} ${fix}`).join("\n"),
    content: readContent(library, skill).files.map(({ path }) => path),
  };
}
