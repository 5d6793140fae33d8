import { resolve } from "node:path";
import { selectedSkills } from "../../catalog/listed.ts";
import { SkillgaugeError } from "../../core/errors.ts";
import type { Spending } from "../../core/model.ts";
import { fail, type Outcome } from "../../core/outcome.ts";
import { compareText, formatCount, plural } from "../../core/text.ts";
import { Executor } from "../../engine/executor.ts";
import { MODEL } from "../../engine/experiment.ts";
import { withSession } from "../../engine/session.ts";
import { chooseModel } from "../../engine/sources.ts";
import { eachWithinCaps } from "../../experiments/bench/schedule.ts";
import type { Library } from "../../library/library.ts";
import { sum } from "../../stats/moments.ts";
import { attempt, findLacking, type PlannedDraft, planDrafts, type Skipped, unloadable } from "./batch.ts";
import { type Draft, draftSuite } from "./draft.ts";
import { totalOf } from "./rounds.ts";
import { type DraftedSkill, type DraftRunOptions, draftedSkill } from "./run.ts";

export interface DraftBatch extends Spending {
  schema_version: 1;
  status: "complete" | "incomplete" | "interrupted";
  skills: DraftedSkill[];
  /** The ids of those whose suites lack nothing. */
  unchanged: string[];
  /** The ids of those that a cap left unstarted. */
  not_reached: string[];
  /** Those for which a call failed, or nothing usable came back. */
  failed: Skipped[];
  /** Those that do not load, or whose suites cannot be added to. */
  skipped: Skipped[];
}

type Result = [id: string, Outcome<Draft | null>];

const NOT_REACHED = "not-reached";

/** `skillgauge draft` on several skills: every missing suite, side by side. */
export function draftMany(library: Library, options: DraftRunOptions): Promise<DraftBatch> {
  // A file marked as a draft may also hold its author's items, and nothing tells the two apart.
  if (options.force)
    throw new SkillgaugeError(
      "several-skills",
      `--force would replace the suites of ${plural(library.selected.size, "skill")}, with all that their authors wrote in them.`,
      "Name one skill, or delete the drafts that you do not want and leave --force out.",
    );
  const selected = selectedSkills(library);
  const { lacking, skipped } = findLacking(selected, options);
  const touched = new Set([...lacking.map(({ skill }) => skill.id), ...skipped.map(({ skill }) => skill)]);
  const out = resolve(options.out ?? library.root);
  const job = { command: "draft", skills: [...library.selected], model: options.model };
  const isFinished = ({ status }: DraftBatch): boolean => status === "complete";
  return withSession({ out, job, isFinished }, options, async (session): Promise<DraftBatch> => {
    const source = await session.resolve(chooseModel(options, library.config.profile));
    const planned = await planDrafts(lacking, library, options, { session, source });
    const executor = new Executor(session, { models: { [MODEL]: source } });
    const calls = (end: "least" | "most"): number => sum(planned.map(({ estimate }) => estimate.calls[end]));
    if (planned.length > 0) {
      const size = `about ${plural(calls("least"), "call")}, ${formatCount(calls("most"))} at most`;
      session.notice(`Drafting ${plural(planned.length, "suite")} with ${source.id}: ${size}.`);
      await executor.prepare([{ role: MODEL, calls: calls("most"), certain: true }]);
    }
    const total = sum(planned.map(({ wanted }) => totalOf(wanted)));
    let done = 0;
    const write = async ({ skill, wanted, method }: PlannedDraft): Promise<Result> => {
      const quiet = { ...method, onEvent: undefined };
      const outcome = await attempt(() => draftSuite(skill, library, executor.context.model(MODEL), quiet));
      done += totalOf(wanted);
      session.emit({ type: "progress", done, total });
      return [skill.id, outcome];
    };
    const results = await eachWithinCaps({ executor, session }, planned, write, {
      skip: ({ skill }, { message }): Result => [skill.id, fail(NOT_REACHED, message)],
      failed: ([, { ok }]) => !ok,
    });
    results.sort(([a], [b]) => compareText(a, b));
    const written = results.flatMap(([, outcome]) => (outcome.ok && outcome.value) || []);
    const failures = results.flatMap(([skill, outcome]) =>
      outcome.ok ? [] : { skill, code: outcome.failure.code, message: outcome.failure.message },
    );
    return {
      schema_version: 1,
      status: failures.length === 0 ? "complete" : session.signal.aborted ? "interrupted" : "incomplete",
      skills: written.map((draft) => draftedSkill(draft, source.id)),
      unchanged: selected.map(({ id }) => id).filter((id) => !touched.has(id)),
      not_reached: failures.filter(({ code }) => code === NOT_REACHED).map(({ skill }) => skill),
      failed: failures.filter(({ code }) => code !== NOT_REACHED),
      skipped: [...unloadable(library), ...skipped],
      ...session.spending,
    };
  });
}
