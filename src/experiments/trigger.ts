import type { PromptEvidence, TriggerFigures } from "../core/measurement.ts";
import { CONTROL_FAILED, type Failure, fail, failuresIn, type Outcome, succeed } from "../core/outcome.ts";
import type { TriggerPrompt } from "../core/skill.ts";
import type { ListedSkill, TriggerResult } from "../core/trial.ts";
import { type Experiment, type Repeats, singleRun, untilSettled } from "../engine/experiment.ts";
import { DECOYS, listingFor } from "../library/listing.ts";
import { triggerFigures } from "../score/figures.ts";
import { promptFired } from "../score/votes.ts";
import { onPrompt } from "./failures.ts";

type Prompt = Pick<TriggerPrompt, "prompt" | "shouldTrigger">;
type Run = Outcome<TriggerResult>;

export interface TriggerDesign extends Repeats {
  prompts: Prompt[];
  target: ListedSkill;
  rivals: ListedSkill[];
  /** Added to each run's number, to draw the same trials again. */
  runOffset?: number;
}

export interface TriggerEstimate {
  prompts: PromptEvidence[];
  figures: Outcome<TriggerFigures>;
  served?: string;
  failures: Failure[];
  warnings: string[];
}

export type TriggerExperiment = Experiment<Prompt, Run, TriggerEstimate>;

/** Does the model activate `target`, listed among `rivals`, for the prompts that should and for no others? */
export function triggerExperiment(design: TriggerDesign): TriggerExperiment {
  const { prompts, target, rivals, runs, runOffset = 0 } = design;
  const listing = listingFor(target, rivals);
  return {
    items: prompts,
    steps: ["trigger"],
    next: untilSettled<Run>(design, 1, (seen) => promptFired(seen.map(evidenceOf), runs) !== undefined),
    run: ({ prompt }, number, { perform }) =>
      perform({ kind: "trigger", run: number + runOffset, prompt, target: target.name, listing }),
    estimate(results) {
      const evidence = results.map(({ item, runs: seen }) => ({
        prompt: item.prompt,
        should_trigger: item.shouldTrigger,
        runs: seen.map(evidenceOf),
      }));
      const all = results.flatMap((result) => result.runs);
      return {
        prompts: evidence,
        figures: triggerFigures(evidence, runs),
        served: all.flatMap((run) => (run.ok && run.value.served) || [])[0],
        failures: results.flatMap(({ item, runs: seen }) => onPrompt(item.prompt, failuresIn(seen))),
        warnings: all.flatMap((run) => (run.ok && run.value.warnings) || []),
      };
    },
  };
}

function evidenceOf(run: Run | undefined): PromptEvidence["runs"][number] {
  return run?.ok ? { fired: run.value.fired, rivals: run.value.rivals } : null;
}

const CONTROL_TARGET = "bicycle-repair";

/** A model that cannot activate a skill on request would give every skill an F1 of 0. */
export function triggerControl(model: string): Experiment<null, Outcome<null>, Outcome<null>> {
  return singleRun(async ({ perform }) => {
    const prompt = `Use the ${CONTROL_TARGET} skill.`;
    const outcome = await perform({
      kind: "trigger",
      run: 1,
      prompt,
      target: CONTROL_TARGET,
      listing: DECOYS,
      control: true,
    });
    if (!outcome.ok) return outcome;
    if (outcome.value.fired) return succeed(null);
    return fail(
      CONTROL_FAILED,
      `${model} did not activate a skill that was asked for by name, so a miss would say nothing about yours. Name a --model that can call tools.`,
    );
  });
}
