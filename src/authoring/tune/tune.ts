import { resolve } from "node:path";
import { SkillgaugeError } from "../../core/errors.ts";
import type { Reason } from "../../core/measurement.ts";
import { fail } from "../../core/outcome.ts";
import { BUILTIN_RUNNER, NO_JUDGE } from "../../core/profile.ts";
import { DEFAULT_RUNS } from "../../core/protocol.ts";
import { plural } from "../../core/text.ts";
import { Executor } from "../../engine/executor.ts";
import { MODEL } from "../../engine/experiment.ts";
import type { PlannedUse } from "../../engine/plan.ts";
import { type ProfileFlags, type ResolvedProfile, resolveProfile } from "../../engine/profile.ts";
import { type SessionOptions, withSession } from "../../engine/session.ts";
import { chooseModel, type ModelChoice, prefixOf } from "../../engine/sources.ts";
import { type Library, loadLibrary, onlySkill } from "../../library/library.ts";
import { unmeasurable } from "../../score/metrics.ts";
import { openToolset } from "../../tools/toolset.ts";
import { callsFor } from "../draft/rounds.ts";
import { editedFile, writeDescription } from "./description-file.ts";
import { neighboursOf, ownPrompts } from "./guards.ts";
import { investigate, type Run, sizesOf, WRITER } from "./investigate.ts";
import { fewestOnASide, type Practice, splitPractice } from "./practice.ts";
import type { Findings, TuneReport } from "./report.ts";
import type { Version } from "./scoring.ts";
import { readTrainFile } from "./train-file.ts";

export interface TuneOptions extends SessionOptions, Pick<ProfileFlags, "model" | "baseUrl" | "price" | "runner"> {
  writer?: string;
  writerBaseUrl?: string;
  writerPrice?: ProfileFlags["price"];
  train?: string;
  /** How many practice prompts to draft for each side. */
  prompts?: number;
  rounds?: number;
  /** In each round. */
  candidates?: number;
  runs?: number;
  write?: boolean;
  out?: string;
}

/** Searches for a description that triggers more accurately, and tests the winner on the skill's suite. */
export async function tune(target: string, options: TuneOptions): Promise<TuneReport> {
  const { prompts = 20, rounds = 2, candidates = 3, runs = DEFAULT_RUNS } = options;
  const library = await loadLibrary(target, { out: options.out });
  const original = { library, skill: onlySkill(library, target) };
  const { skill } = original;
  const obstacle = unmeasurable("trigger", skill);
  if (obstacle)
    throw new SkillgaugeError(obstacle.code, `${skill.id} has no trigger test to tune for.`, obstacle.message);
  // Whether the file can be edited is found out before anything is spent.
  if (options.write) editedFile(original, "A description to try.");
  const supplied = options.train === undefined ? null : suppliedPractice(options.train, original, options);
  const out = resolve(options.out ?? library.root);
  const toolset = await openToolset({ root: library.root, out, files: library.config.tools, writeLock: false });
  const job = ["tune", skill.id, options.model, options.writer];
  const isFinished = ({ status }: TuneReport): boolean => status === "complete";
  return withSession({ out, job, isFinished }, options, async (session) => {
    const resolved = await resolveProfile(session, library, toolset, { ...options, judge: NO_JUDGE });
    const { profile, model, runner } = resolved;
    const writer = await session.resolve(chooseWriter(choiceOf(resolved, library, options), options));
    const executor = new Executor(session, { models: { [MODEL]: model, [WRITER]: writer }, runner });
    return runTuning({ prompts, rounds, candidates, runs, original, session, supplied, profile, executor }, options);
  });
}

/** The profile's model, to be asked directly. Under a real agent, that is the agent. */
function choiceOf({ profile, model }: ResolvedProfile, library: Library, options: TuneOptions): ModelChoice {
  if (profile.runner === BUILTIN_RUNNER) return chooseModel(options, library.config.profile);
  return { spec: model.id, baseUrl: options.baseUrl, chosenByLibrary: model.chosenByLibrary, startsAgent: true };
}

/** Like a judge, a writer inherits the model's address only under the same prefix. */
function chooseWriter(model: ModelChoice, { writer, writerBaseUrl, writerPrice }: TuneOptions): ModelChoice {
  const named: ModelChoice = writer === undefined ? model : { spec: writer };
  const inherited = prefixOf(named.spec) === prefixOf(model.spec) ? model.baseUrl : undefined;
  return { ...named, baseUrl: writerBaseUrl ?? inherited, price: writerPrice, role: "writer", beside: model };
}

