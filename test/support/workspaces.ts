import { type Files, project, skillFile } from "./project.ts";

export const CRITERIA = ["Names the ferry", "Gives the time", "Gives the fare", "Warns of the tide"];

/** skill-creator's grading.json, from marks such as "1101". Its totals are wrong on purpose. */
export function grading(marks: string, criteria = CRITERIA) {
  return {
    expectations: [...marks].map((mark, at) => ({
      text: criteria[at],
      passed: mark === "1",
      evidence: `${mark === "1" ? "Found" : "Left out"} in line ${at + 1}`,
    })),
    summary: { passed: 9, total: 9, pass_rate: 1 },
  };
}

/** A task's folder, with the marks of each arm's runs. */
export function taskFolder(
  path: string,
  arms: Record<string, string[]>,
  prompt = `Plan the crossing for ${path}`,
): Files {
  const runs = Object.entries(arms).flatMap(([arm, all]) =>
    all.flatMap((marks, at) => {
      const run = `${path}/${arm}${all.length > 1 ? `/run-${at + 1}` : ""}`;
      const answer = `${arm.includes("without") ? "Plain" : "METHOD"} answer ${at + 1}. ${prompt}`;
      return [
        [`${run}/grading.json`, grading(marks)],
        [`${run}/outputs/response.md`, answer],
      ];
    }),
  );
  return { [`${path}/eval_metadata.json`]: { prompt }, ...Object.fromEntries(runs) };
}

export const ITERATION = "skills/ferries-workspace/iteration-1";

/** `count` tasks of one run, each passed at 100 against 50. */
export function wonTasks(count: number, folder = ITERATION): Files {
  const arms = { with_skill: ["1111"], without_skill: ["1100"] };
  return Object.assign({}, ...Array.from({ length: count }, (_, at) => taskFolder(`${folder}/eval-${at}`, arms)));
}

export function ferryLibrary(files: Files) {
  return project({
    "skillgauge.yaml": "",
    "skills/ferries/SKILL.md": skillFile("ferries"),
    "skills/trains/SKILL.md": skillFile("trains"),
    ...files,
  });
}
