// The work on results, with no model: the verdict on the suite, and importing.
import { join } from "node:path";
import { CLI, importStats, medians, prose, ratio, row, timeNode, withScratch, write, writeSkill } from "./support.mjs";

const RUNS = 5;
const CRITERIA = 5;

/** Seeded grades, a little better with the skill, and varied enough that the p-value has to be drawn. */
const passes = (draw, skilled) => Array.from({ length: CRITERIA }, () => draw(100) < (skilled ? 62 : 60));

/** One skill's workspace, as skill-creator lays it out: two arms of five runs for each task. */
function workspace(folder, tasks, draw) {
  const root = join(folder, `library-${tasks}`);
  const skill = writeSkill(root, 0);
  for (let task = 0; task < tasks; task++) {
    const base = join(`${skill.folder}-workspace`, "iteration-1", `eval-${task}`);
    write(join(base, "eval_metadata.json"), { eval_id: task, prompt: prose(task, 40) });
    for (const arm of ["with_skill", "without_skill"]) {
      for (let run = 1; run <= RUNS; run++) {
        const grades = passes(draw, arm === "with_skill");
        const expectations = grades.map((passed, at) => ({ text: `Criterion ${at}`, passed, evidence: "It shows." }));
        write(join(base, arm, `run-${run}`, "grading.json"), { expectations });
        write(join(base, arm, `run-${run}`, "outputs/answer.md"), prose(draw(1e6), 120));
      }
    }
  }
  return root;
}

export async function measureResults() {
  const { mean, scoredDifference, seededDraws } = await importStats();
  const draw = seededDraws(1);
  const verdict = (tasks) => {
    const arm = (skilled) => Array.from({ length: RUNS }, () => mean(passes(draw, skilled).map(Number)));
    const samples = Array.from({ length: tasks }, () => [arm(true), arm(false)]);
    return () => {
      const start = performance.now();
      scoredDifference(samples);
      return { seconds: (performance.now() - start) / 1000 };
    };
  };
  const [suite, largerSuite] = await medians(3, [verdict(500), verdict(5000)]);
  const [fewer, imported] = await withScratch((folder) => {
    let serial = 0;
    const importing = (cwd) => () => timeNode([CLI, "import", ".", "--out", join(folder, `out-${serial++}`)], { cwd });
    return medians(3, [importing(workspace(folder, 100, draw)), importing(workspace(folder, 1000, draw))]);
  });
  return [
    row("on_suite for 500 tasks of 5 runs", suite.seconds, " s", { most: 1 }),
    ratio("on_suite, ten times the tasks", largerSuite, suite, 12),
    row("import of 10,000 graded runs", imported.seconds, " s", { most: 10 }),
    ratio("import, against a tenth of the runs", imported, fewer, 12),
  ];
}
