// `node benchmarks/ablation.mjs gke-repeats.json`: the error rate of `ablate`, in docs/editing.md. It exits 1 if
// a skill of spare sections has any called needed or harmful over 5% of the time. on-suite.mjs describes the file.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const [file] = process.argv.slice(2);
if (!file) {
  console.error("Give the path of gke-repeats.json: docs/method.md says what it holds.");
  process.exit(2);
}

const modules = ["stats/moments", "stats/on-suite", "stats/random", "experiments/ablation/verdicts"];
const { outputFiles } = await build({
  stdin: {
    contents: modules.map((name) => `export * from "./${name}.ts";`).join(""),
    resolveDir: fileURLToPath(new URL("../src", import.meta.url)),
  },
  bundle: true,
  format: "esm",
  write: false,
});
const { mean, scoredDifference, sectionVerdicts, seededDraws } = await import(
  `data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`
);

const ROUNDS = 10_000;
const MARGIN = 15;
const draw = seededDraws(1);
const times = (length, make) => Array.from({ length }, make);

/** Each task's scores in its true repeats. */
const recorded = JSON.parse(readFileSync(file, "utf8"))[0].tasks.map((task) => task.without.map(mean));

/** Every arm draws from the same repeats, so every section is spare. The removals share the full skill's runs. */
function ablate(tasks, runs, sections) {
  const left = [...recorded];
  const suite = times(tasks, () => left.splice(draw(left.length), 1)[0]);
  const arm = () => suite.map((scores) => times(runs, () => scores[draw(scores.length)]));
  const full = arm();
  const leads = times(sections, () => scoredDifference(arm().map((scores, task) => [full[task], scores])));
  const verdicts = sectionVerdicts(leads, MARGIN).map(({ verdict }) => verdict);
  return [
    verdicts.some((verdict) => verdict === "needed" || verdict === "harmful"),
    leads.some(({ p }) => p <= 0.05),
    mean(verdicts.map((verdict) => Number(verdict === "spare"))),
  ];
}

console.log(
  "| Tasks | Runs | Sections | Any called needed or harmful | Without the correction | Sections called spare |",
);
console.log(`|${"--:|".repeat(6)}`);
for (const [tasks, runs] of [
  [3, 3],
  [3, 6],
  [3, 10],
  [10, 3],
]) {
  for (const sections of [2, 5, 11]) {
    const results = times(ROUNDS, () => ablate(tasks, runs, sections));
    const shares = [0, 1, 2].map((at) => 100 * mean(results.map((result) => Number(result[at]))));
    console.log(`| ${[tasks, runs, sections, ...shares.map((share) => `${share.toFixed(1)}%`)].join(" | ")} |`);
    if (shares[0] > 5) process.exitCode = 1;
  }
}
