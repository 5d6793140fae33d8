import { type Model, type ModelIdentity, NO_USAGE, serviceAs } from "../core/model.ts";
import { succeed } from "../core/outcome.ts";
import { estimateTokens } from "../core/text.ts";
import { requestTokens } from "../models/prompt-size.ts";
import { openingRequest, turnLimit } from "../runners/agentic-protocol.ts";
import { builtinRunner } from "../runners/builtin.ts";
import { performStep, type Step } from "../runners/runner.ts";
import { type Cache, NOT_STORED, notStored, withCache } from "../store/cache.ts";
import { pose } from "../tools/scoring/posed-task.ts";
import { contextOver, isAgent, NO_RUNNER, playerRole, type Setup, sourceIn, withTrialCache } from "./backend.ts";
import { type AnyExperiment, JUDGE } from "./experiment.ts";
import type { Session } from "./session.ts";

/** Tokens: the fixed wording and tools of a trial, and the length assumed for each kind of reply. */
const OVERHEAD = { trigger: 150, answer: 400 };
export const ASSUMED_REPLY: Record<Step["kind"], number> = { trigger: 100, answer: 600, agentic: 600, call: 120 };

/** Stands for an answer that is yet to be written, so that a grader makes the calls that it would make for it. */
const PLACEHOLDER = "[unwritten answer]";

/** Calls that a command plans to make to the model in a role. They are `certain` unless a result may make them needless. */
export interface PlannedUse {
  role: string;
  calls: number;
  certain: boolean;
}

/** A call that is not in the store, with its estimated tokens. */
export interface PlannedCall extends PlannedUse {
  input: number;
  output: number;
}

/** The calls that experiments still need, found by running them against the store alone. Tool use adds more. */
export async function planExperiments(
  session: Session,
  setup: Setup,
  experiments: AnyExperiment[],
): Promise<PlannedCall[]> {
  const cacheOf = (model: ModelIdentity): Cache => session.readOnlyCache(model);
  const runner = setup.runner ? builtinRunner(setup.runner.toolset.registry) : NO_RUNNER;
  const storedModel = (role: string): Model =>
    withCache(serviceAs(sourceIn(setup, role), notStored), cacheOf(sourceIn(setup, role)));
  const stored = withTrialCache(setup, cacheOf, (step, role) =>
    performStep(step, storedModel(role), storedModel(playerRole(setup, role)), runner),
  );
  const calls: PlannedCall[] = [];
  let certain = true;
  const context = contextOver(setup, async (step, role) => {
    const add = (sure: boolean): number =>
      calls.push({ role, calls: 1, certain: sure, input: inputTokens(step), output: ASSUMED_REPLY[step.kind] });
    if (step.kind === "agentic") {
      // Following a stored conversation would mean running its tools, so only its opening call is looked up.
      const request = setup.runner && openingRequest(pose(step.task, setup.runner.toolset.registry), step.mode);
      const opened = request && (await storedModel(role).generate(request, { run: step.run })).ok;
      for (let turn = opened ? 1 : 0; turn < turnLimit(step.task, step.mode); turn++) add(turn === 0);
      return NOT_STORED;
    }
    const outcome = session.mayHaveReplies ? await stored(step, role) : NOT_STORED;
    if (outcome.ok || outcome.failure.code !== NOT_STORED.failure.code) return outcome;
    const serial = add(certain);
    if (step.kind !== "answer") return outcome;
    if (!isAgent(setup)) for (const _ of step.replies ?? []) add(certain);
    if (step.user) calls.push({ role: JUDGE, calls: 1, certain, input: inputTokens(step), output: ASSUMED_REPLY.call });
    return succeed({ text: PLACEHOLDER + serial, files: [], transcript: [], usage: NO_USAGE });
  });
  for (const experiment of new Set(experiments)) {
    for (const item of experiment.items) {
      const runs: unknown[] = [];
      for (let count = experiment.next(runs); count > 0; count = experiment.next(runs)) {
        certain = !runs.includes(undefined);
        while (count-- > 0) {
          const before = calls.length;
          const run = await experiment.run(item, runs.length + 1, context);
          runs.push(calls.length > before ? undefined : run);
        }
      }
    }
  }
  return calls;
}

function inputTokens(step: Step): number {
  if (step.kind === "call") {
    const answers = JSON.stringify(step.request.messages).split(PLACEHOLDER).length - 1;
    return requestTokens(step.request) + answers * ASSUMED_REPLY.answer;
  }
  if (step.kind === "agentic") return estimateTokens(step.task.task) + OVERHEAD.answer;
  const texts =
    step.kind === "trigger"
      ? step.listing.flatMap(({ name, description }) => [name, description])
      : [step.skill?.body ?? "", ...[...step.files, ...(step.skill?.files ?? [])].map(({ path }) => path)];
  return [step.prompt, ...texts].reduce((sum, text) => sum + estimateTokens(text), OVERHEAD[step.kind]);
}
