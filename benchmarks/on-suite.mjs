// `node benchmarks/on-suite.mjs gke-repeats.json`: the error rates of the verdict on the suite, in docs/method.md.
// It exits 1 if a target is missed. The file holds `[{tasks: [{with, without}]}]`, each arm a list of runs of 0/1 grades.
import { readFileSync } from "node:fs";
import { importStats } from "./support.mjs";

const [file] = process.argv.slice(2);
if (!file) {
  console.error("Give the path of gke-repeats.json: docs/method.md says what it holds.");
  process.exit(2);
}

const { mean, scoredDifference, seededDraws, suiteVerdict, upliftVerdict } = await importStats();

const ROUNDS = 4000;
/** False alarms come close to their bound of 5%, so telling the two apart takes a standard error under 0.1. */
const NULL_ROUNDS = 100_000;
const draw = seededDraws(1);
const times = (length, make) => Array.from({ length }, make);

/** A task is a pair of arms, and an arm is the scores from which its runs are drawn. */
const recorded = JSON.parse(readFileSync(file, "utf8"))[0].tasks.map((task) => [
  task.with.map(mean),
  task.without.map(mean),
]);

function someRecorded(tasks) {
  const left = [...recorded];
  return times(tasks, () => left.splice(draw(left.length), 1)[0]);
}

const passing = (tenths) => times(10, (_, at) => Number(at < tenths));
/** In tenths, the pass rates with and without the skill. */
const RATES = [
  [5, 5],
  [9, 9],
  [7, 3],
  [9, 5],
  [10, 5],
  [9, 1],
  [10, 2],
];

/** In percent, how often each thing happened to suites from `makeSuite`. */
function simulate(makeSuite, runs, rounds = ROUNDS) {
  const results = times(rounds, () => {
    const suite = makeSuite();
    const samples = suite.map((arms) => arms.map((arm) => times(runs, () => arm[draw(arm.length)])));
    const result = scoredDifference(samples);
    const truth = 100 * mean(suite.map(([a, b]) => mean(a) - mean(b)));
    const leads = samples.map(([a, b]) => mean(a) - mean(b));
    const [wins, losses] = [1, -1].map((sign) => leads.filter((lead) => sign * lead > 1e-9).length);
    return {
      fired: ["better", "worse"].includes(suiteVerdict(result, 15)),
      covered: result.interval[0] - 1e-9 <= truth && truth <= result.interval[1] + 1e-9,
      helps: upliftVerdict({ wins, losses, ties: suite.length - wins - losses }) === "helps",
    };
  });
  return Object.fromEntries(
    Object.keys(results[0]).map((key) => [key, 100 * mean(results.map((result) => +result[key]))]),
  );
}

console.log(
  "| Tasks | Runs | False alarms | Covers, recorded | Covers, all-or-nothing | Mixed skill: fires | Mixed skill: `helps` |",
);
console.log(`|${"--:|".repeat(7)}`);
for (const tasks of [2, 3, 4, 6, 10]) {
  for (const runs of [2, 3, 5]) {
    const useless = simulate(() => someRecorded(tasks).map(([, without]) => [without, without]), runs, NULL_ROUNDS);
    const real = Math.min(useless.covered, simulate(() => someRecorded(tasks), runs).covered);
    const suites = [
      ...RATES.map((rates) => () => times(tasks, () => rates.map(passing))),
      () => times(tasks, () => [passing(draw(11)), passing(draw(11))]),
    ];
    const binary = Math.min(...suites.map((makeSuite) => simulate(makeSuite, runs).covered));
    const mixed = simulate(() => someRecorded(tasks).map((arms) => (draw(2) ? arms : arms.toReversed())), runs);
    const figures = [useless.fired, real, binary, mixed.fired, mixed.helps].map((share) => `${share.toFixed(1)}%`);
    console.log(`| ${[tasks, runs, ...figures].join(" | ")} |`);
    if (useless.fired > 5 || real < 94 || binary < 94) process.exitCode = 1;
  }
}
