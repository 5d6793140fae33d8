import { selectedSkills } from "../../catalog/listed.ts";
import { describeDiagnostic } from "../../core/diagnostic.ts";
import { badOption } from "../../core/errors.ts";
import type { Column } from "../../core/measurement.ts";
import { getOrCreate } from "../../core/memo.ts";
import type { Model } from "../../core/model.ts";
import type { Outcome } from "../../core/outcome.ts";
import { BUILTIN_RUNNER } from "../../core/profile.ts";
import type { AgentSkill } from "../../core/skill.ts";
import { plural } from "../../core/text.ts";
import { openModel } from "../../engine/executor.ts";
import type { ProfileFlags } from "../../engine/profile.ts";
import type { Session } from "../../engine/session.ts";
import { agentSpecOf, chooseModel, type ModelChoice } from "../../engine/sources.ts";
import { benchAfter } from "../../experiments/bench/bench.ts";
import type { PendingDrafts } from "../../experiments/bench/drafts.ts";
import type { BenchOptions, BenchSettings } from "../../experiments/bench/options.ts";
import type { BenchReport } from "../../experiments/bench/report.ts";
import type { Library } from "../../library/library.ts";
import { attempt, findLacking, type PlannedDraft, planDrafts } from "./batch.ts";
import { type Draft, type DraftOptions, draftSize, draftSuite, reviewNotes } from "./draft.ts";
import { ASSUMED_ITEM, withStandIns } from "./estimate.ts";

/** `bench --draft`: drafts what the selected suites lack and measures them, under one budget. */
export function draftAndBench(targets: string[], options: BenchOptions & { verbose?: boolean }): Promise<BenchReport> {
  if (options.changed !== undefined)
    throw badOption("--draft would change the skills that --changed compares.", "Run `skillgauge draft` first.");
  return benchAfter((...args) => draftMissing(...args, options), targets, options);
}

async function draftMissing(
  library: Library,
  session: Session,
  { size, out, flags, dryRun }: BenchSettings,
  { only, verbose }: { only?: Column; verbose?: boolean },
): Promise<PendingDrafts | undefined> {
  const drafting: DraftOptions = {
    tasks: only === "trigger" ? 0 : size.maxTasks,
    prompts: only === "uplift" ? 0 : size.maxPrompts,
    out,
  };
  const selected = selectedSkills(library);
  const { lacking, skipped } = findLacking(selected, drafting);
  // The run itself reports an unreadable suite.
  for (const { message } of skipped.filter(({ code }) => code !== "suite-unreadable"))
    session.emit({ type: "warning", message });
  if (lacking.length === 0) return undefined;
  const source = await session.resolve(writerOf(library, flags));
  const planned = await planDrafts(lacking, library, drafting, { session, source });
  const [first] = planned;
  if (first && selected.length === 1 && !dryRun) {
    const { most } = first.estimate.calls;
    session.notice(`Drafting 1 suite with ${source.id}: ${plural(most, "call")} at most.`);
    const model = await openModel(session, source, most);
    const draft = await draftSuite(first.skill, library, model, { ...first.method, onEvent: session.emit });
    if (draft) library.skills[library.skills.indexOf(first.skill)] = describe(draft, session).skill;
    return undefined;
  }
  // A run that falls back to checks asks for each suite a second time.
  const written = new Map<AgentSkill, Promise<Outcome<AgentSkill>>>();
  const write = ({ skill, method }: PlannedDraft, model: Model): Promise<Outcome<AgentSkill>> =>
    getOrCreate(written, skill, () =>
      attempt(async () => {
        const draft = await draftSuite(skill, library, model, method);
        if (draft && verbose) describe(draft, session);
        return draft?.skill ?? skill;
      }),
    );
  for (const { skill, wanted } of planned) library.skills[library.skills.indexOf(skill)] = withStandIns(skill, wanted);
  return {
    writer: source,
    assumed: { ...draftSize(drafting), prompt_tokens: ASSUMED_ITEM.prompt, task_tokens: ASSUMED_ITEM.task },
    bySkill: new Map(
      planned.map((each) => [each.skill.id, { estimate: each.estimate, write: (model) => write(each, model) }]),
    ),
  };
}

function describe(draft: Draft, session: Session): Draft {
  session.notice(`Wrote ${draft.path}. It counts towards no tier until \`skillgauge draft --approve\` accepts it.`);
  for (const line of reviewNotes(draft)) session.notice(line);
  for (const fault of draft.diagnostics) session.emit({ type: "warning", message: describeDiagnostic(fault) });
  return draft;
}

/** Under a real agent, that agent writes, so that one sign-in is enough. */
function writerOf(library: Library, options: ProfileFlags): ModelChoice {
  const { runner = BUILTIN_RUNNER, model, baseUrl, price } = options;
  if (runner === BUILTIN_RUNNER) return chooseModel(options, library.config.profile);
  return { spec: agentSpecOf(runner, model), baseUrl, price };
}