function suppliedPractice(path: string, original: Version, { onEvent }: TuneOptions): Practice {
  const warn = (message: string): void => onEvent?.({ type: "warning", message });
  const prompts = readTrainFile(path, original.library, original.skill, warn);
  const practice = splitPractice(prompts, original);
  if (fewestOnASide(practice.training) > 0) return practice;
  const inSuite = practice.dropped.filter(({ reason }) => reason === "in-suite").length;
  throw new SkillgaugeError(
    "too-few-prompts",
    `${path} has too few usable prompts: tuning takes 2 that should trigger and 2 that should not, and does better with 20 of each.`,
    inSuite === 0
      ? "Add more, or leave out --train to have them drafted."
      : `${inSuite} of them are in the skill's suite, which is kept for the final test. Write others, in a file outside the skill's benchmarks/ and evals/ folders.`,
  );
}

function plannedUses({ original, executor, supplied, prompts, rounds, candidates, runs }: Run): PlannedUse[] {
  const written = rounds * candidates;
  const practice = supplied ? supplied.training.length + supplied.validation.length : 2 * prompts;
  const guarded = neighboursOf(original).flatMap(ownPrompts).length;
  const trials = (1 + written) * (practice + guarded) + 2 * (original.skill.suite?.prompts.length ?? 0);
  const drafting = callsFor(
    { should_trigger: prompts, should_not_trigger: prompts, tasks: 0 },
    executor.context.model(MODEL),
  ).most;
  return [
    { role: MODEL, calls: 1 + runs * trials + (supplied ? 0 : drafting), certain: true },
    { role: WRITER, calls: written, certain: true },
  ];
}

async function runTuning(run: Run, options: TuneOptions): Promise<TuneReport> {
  const { original, session, profile, executor, supplied, runs } = run;
  const { id, file, description, suite } = original.skill;
  const blank = (): Findings => ({
    prompts: { file: options.train ?? null, test: suite?.prompts.length ?? 0, ...sizesOf(supplied) },
    original: { description, training: null, validation: null },
    candidates: [],
    winner: null,
    test: null,
    unmeasured: {},
  });
  const findings = blank();
  const uses = plannedUses(run);
  const most = uses.reduce((sum, { calls }) => sum + calls, 0);
  if (!options.dryRun) {
    session.notice(`Tuning ${id} on ${profile.model}: up to about ${plural(most, "call")}.`);
    await executor.prepare(uses);
  }
  const ending = options.dryRun
    ? fail("dry-run", "This was a dry run.")
    : await executor.consistently(() => investigate(run, Object.assign(findings, blank())));
  const cause = ending.ok ? null : { code: ending.failure.code, message: ending.failure.message };
  if (cause) findings.unmeasured = { ...(findings.winner === null && { winner: cause }), test: cause };
  const unfinished = options.dryRun ? "planned" : options.signal?.aborted ? "interrupted" : "incomplete";
  const toWrite = options.write ? findings.winner : null;
  const refusal = toWrite === null ? null : await save(original, toWrite, findings);
  return {
    schema_version: 1,
    status: cause ? unfinished : "complete",
    skill: id,
    file,
    runner: profile.runner,
    model: profile.model,
    writer: executor.context.model(WRITER).id,
    runs,
    ...findings,
    written: toWrite !== null && refusal === null,
    not_written: refusal,
    errors: cause && !options.dryRun ? [cause] : [],
    plan: { most_calls: most },
    ...session.spending,
    unmeasured: { ...findings.unmeasured, ...session.spending.unmeasured },
  };
}

/** A refusal goes in the report, so that the description that was paid for is still shown. */
async function save(original: Version, winner: string, { test }: Findings): Promise<Reason | null> {
  if (!test) return { code: "untested", message: "The winner was not written, because its test did not finish." };
  if (test.change < 0)
    return { code: "worse-on-suite", message: "The winner was not written, because its F1 on the suite is lower." };
  try {
    await writeDescription(original, winner);
    return null;
  } catch (error) {
    if (!(error instanceof SkillgaugeError)) throw error;
    const { code, message, hint } = error;
    return { code, message: code === "cannot-write" ? message : `${message} ${hint}` };
  }
}
