import type { Model } from "../../core/model.ts";
import type { AgentSkill } from "../../core/skill.ts";
import { estimateTokens } from "../../core/text.ts";
import type { Estimate } from "../../experiments/bench/schedule.ts";
import { costOf, type Price } from "../../models/prices.ts";
import { requestTokens } from "../../models/prompt-size.ts";
import { BODY_SHOWN } from "./model-review.ts";
import { type Counts, callsFor, isReviewed, itemsOf, promptStyleOf } from "./rounds.ts";
import { PARTS, type Part, type Proposal } from "./wording.ts";

/** The tokens assumed for what is not written yet. */
export const ASSUMED_ITEM = { prompt: 25, task: 200 };
const ASSUMED_REVIEW = { wording: 300, should_not_trigger: 40, tasks: 300 };
const CRITERIA = 3;
const CRITERION_TOKENS = 20;

/** What a draft takes if every item passes review, and if none does. */
export function estimateDraft(
  {
    skill,
    neighbours,
    wanted,
    review,
  }: { skill: AgentSkill; neighbours: AgentSkill[]; wanted: Counts; review?: boolean },
  writer: Pick<Model, "server">,
  price: Price | null,
): Estimate {
  const style = promptStyleOf(writer);
  let [input, output] = [0, 0];
  for (const part of PARTS) {
    const items = standIns(part, wanted[part]).map(({ prompt }) => prompt);
    for (let at = 0; at < items.length; at += style.batchSize[part]) {
      const count = Math.min(style.batchSize[part], items.length - at);
      const batch = { skill, neighbours, part, count, index: 0, written: items.slice(0, at) };
      const written = count * ASSUMED_ITEM[part === "tasks" ? "task" : "prompt"];
      input += requestTokens(style.request({ ...batch, objections: [], examples: [] }));
      output += written;
      if (!review || !isReviewed(part)) continue;
      input +=
        written + ASSUMED_REVIEW.wording + (part === "tasks" ? 0 : estimateTokens(skill.body.slice(0, BODY_SHOWN)));
      output += count * ASSUMED_REVIEW[part];
    }
  }
  const calls = callsFor(wanted, writer, review);
  const withRedos = (least: number): Estimate["calls"] => ({ least, most: (least * calls.most) / calls.least });
  const cost = costOf(price, { input, output, cached: 0 }) ?? 0;
  return { calls, cost: withRedos(cost), input: withRedos(input), output: withRedos(output) };
}

/** The skill with a suite of the size that its draft will have, to plan with. No stand-in item is ever sent. */
export function withStandIns(skill: AgentSkill, wanted: Counts): AgentSkill {
  const suite = skill.suite ?? { prompts: [], tasks: [], draftedBy: null, files: [] };
  const lists = [suite, ...PARTS.map((part) => itemsOf(part, standIns(part, wanted[part]), { file: "", line: 1 }))];
  const [prompts, tasks] = [lists.flatMap((list) => list.prompts), lists.flatMap((list) => list.tasks)];
  return { ...skill, suite: { ...suite, prompts, tasks } };
}

function standIns(part: Part, count: number): Proposal[] {
  const text = (at: number, tokens: number): string => `Unwritten ${part} ${at} `.padEnd(4 * tokens, "word ");
  return Array.from({ length: count }, (_, at) =>
    part === "tasks"
      ? {
          prompt: text(at, ASSUMED_ITEM.task - CRITERIA * CRITERION_TOKENS),
          criteria: Array.from({ length: CRITERIA }, (_item, nth) => text(nth, CRITERION_TOKENS)),
          // Under `--judge none`, only a task with a check is run.
          checks: [{ type: "min_length", value: 1 }],
        }
      : { prompt: text(at, ASSUMED_ITEM.prompt), criteria: [] },
  );
}
