import { relative } from "node:path";
import type { Command } from "commander";
import type { DraftRun, DraftRunOptions } from "../../authoring/draft/run.ts";
import { PARTS } from "../../authoring/draft/wording.ts";
import { describeDiagnostic } from "../../core/diagnostic.ts";
import { isInside } from "../../core/files.ts";
import { EXIT, type Finish } from "../exit.ts";
import {
  addModelOptions,
  addSessionOptions,
  type SessionFlags,
  wholeNumber,
  withTerminal,
} from "../session-options.ts";
import { NEWLINE, print, printJson, style, warn } from "../terminal.ts";

const MAX_ITEMS = 500;
const LABELS = { should_trigger: "prompts that should trigger", should_not_trigger: "near misses", tasks: "tasks" };

export function registerDraft(program: Command, finish: Finish): void {
  const command = program
    .command("draft")
    .description("have a model write a skill's suite, or the half that it lacks")
    .argument("<skill>", "a skill's folder, id or name");
  addModelOptions(command)
    .option("--tasks <n>", "how many tasks (default: 20)", wholeNumber(0, MAX_ITEMS))
    .option("--prompts <n>", "how many trigger prompts on each side (default: 10)", wholeNumber(0, MAX_ITEMS))
    .option("--top-up", "also add to lists that have fewer: tasks like those on which the arms last differed")
    .option("--force", "replace the lists in benchmarks/prompts.json")
    .option("--review", "have the model verify near misses and criteria, and write checks (default, for a new draft)")
    .option("--no-review", "skip those calls");
  addSessionOptions(command).action(async (target: string, flags: DraftRunOptions & SessionFlags) => {
    const { runDraft } = await import("../../authoring/draft/run.ts");
    const run = await withTerminal(flags, (options) => runDraft(target, options));
    const { wanted, added } = run;
    for (const part of PARTS.filter((each) => added[each] < wanted[each])) {
      warn(
        `Only ${added[part]} of ${wanted[part]} ${LABELS[part]} were usable. Add more with --top-up and a stronger --model.`,
      );
    }
    if (flags.json) printJson(run);
    else print(summary(run, (await import("../../authoring/draft/draft.ts")).reviewNotes(run), flags.out));
    finish(PARTS.some((part) => wanted[part] > 0 && added[part] === 0) ? EXIT.incomplete : EXIT.done);
  });
}

function summary(
  { file: path, wanted, added, checks, informed_by: informedBy, diagnostics }: DraftRun,
  notes: string[],
  out?: string,
): string {
  const counts = PARTS.filter((part) => wanted[part] > 0).map((part) => `  ${LABELS[part]}: ${added[part]}`);
  const faults = diagnostics.map((diagnostic) => `  ${describeDiagnostic(diagnostic)} [${diagnostic.code}]`);
  return [
    `Wrote ${style("bold", isInside(process.cwd(), path) ? relative(process.cwd(), path) : path)}`,
    ...counts,
    ...(wanted.tasks > 0 ? [`  mechanical checks: ${checks}`] : []),
    ...notes,
    ...(informedBy
      ? [`The suite was chosen with knowledge of ${informedBy}. The file records that, and bench says so.`]
      : []),
    faults.length === 0 ? "The suite passes review." : style("yellow", "What still fails review:"),
    ...faults,
    'Read it and correct it. It counts towards no tier until a maintainer removes "drafted_by".',
    ...(out === undefined ? [] : ["To use it, give bench, check and catalog the same --out."]),
  ].join(NEWLINE);
}
