// What bench adds to the calls that it makes.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { earlyRetries, withModelServer } from "./model-server.mjs";
import { CLI, helper, medians, ratio, row, timeNode, withScratch, write, writeSkill, writeSuite } from "./support.mjs";

export const CONCURRENCY = "32";
export const DELAY_MS = 100;

export function library(folder, skills, tasks = 14) {
  const root = join(folder, `library-${skills}-${tasks}`);
  for (let index = 0; index < skills; index++) writeSuite(writeSkill(root, index), index, tasks);
  return root;
}

/** From an empty output folder, or with `keep` from the last run's store alone. */
export async function bench(root, server, { flags = [], keep = false } = {}) {
  const out = `${root}-out`;
  rmSync(keep ? join(out, "measurements") : out, { recursive: true, force: true });
  server.state.bodies = [];
  const args = [
    "bench",
    "--model",
    "compat:m",
    "--base-url",
    server.baseUrl,
    "--concurrency",
    CONCURRENCY,
    "--out",
    out,
    "--json",
  ];
  const run = await timeNode([CLI, ...args, ...flags], { cwd: root, memory: true });
  const report = JSON.parse(run.stdout);
  if (report.skills.some(({ skill_score: score }) => score !== 100))
    throw new Error("bench did not recover the planted score.");
  return { ...run, report };
}

/** Sends the requests that the server last answered. */
export function fetchLoop(folder, { baseUrl, state }) {
  write(join(folder, "requests.jsonl"), state.bodies.join("\n"));
  state.bodies = [];
  return timeNode([helper("fetch-loop.mjs"), `${baseUrl}/chat/completions`, "requests.jsonl", CONCURRENCY], {
    cwd: folder,
  });
}

function figuresOf({ report }) {
  return JSON.stringify(
    report.skills.map(({ skill_score, trigger, uplift }) => [
      skill_score,
      trigger.f1,
      uplift.win_rate,
      uplift.interval,
    ]),
  );
}

export function measureHarness() {
  return withScratch(async (folder) => {
    const root = library(folder, 10);
    const [ours, bare] = await withModelServer({ delayMs: DELAY_MS }, (server) =>
      medians(5, [() => bench(root, server), () => fetchLoop(folder, server)]),
    );
    const all = await withModelServer({ delayMs: 0 }, (server) => bench(root, server, { flags: ["--all-runs"] }));
    if (figuresOf(all) !== figuresOf(ours)) throw new Error("Skipping calls changed a figure.");
    let early = 0;
    const [limited, plain] = await withModelServer({ delayMs: DELAY_MS, refuse: 0.2 }, (server) =>
      medians(3, [
        async () => {
          server.state.arrivals.clear();
          const run = await bench(root, server);
          early += earlyRetries(server.state);
          return run;
        },
        () => fetchLoop(folder, server),
      ]),
    );
    const [few, many] = [ours.report.calls.made, all.report.calls.made];
    return [
      ratio(`bench, ${few} calls, against a bare fetch loop`, ours, bare, 1.07),
      row("Its peak memory", ours.megabytes, " MB", { most: 250 }),
      row("Calls when runs agree, against --all-runs", few / many, "×", {
        most: 0.7,
        detail: `${few} against ${many}, same figures`,
      }),
      ratio("bench under 20% 429s, against a plain loop", limited, plain, 1.2),
      row("Retries that came early", early, "", { most: 0 }),
    ];
  });
}

/** Ten times the calls, and an identical rerun, which makes none. */
export function measureExtremes() {
  return withScratch((folder) =>
    withModelServer({ delayMs: DELAY_MS }, async (server) => {
      const ours = await bench(library(folder, 100), server);
      const bare = await fetchLoop(folder, server);
      const cwd = library(folder, 1);
      const rerun = (...flags) =>
        timeNode([...flags, CLI, "bench", "--model", "compat:m", "--base-url", server.baseUrl], { cwd });
      await rerun();
      write(join(folder, "empty.js"), "");
      const [again, uncached, empty] = await medians(41, [
        rerun,
        // V8 refuses a code cache that was made under other flags, as it does one from another version.
        () => rerun("--stack-size=900"),
        () => timeNode(["empty.js"], { cwd: folder }),
      ]);
      return [
        ratio(`bench, ${ours.report.calls.made} calls, against a bare fetch loop`, ours, bare, 1.03),
        row("Its peak memory", ours.megabytes, " MB", { most: 250 }),
        ratio("An identical rerun of one skill, against an empty script", again, empty, 5),
        ratio("The same without the code cache", uncached, empty),
      ];
    }),
  );
}

/** With no delay, so that the harness's own work is all that grows. */
export function measureGrowth() {
  return withScratch((folder) =>
    withModelServer({ delayMs: 0 }, async (server) => {
      const [small, wide, deep] = [library(folder, 10), library(folder, 100), library(folder, 10, 185)];
      const [base, skills, trials] = [await bench(small, server), await bench(wide, server), await bench(deep, server)];
      const [replayed, replayedMore] = [
        await bench(small, server, { keep: true }),
        await bench(wide, server, { keep: true }),
      ];
      if (replayedMore.report.calls.made > 0) throw new Error("A stored reply was asked for again.");
      return [
        ["skills", skills, base],
        ["trials", trials, base],
        ["stored replies", replayedMore, replayed],
      ].flatMap(([what, large, reference]) => [
        ratio(`bench, ten times the ${what}`, large, reference, 12),
        row("Its peak memory", large.megabytes / reference.megabytes, "×", {
          most: 2,
          detail: `${Math.round(large.megabytes)} MB against ${Math.round(reference.megabytes)} MB`,
        }),
      ]);
    }),
  );
}
