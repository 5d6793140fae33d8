import type { AnswerEvidence, PromptEvidence, RunEvidence, TaskEvidence } from "../core/measurement.ts";
import type { Task, TriggerPrompt } from "../core/skill.ts";
import type { Answer, HeldSkill, ListedSkill, Perform } from "../core/trial.ts";
import { describeCheck, runChecks } from "../library/checks.ts";
import { type Decider, OBSERVED_RUNS, promptFired, taskOutcome } from "../score/votes.ts";
import { BUILTIN_TOOLS } from "../tools/builtins.ts";
import { answerForJudge, taskForJudge } from "./blind.ts";

export interface Repeats {
  runs: number;
  /** Also make the calls that cannot change a figure. */
  allRuns: boolean;
}

export interface TriggerSetup extends Repeats {
  target: string;
  listing: ListedSkill[];
}

export interface UpliftSetup extends Repeats {
  skill: HeldSkill;
  baseline: HeldSkill | null;
  /** The baseline is the same skill, drawn again. */
  sameArms: boolean;
  decider: Decider;
}

/** The runs that start together. Fewer could not settle anything; each later one waits to see if it is needed. */
export function firstRuns(kind: "prompt" | "task", { runs, allRuns }: Repeats): number {
  return allRuns ? runs : Math.min(runs, Math.max(Math.ceil(runs / 2), kind === "task" ? OBSERVED_RUNS : 1));
}

async function repeat<T>(
  first: number,
  runs: number,
  run: (number: number) => Promise<T>,
  settled: (seen: T[]) => boolean,
): Promise<T[]> {
  const seen = await Promise.all(Array.from({ length: first }, (_, index) => run(index + 1)));
  while (seen.length < runs && !settled(seen)) seen.push(await run(seen.length + 1));
  return seen;
}

export async function runPrompt(
  perform: Perform,
  item: Pick<TriggerPrompt, "prompt" | "shouldTrigger">,
  setup: TriggerSetup,
): Promise<PromptEvidence> {
  const { target, listing, runs } = setup;
  const once = async (run: number): Promise<PromptEvidence["runs"][number]> => {
    const outcome = await perform({ kind: "trigger", run, prompt: item.prompt, target, listing });
    return outcome.ok ? { fired: outcome.value.fired, rivals: outcome.value.rivals } : null;
  };
  const seen = await repeat(firstRuns("prompt", setup), runs, once, (so) => promptFired(so, runs) !== undefined);
  return { prompt: item.prompt, should_trigger: item.shouldTrigger, runs: seen };
}

/** A task that errors leave open is recorded as a tie, but its column then has no figures and is not kept. */
export async function runTask(perform: Perform, task: Task, setup: UpliftSetup): Promise<TaskEvidence> {
  const { runs, decider } = setup;
  const once = (run: number): Promise<RunEvidence | null> => compareArms(perform, task, setup, run);
  const seen = await repeat(firstRuns("task", setup), runs, once, (so) => taskOutcome(so, runs, decider) !== undefined);
  return {
    prompt: task.prompt,
    criteria: task.criteria,
    checks: task.checks.map(describeCheck),
    outcome: taskOutcome(seen, runs, decider) ?? "tie",
    runs: seen,
  };
}

async function compareArms(perform: Perform, task: Task, setup: UpliftSetup, run: number): Promise<RunEvidence | null> {
  const trial = {
    kind: "answer" as const,
    prompt: task.prompt,
    files: task.files,
    tools: task.tools ?? [...BUILTIN_TOOLS],
  };
  const [held, bare] = await Promise.all([
    perform({ ...trial, run, skill: setup.skill }),
    perform({ ...trial, run: setup.sameArms ? setup.runs + run : run, skill: setup.baseline }),
  ]);
  if (!held.ok || !bare.ok) return null;
  const [withSkill, baseline] = [await asEvidence(held.value, task), await asEvidence(bare.value, task)];
  const names = [setup.skill.name, setup.baseline?.name ?? setup.skill.name];
  const shown = (answer: AnswerEvidence): string => answerForJudge(answer, names, task.prompt);
  const identical = shown(withSkill) === shown(baseline) && withSkill.checks.join() === baseline.checks.join();

  const judge = async (a: AnswerEvidence, b: AnswerEvidence): Promise<RunEvidence["verdicts"][number]> => {
    const checks = task.checks.map((check, index) => ({
      description: describeCheck(check),
      a: a.checks[index] === true,
      b: b.checks[index] === true,
    }));
    const outcome = await perform({
      kind: "judge",
      run,
      task: taskForJudge(task),
      criteria: task.criteria,
      a: shown(a),
      b: shown(b),
      checks,
    });
    return outcome.ok ? { winner: outcome.value.winner, reasoning: outcome.value.reasoning } : null;
  };
  const verdicts: RunEvidence["verdicts"] = [];
  if (setup.decider === "judge" && setup.allRuns) {
    verdicts.push(...(await Promise.all([judge(withSkill, baseline), judge(baseline, withSkill)])));
  } else if (setup.decider === "judge" && !identical) {
    verdicts.push(await judge(withSkill, baseline));
    if (verdicts[0]?.winner !== "tie") verdicts.push(await judge(baseline, withSkill));
  }
  return { with_skill: withSkill, baseline, identical, verdicts };
}

async function asEvidence(answer: Answer, task: Task): Promise<AnswerEvidence> {
  return {
    text: answer.text,
    files: answer.files.map(({ path, content, encoding }) => ({
      path,
      size_bytes: Buffer.byteLength(content, encoding),
      text: encoding === "utf8" ? content : null,
    })),
    checks: await runChecks(task.checks, answer),
    tokens: { input: answer.usage.input, output: answer.usage.output },
  };
}
