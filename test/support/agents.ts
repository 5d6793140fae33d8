import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Files, project, skillFile } from "./project.ts";

function onPath(name: string) {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find((path) => existsSync(path));
}

/** In CI a missing sandbox fails the tests instead of skipping them. */
export const NO_SANDBOX = !process.env.CI && !onPath(process.platform === "darwin" ? "sandbox-exec" : "bwrap");
export const NO_SANDBOX_NOTE = "Skipped the tests of --shell: bubblewrap is not installed.";

/** A folder for PATH that holds `programs` and a few system tools, so that no agent of this machine's can be found. */
export function toolFolder(programs: Record<string, string> = {}, system = ["sh", "env", "bwrap"]) {
  const folder = project(programs);
  for (const name of Object.keys(programs)) chmodSync(join(folder, name), 0o755);
  symlinkSync(process.execPath, join(folder, "node"));
  for (const name of system) {
    const path = onPath(name);
    if (path) symlinkSync(path, join(folder, name));
  }
  return folder;
}

export const TARGET = "tide-tables";
export const RULE = "Quote every height in fathoms.";

/**
 * A library whose prompts and tasks say how a scripted agent is to treat them. `[fire]` on four of five positives and
 * one of five negatives plants an F1 of 80; two wins, a tie and a loss plant an uplift of 62.5.
 */
export function plantedLibrary(more: Files = {}, suite: object = {}) {
  const prompts = (side: string, marks: string[]) => marks.map((mark, index) => `${side} question ${index} ${mark}`);
  return project({
    "skillgauge.yaml": "",
    [`skills/${TARGET}/SKILL.md`]: skillFile(TARGET, { body: RULE }),
    [`skills/${TARGET}/references/ports.md`]: "Dover and Calais",
    [`skills/${TARGET}/benchmarks/prompts.json`]: {
      should_trigger: prompts("Tide", ["[fire]", "[fire]", "[fire]", "[look first] [fire]", "[rival]"]),
      should_not_trigger: prompts("Other", ["[fire]", "[no]", "[no]", "[no]", "[no]"]),
      tasks: ["[win] one", "[win] two", "[tie]", "[loss]"].map((mark) => ({
        prompt: `Task ${mark}`,
        criteria: ["Good"],
      })),
      ...suite,
    },
    ...more,
  });
}

/** What an arm of a planted task should write. */
export function plantedQuality(prompt: string, hasSkill: boolean) {
  return prompt.includes(hasSkill ? "[win]" : "[loss]") ? "EXCELLENT" : "plain";
}

/** A fair judge of planted answers and of the control's. */
export function plantedVerdict(prompt: string) {
  const good = (side: string) =>
    /EXCELLENT|Bring a pan/.test(prompt.split(`<answer_${side}>`)[1]!.split("</answer_")[0]!);
  return JSON.stringify({ reasoning: "Planted.", winner: good("a") === good("b") ? "tie" : good("a") ? "A" : "B" });
}

export function measurementIn(out: string) {
  const folder = join(out, "measurements");
  const [file] = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((path) => path.endsWith(".json"));
  return JSON.parse(readFileSync(join(folder, file!), "utf8"));
}
