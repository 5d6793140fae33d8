import { type Command, Option } from "commander";
import type { Skipped } from "../../authoring/draft/batch.ts";
import type { DraftedSkill, DraftRunOptions } from "../../authoring/draft/run.ts";
import { PARTS } from "../../authoring/draft/wording.ts";
import { SkillgaugeError } from "../../core/errors.ts";
import { EXIT, type ExitCode, type Finish } from "../exit.ts";
import {
  addModelOptions,
  addSessionOptions,
  type SessionFlags,
  wholeNumber,
  withTerminal,
} from "../session-options.ts";
import { print, printJson, warn } from "../terminal.ts";
import { reportEnding } from "../views/ending.ts";
import { byMessage } from "../views/library.ts";

type Flags = DraftRunOptions & SessionFlags & { approve?: boolean };

const MAX_ITEMS = 500;

export function registerDraft(program: Command, finish: Finish): void {
  const command = program
    .command("draft")
    .description("have a model write the suites that skills lack, or approve those that you have read")
    .argument("[path...]", "skills or folders of skills, by path, id or name (default, with --approve: here)");
  addModelOptions(command)
    .option("--tasks <n>", "how many tasks (default: 20)", wholeNumber(0, MAX_ITEMS))
    .option("--prompts <n>", "how many trigger prompts on each side (default: 10)", wholeNumber(0, MAX_ITEMS))
    .option("--top-up", "also add to lists that have fewer: tasks like those on which the arms last differed")
    .option("--force", "replace the lists in one skill's benchmarks/prompts.json")
    .option("--review", "have the model verify near misses and criteria, and write checks (default, for a new draft)")
    .option("--no-review", "skip those calls")
    .addOption(
      new Option(
        "--approve",
        "accept drafts that you have read, so that they count towards a tier; calls no model",
      ).conflicts(["tasks", "prompts", "topUp", "force", "review", "fresh"]),
    );
  addSessionOptions(command).action(async (paths: string[], flags: Flags) =>
    finish(await (flags.approve ? approve : draft)(paths, flags)),
  );
}

async function draft(paths: string[], flags: Flags): Promise<ExitCode> {
  if (paths.length === 0)
    throw new SkillgaugeError(
      "bad-option",
      "No skill is named.",
      "Name one, or draft every missing suite with `skillgauge draft .`",
    );
  const { openTargets, runDraft } = await import("../../authoring/draft/run.ts");
  const { batchView, draftView, shortfalls } = await import("../views/draft.ts");
  const { library, sole } = await openTargets(paths, flags);
  if (sole !== undefined) {
    const run = await withTerminal(flags, (options) => runDraft(library, sole, options));
    for (const line of shortfalls(run)) warn(line);
    if (flags.json) printJson(run);
    else print(draftView(run, flags.out));
    return lacksAList(run) ? EXIT.incomplete : EXIT.done;
  }
  const { draftMany } = await import("../../authoring/draft/run-many.ts");
  const batch = await withTerminal(flags, (options) => draftMany(library, options));
  const short = batch.skills.flatMap((each) => shortfalls(each).map((message) => ({ name: each.skill, message })));
  for (const line of byMessage(short)) warn(line);
  warnOf(batch.skipped);
  if (flags.json) printJson(batch);
  else print(batchView(batch, flags));
  const failures = byMessage(batch.failed.map(({ skill: name, message }) => ({ name, message })));
  const code = batch.failed[0]?.code ?? "incomplete";
  const ending = reportEnding({ ...batch, errors: failures.map((message) => ({ code, message })) });
  if (ending !== EXIT.done) return ending;
  if (batch.skills.some(lacksAList)) return EXIT.incomplete;
  return batch.skills.length + batch.unchanged.length === 0 ? EXIT.usage : EXIT.done;
}

async function approve(paths: string[], flags: Flags): Promise<ExitCode> {
  const approval = await (await import("../../authoring/draft/approve.ts")).approveDrafts(paths, flags);
  warnOf(approval.skipped);
  if (flags.json) printJson(approval);
  else print((await import("../views/draft.ts")).approvalView(approval));
  return approval.skipped.length > 0 ? EXIT.usage : EXIT.done;
}

function lacksAList({ wanted, added }: DraftedSkill): boolean {
  return PARTS.some((part) => wanted[part] > 0 && added[part] === 0);
}

function warnOf(skipped: Skipped[]): void {
  for (const { skill, message } of skipped) warn(`Skipped ${skill}: ${message}`);
}
