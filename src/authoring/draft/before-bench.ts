import { describeDiagnostic } from "../../core/diagnostic.ts";
import type { Column } from "../../core/measurement.ts";
import { BUILTIN_RUNNER } from "../../core/profile.ts";
import type { AgentSkill } from "../../core/skill.ts";
import { plural } from "../../core/text.ts";
import { openModel } from "../../engine/executor.ts";
import type { ProfileFlags } from "../../engine/profile.ts";
import type { Session } from "../../engine/session.ts";
import { agentSpecOf, chooseModel, type ModelChoice } from "../../engine/sources.ts";
import { benchAfter } from "../../experiments/bench/bench.ts";
import { type BenchOptions, type BenchSettings, badOption } from "../../experiments/bench/options.ts";
import type { BenchReport } from "../../experiments/bench/report.ts";
import type { Library } from "../../library/library.ts";
import { sum } from "../../stats/moments.ts";
import { type DraftOptions, draftSuite, planDraft, reviewNotes } from "./draft.ts";
import { withMethod } from "./method.ts";
import { callsFor, totalOf } from "./rounds.ts";

/** `bench --draft`: drafts what the selected suites lack and then measures them, under one budget. */
export function draftAndBench(targets: string[], options: BenchOptions): Promise<BenchReport> {
  if (options.dryRun)
    throw badOption(
      "A dry run cannot plan a suite that is not written yet.",
      "Run `skillgauge draft` first, or drop --draft.",
    );
  if (options.changed !== undefined)
    throw badOption("--draft would change the skills that --changed compares.", "Run `skillgauge draft` first.");
  return benchAfter((...args) => draftMissing(...args, options.only), targets, options);
}

async function draftMissing(
  library: Library,
  session: Session,
  { size, out, flags }: BenchSettings,
  only?: Column,
): Promise<void> {
  const drafting: DraftOptions = {
    tasks: only === "trigger" ? 0 : size.maxTasks,
    prompts: only === "uplift" ? 0 : size.maxPrompts,
    out,
    onEvent: session.emit,
  };
  // An unreadable suite is somebody's work: it is reported by the run, not drafted over.
  const lacking = library.skills
    .filter(
      ({ id, diagnostics }) => library.selected.has(id) && !diagnostics.some(({ code }) => code === "suite-unreadable"),
    )
    .map((skill) => ({ skill, wanted: planDraft(skill, drafting) }))
    .filter(({ wanted }) => totalOf(wanted) > 0);
  if (lacking.length === 0) return;
  const source = await session.resolve(writerOf(library, flags));
  const methods = new Map<AgentSkill, DraftOptions>();
  for (const { skill } of lacking) methods.set(skill, await withMethod(drafting, skill, library, { session, source }));
  const calls = sum(lacking.map(({ skill, wanted }) => callsFor(wanted, source, methods.get(skill)?.review).most));
  session.notice(`Drafting ${plural(lacking.length, "suite")} with ${source.id}: ${plural(calls, "call")} at most.`);
  const model = await openModel(session, source, calls);
  for (const { skill } of lacking) {
    const draft = await draftSuite(skill, library, model, methods.get(skill));
    if (!draft) continue;
    library.skills[library.skills.indexOf(skill)] = draft.skill;
    session.notice(`Wrote ${draft.path}. It counts towards no tier until "drafted_by" is removed.`);
    for (const line of reviewNotes(draft)) session.notice(line);
    for (const fault of draft.diagnostics) session.emit({ type: "warning", message: describeDiagnostic(fault) });
  }
}

/** Under a real agent, that agent writes, so that one sign-in is enough. */
function writerOf(library: Library, options: ProfileFlags): ModelChoice {
  const { runner = BUILTIN_RUNNER, model, baseUrl, price } = options;
  if (runner === BUILTIN_RUNNER) return chooseModel(options, library.config.profile);
  return { spec: agentSpecOf(runner, model), baseUrl, price };
}
