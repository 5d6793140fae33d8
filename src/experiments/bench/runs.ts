import type { AnswerEvidence, PromptEvidence, RunEvidence, TaskEvidence } from "../../core/measurement.ts";
import type { Task, TriggerPrompt } from "../../core/skill.ts";
import type { Answer, ArmSkill, ListedSkill, Perform } from "../../core/trial.ts";
import { answerForJudge, taskForJudge } from "../../graders/blind.ts";
import { describeCheck, runChecks } from "../../library/suites/checks.ts";
import { type Decider, OBSERVED_RUNS, promptFired, taskOutcome } from "../../score/votes.ts";
import { BUILTIN_TOOLS } from "../../tools/builtins.ts";
import { readableFile } from "../../workspace/document-text.ts";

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
  skill: ArmSkill;
  baseline: ArmSkill | null;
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
  const seen = await repeat(
    firstRuns("task", setup),
    runs,
    once,
    (so) => taskOutcome({ runs: so }, runs, decider) !== undefined,
  );
  return {
    prompt: task.prompt,
    criteria: task.criteria,
    checks: task.checks.map(describeCheck),
    outcome: taskOutcome({ runs: seen }, runs, decider) ?? "tie",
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
  const names = [setup.skill.name, setup.baseline?.name ?? setup.skill.name];
  const [withSkill, baseline] = [await assess(held.value, task, names), await assess(bare.value, task, names)];
  const identical =
    withSkill.shown === baseline.shown && withSkill.evidence.checks.join() === baseline.evidence.checks.join();

  const judge = async (a: Assessed, b: Assessed): Promise<RunEvidence["verdicts"][number]> => {
    const checks = task.checks.map((check, index) => ({
      description: describeCheck(check),
      a: a.evidence.checks[index] === true,
      b: b.evidence.checks[index] === true,
    }));
    const outcome = await perform({
      kind: "judge",
      run,
      task: await taskForJudge(task),
      criteria: task.criteria,
      a: a.shown,
      b: b.shown,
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
  return { with_skill: withSkill.evidence, baseline: baseline.evidence, identical, verdicts };
}

interface Assessed {
  evidence: AnswerEvidence;
  /** What the judge reads. */
  shown: string;
}

async function assess({ text, files, usage }: Answer, task: Task, names: string[]): Promise<Assessed> {
  const readable = await Promise.all(files.map(readableFile));
  // A check on a document reads the same extracted text as the judge.
  const checked = files.map((file, index) => {
    const content = readable[index]?.text;
    return typeof content === "string" ? { ...file, content, encoding: "utf8" as const } : file;
  });
  return {
    evidence: {
      text,
      files: readable.map((file) => ({
        path: file.path,
        size_bytes: file.size,
        text: file.type === null ? file.text : null,
      })),
      checks: await runChecks(task.checks, { text, files: checked }),
      tokens: { input: usage.input, output: usage.output },
    },
    shown: answerForJudge(text, readable, names, task.prompt),
  };
}
