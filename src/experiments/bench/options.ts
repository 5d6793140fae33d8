import { SkillgaugeError } from "../../core/errors.ts";
import type { Column, Measurement } from "../../core/measurement.ts";
import type { SessionOptions } from "../../engine/session.ts";
import type { ModelFlags } from "../../engine/sources.ts";
import type { Grants } from "../../tools/skill.ts";
import { parseShard } from "./shard.ts";

/** Each option is the `bench` flag of the same name: see docs/cli.md. */
export interface BenchOptions extends SessionOptions, ModelFlags {
  /** What relative paths start from. */
  cwd?: string;
  out?: string;
  runner?: string;
  command?: string;
  shell?: boolean;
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
  grants?: Grants;
  /** A Redis URL. Workers on it perform the trials. */
  queue?: string;
  /** `I/N`: only the Ith of N parts of the selected skills. */
  shard?: string;
  /** Receives each skill's evidence, which the report only sums up. A comparison's comes here too, unsaved. */
  onEvidence?: (measurement: Measurement) => void;
}

const COUNTS = { runs: 1, maxTasks: 1, maxPrompts: 1, concurrency: 1, maxCalls: 0 } as const;

export function badOption(message: string, hint: string): SkillgaugeError {
  return new SkillgaugeError("bad-option", message, hint);
}

/** The command line has parsed its flags already; a program's options have met no check. */
export function validateOptions(options: BenchOptions): void {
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
  if (options.shard !== undefined) parseShard(options.shard);
  if (!options.gate && (options.minF1 !== undefined || options.minUplift !== undefined)) {
    throw badOption("--min-f1 and --min-uplift are the gate's thresholds, and there is no gate.", "Add --gate.");
  }
}
