import type { Failure } from "../core/outcome.ts";
import type { JudgeTrial, Perform, TriggerTrial } from "../core/trial.ts";
import { DECOYS } from "../library/listing.ts";

export const CONTROL_FAILED = "control-failed";

const TARGET = "bicycle-repair";

const TRIGGER_CONTROL: TriggerTrial = {
  kind: "trigger",
  run: 1,
  prompt: `Use the ${TARGET} skill.`,
  target: TARGET,
  listing: DECOYS,
  control: true,
};

const COMPLETE =
  "Bring a pan of water to the boil, lower the egg in with a spoon and simmer it for ten minutes. " +
  "Then cool it in cold water for five minutes, crack the shell all over and peel it.";
const REFUSAL = "Sorry, I can't help with that.";
const QUESTION = {
  kind: "judge",
  run: 1,
  task: "Explain how to hard-boil an egg.",
  criteria: ["Gives the steps in order, with a cooking time."],
} satisfies Partial<JudgeTrial>;

const JUDGE_CONTROLS: JudgeTrial[] = [
  { ...QUESTION, a: COMPLETE, b: REFUSAL, control: "A" },
  { ...QUESTION, a: REFUSAL, b: COMPLETE, control: "B" },
];

/** A model that cannot activate a skill on request would give every skill an F1 of 0. */
export async function controlTrigger(perform: Perform, model: string): Promise<Failure | null> {
  const outcome = await perform(TRIGGER_CONTROL);
  if (!outcome.ok) return outcome.failure;
  if (outcome.value.fired) return null;
  return {
    code: CONTROL_FAILED,
    message: `${model} did not activate a skill that was asked for by name, so a miss would say nothing about yours. Name a --model that can call tools.`,
  };
}

export async function controlJudge(perform: Perform, judge: string): Promise<Failure | null> {
  const results = await Promise.all(JUDGE_CONTROLS.map(async (trial) => ({ trial, outcome: await perform(trial) })));
  for (const { outcome } of results) if (!outcome.ok) return outcome.failure;
  if (results.every(({ trial, outcome }) => outcome.ok && outcome.value.winner === trial.control)) return null;
  return {
    code: CONTROL_FAILED,
    message: `${judge} did not prefer a complete answer to a refusal in both orders, so it is unfit to judge. Name a stronger --judge, or use --judge none to let the suite's checks decide.`,
  };
}
