import { resolve } from "node:path";
import { badOption } from "../../core/errors.ts";
import type { Column, Measurement } from "../../core/measurement.ts";
import { GRADER_NAMES } from "../../core/profile.ts";
import { DEFAULT_RUNS } from "../../core/protocol.ts";
import type { Repeats } from "../../engine/experiment.ts";
import type { ProfileFlags } from "../../engine/profile.ts";
import type { SessionOptions } from "../../engine/session.ts";

export const NO_COMPARISON = "none";
const DEFAULT_EFFECT = 70;

/** Each option is the `bench` flag of the same name, which `--help` describes. */
export interface BenchOptions<Model = string> extends SessionOptions, Omit<ProfileFlags, "model" | "judge"> {
  model?: Model;
  judge?: Model;
  out?: string;
  only?: Column;
  runs?: number;
  allRuns?: boolean;
  /** Only these tasks: each an id, or the number of a task that has none. */
  task?: string[];
  /** A suite file to use instead of the skill's own. */
  suite?: string;
  maxTasks?: number;
  /** In place of each task's own limit. */
  maxTurns?: number;
  /** On each side. */
  maxPrompts?: number;
  fallbackToChecks?: boolean;
  against?: string;
  changed?: string;
  gate?: boolean;
  minF1?: number;
  minUplift?: number;
  /** With `gate`: also fail a skill whose `on_suite.verdict` is this. */
  failOn?: "worse";
  /** The points within which `on_suite` calls two arms the same. */
  margin?: number;
  /** The true uplift for which a dry run says how many tasks are needed. */
  effect?: number;
  /** `I/N`: only the Ith of N parts of the selected skills. */
  shard?: string;
  /** Receives each skill's evidence, which the report only sums up. A comparison's comes here too, unsaved. */
  onEvidence?: (measurement: Measurement) => void;
}

/** Which skills and columns a run takes up, and what it compares them with. */
export interface Scope {
  cwd: string;
  columns: Column[];
  against: string;
  suite?: string;
  changed?: string;
  shard?: { index: number; count: number };
}

/** How much of each suite is run. */
export interface RunSize extends Repeats {
  tasks?: string[];
  maxTasks?: number;
  maxPrompts?: number;
  maxTurns?: number;
  /** Whatever is on file is measured again. */
  fresh: boolean;
}

export type GateRules = Pick<BenchOptions, "minF1" | "minUplift" | "failOn">;

/** The options, checked and sorted into what each part of a run needs. */
export interface BenchSettings
  extends Pick<BenchOptions, "out" | "margin" | "fallbackToChecks" | "dryRun" | "onEvidence"> {
  scope: Scope;
  size: RunSize;
  flags: ProfileFlags;
  gate: GateRules | null;
  effect: number;
}

export function resolveOptions(options: BenchOptions): BenchSettings {
  validate(options);
  const {
    only,
    against = NO_COMPARISON,
    changed,
    shard,
    runs = DEFAULT_RUNS,
    allRuns = false,
    maxTasks,
    maxPrompts,
    fresh = false,
  } = options;
  const {
    runner,
    model,
    baseUrl,
    judge,
    judgeBaseUrl,
    grader,
    price,
    judgePrice,
    shell,
    grants,
    minF1,
    minUplift,
    failOn,
  } = options;
  const { setupNetwork, margin, fallbackToChecks, dryRun, onEvidence, effect = DEFAULT_EFFECT } = options;
  const cwd = resolve(options.cwd ?? ".");
  const tasks = options.task?.length ? options.task.map(String) : undefined;
  const suite = options.suite === undefined ? undefined : resolve(cwd, options.suite);
  const columns: Column[] = only
    ? [only]
    : against === "self" || against === "placebo" || tasks
      ? ["uplift"]
      : ["trigger", "uplift"];
  return {
    scope: { cwd, columns, against, suite, changed, shard: shard === undefined ? undefined : parseShard(shard) },
    size: { runs, allRuns, tasks, maxTasks, maxPrompts, maxTurns: options.maxTurns, fresh },
    flags: { runner, model, baseUrl, judge, judgeBaseUrl, grader, price, judgePrice, shell, setupNetwork, grants },
    gate: options.gate ? { minF1, minUplift, failOn } : null,
    out: options.out === undefined ? undefined : resolve(cwd, options.out),
    ...{ margin, fallbackToChecks, dryRun, onEvidence, effect },
  };
}

function parseShard(text: string): Scope["shard"] {
  const [index = 0, count = 0] = /^(\d{1,6})\/(\d{1,6})$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count) return { index, count };
  throw badOption(`--shard is ${text}.`, "Give I/N with I from 1 to N, as in --shard 2/4.");
}

const COUNTS = { runs: 1, maxTasks: 1, maxPrompts: 1, maxTurns: 1, concurrency: 1, maxCalls: 0 } as const;

/** The command line has parsed its flags already; a program's options have met no check. */
function validate(options: BenchOptions): void {
  for (const [name, least] of Object.entries(COUNTS)) {
    const value = options[name as keyof typeof COUNTS];
    if (value !== undefined && !(Number.isInteger(value) && value >= least)) {
      throw badOption(`${name} is ${value}.`, `Give a whole number of ${least} or more.`);
    }
  }
  const { maxCost, only, against, command, margin, failOn, gate, minF1, minUplift, grader, task, suite, changed } =
    options;
  const commanded = [`agent:${options.runner}`, options.model, options.judge].some((spec) =>
    /^agent:command(?:\/|$)/.test(spec ?? ""),
  );
  const refuse = (isWrong: unknown, message: string, hint: string): void => {
    if (isWrong) throw badOption(message, hint);
  };
  refuse(!((maxCost ?? 0) >= 0), `maxCost is ${maxCost}.`, "Give an amount in US dollars.");
  refuse(![undefined, "trigger", "uplift"].includes(only), `only is ${only}.`, "Give trigger or uplift.");
  refuse(
    only === "trigger" && (against === "self" || against === "placebo"),
    `--against ${against} compares answers, so --only trigger leaves nothing to run.`,
    "Drop one of the two.",
  );
  refuse(command !== undefined && !commanded, "--command is given, and nothing would run it.", "Add --runner command.");
  refuse(![undefined, ...GRADER_NAMES].includes(grader), `grader is ${grader}.`, "Give pairwise or criteria.");
  refuse(
    only === "trigger" && task?.length,
    "--task chooses tasks, and --only trigger runs none.",
    "Drop one of the two.",
  );
  refuse(options.setupNetwork && !options.shell, "--setup-network is given, and no set-up would run.", "Add --shell.");
  refuse(suite && changed, "--changed goes by each skill's own suite, which --suite replaces.", "Drop one of the two.");
  const fits = margin === undefined || (margin > 0 && margin <= 100);
  refuse(!fits, `margin is ${margin}.`, "Give a number of points above 0, up to 100.");
  refuse(![undefined, "worse"].includes(failOn), `failOn is ${failOn}.`, "Give worse.");
  refuse(!gate && failOn, "--fail-on is a rule of the gate, and there is no gate.", "Add --gate.");
  const ungated = !gate && (minF1 ?? minUplift) !== undefined;
  refuse(ungated, "--min-f1 and --min-uplift are the gate's thresholds, and there is no gate.", "Add --gate.");
}
