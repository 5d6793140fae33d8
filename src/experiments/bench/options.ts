import { resolve } from "node:path";
import { SkillgaugeError } from "../../core/errors.ts";
import type { Column, Measurement } from "../../core/measurement.ts";
import { DEFAULT_RUNS } from "../../core/protocol.ts";
import type { Repeats } from "../../engine/experiment.ts";
import type { ProfileFlags } from "../../engine/profile.ts";
import type { SessionOptions } from "../../engine/session.ts";

export const NO_COMPARISON = "none";
const DEFAULT_EFFECT = 70;

/** Each option is the `bench` flag of the same name: see docs/cli.md. */
export interface BenchOptions<Model = string> extends SessionOptions, Omit<ProfileFlags, "model" | "judge"> {
  model?: Model;
  judge?: Model;
  out?: string;
  only?: Column;
  runs?: number;
  allRuns?: boolean;
  maxTasks?: number;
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
  changed?: string;
  shard?: { index: number; count: number };
}

/** How much of each suite is run. */
export interface RunSize extends Repeats {
  maxTasks?: number;
  maxPrompts?: number;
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
  const { runner, model, baseUrl, judge, judgeBaseUrl, price, judgePrice, shell, grants, minF1, minUplift, failOn } =
    options;
  const { margin, fallbackToChecks, dryRun, onEvidence, effect = DEFAULT_EFFECT } = options;
  const cwd = resolve(options.cwd ?? ".");
  const columns: Column[] = only
    ? [only]
    : against === "self" || against === "placebo"
      ? ["uplift"]
      : ["trigger", "uplift"];
  return {
    scope: { cwd, columns, against, changed, shard: shard === undefined ? undefined : parseShard(shard) },
    size: { runs, allRuns, maxTasks, maxPrompts, fresh },
    flags: { runner, model, baseUrl, judge, judgeBaseUrl, price, judgePrice, shell, grants },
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

const COUNTS = { runs: 1, maxTasks: 1, maxPrompts: 1, concurrency: 1, maxCalls: 0 } as const;

export function badOption(message: string, hint: string): SkillgaugeError {
  return new SkillgaugeError("bad-option", message, hint);
}

/** The command line has parsed its flags already; a program's options have met no check. */
function validate(options: BenchOptions): void {
  for (const [name, least] of Object.entries(COUNTS)) {
    const value = options[name as keyof typeof COUNTS];
    if (value !== undefined && !(Number.isInteger(value) && value >= least)) {
      throw badOption(`${name} is ${value}.`, `Give a whole number of ${least} or more.`);
    }
  }
  if (options.maxCost !== undefined && !(options.maxCost >= 0)) {
    throw badOption(`maxCost is ${options.maxCost}.`, "Give an amount in US dollars.");
  }
  if (options.only !== undefined && options.only !== "trigger" && options.only !== "uplift") {
    throw badOption(`only is ${options.only}.`, "Give trigger or uplift.");
  }
  if (options.only === "trigger" && (options.against === "self" || options.against === "placebo")) {
    throw badOption(
      `--against ${options.against} compares answers, so --only trigger leaves nothing to run.`,
      "Drop one of the two.",
    );
  }
  const commanded = [`agent:${options.runner}`, options.model, options.judge].some((spec) =>
    /^agent:command(?:\/|$)/.test(spec ?? ""),
  );
  if (options.command !== undefined && !commanded) {
    throw badOption("--command is given, and nothing would run it.", "Add --runner command.");
  }
  if (options.margin !== undefined && !(options.margin > 0 && options.margin <= 100)) {
    throw badOption(`margin is ${options.margin}.`, "Give a number of points above 0, up to 100.");
  }
  if (options.failOn !== undefined && options.failOn !== "worse") {
    throw badOption(`failOn is ${options.failOn}.`, "Give worse.");
  }
  if (!options.gate && options.failOn) {
    throw badOption("--fail-on is a rule of the gate, and there is no gate.", "Add --gate.");
  }
  if (!options.gate && (options.minF1 !== undefined || options.minUplift !== undefined)) {
    throw badOption("--min-f1 and --min-uplift are the gate's thresholds, and there is no gate.", "Add --gate.");
  }
}
