import { isObject, type JsonObject, jsonObjectsIn } from "../../core/json.ts";
import type { Model, ModelReply } from "../../core/model.ts";
import { type Outcome, succeed } from "../../core/outcome.ts";
import type { AgentSkill } from "../../core/skill.ts";
import { excerpt } from "../../core/text.ts";
import { quietField } from "../../library/parse/field.ts";
import { BAD_DRAWS } from "../../models/whole-reply.ts";
import { soundChecks } from "./checks.ts";
import { type Dropped, type Proposal, REVIEW } from "./wording.ts";

export type ReviewedPart = "should_not_trigger" | "tasks";

interface Reviewer {
  skill: AgentSkill;
  model: Model;
  run: number;
  drop(item: Dropped): void;
}

interface Review {
  /** The request, but for the numbered items. */
  context(skill: AgentSkill): string[];
  show(proposal: Proposal): object;
  isVerdict(entry: JsonObject): boolean;
  /** `null` turns the item down. */
  apply(proposal: Proposal, entry: JsonObject, drop: Reviewer["drop"]): Promise<Proposal | null>;
}

export const BODY_SHOWN = 8000;

const textOf = (value: unknown): string => (typeof value === "string" ? value.trim() : "");
const listOf = (value: unknown): unknown[] => [value ?? []].flat();
const flagOf = (value: unknown): boolean | undefined => quietField(value).flag();

const REVIEWS: Record<ReviewedPart, Review> = {
  // The body decides. Keeping only what the description does not attract would hide the false triggers that bench counts.
  should_not_trigger: {
    context: ({ name, listing, body }) => [
      `Skill: ${name}\nDescription: ${excerpt(listing, 1600)}\nInstructions: ${excerpt(body, BODY_SHOWN)}`,
    ],
    show: ({ prompt }) => ({ message: prompt }),
    isVerdict: (entry) => flagOf(entry.needs_skill) !== undefined,
    async apply(proposal, entry, drop) {
      if (!flagOf(entry.needs_skill)) return proposal;
      drop({ kind: "near miss", text: proposal.prompt, reason: `It needs the skill. ${textOf(entry.reason)}`.trim() });
      return null;
    },
  },
  // The reviewer is told nothing of the skill, so it stands where the baseline does.
  tasks: {
    context: () => [],
    show: ({ prompt, criteria }) => ({ prompt, criteria: Object.fromEntries(criteria.map((it, at) => [at + 1, it])) }),
    isVerdict: (entry) => Array.isArray(entry.unfair) || Array.isArray(entry.checks),
    async apply({ prompt, criteria: offered }, entry, drop) {
      const named = listOf(entry.unfair).map(String);
      const unfair = offered.filter((text, at) => named.includes(String(at + 1)) || named.includes(text));
      for (const text of unfair) drop({ kind: "criterion", text, reason: "A good answer could miss it unaided." });
      if (unfair.length > 0 && unfair.length === offered.length) {
        drop({ kind: "task", text: prompt, reason: "None of its criteria is left." });
        return null;
      }
      const samples = { good: textOf(entry.good_answer), poor: textOf(entry.poor_answer) };
      const checks = await soundChecks(listOf(entry.checks), samples, drop);
      return { prompt, criteria: offered.filter((text) => !unfair.includes(text)), checks };
    },
  },
};

/** Has the model review a batch in one call. An item on which it gives no verdict is kept, and is not `reviewed`. */
export async function modelReview(
  { skill, model, run, drop }: Reviewer,
  part: ReviewedPart,
  proposals: Proposal[],
): Promise<Outcome<Proposal[]>> {
  if (proposals.length === 0) return succeed([]);
  const review = REVIEWS[part];
  const items = proposals.map((proposal, at) => JSON.stringify({ id: at + 1, ...review.show(proposal) }));
  const text = [...review.context(skill), items.join("\n"), ...REVIEW[part].ask].join("\n\n");
  const read = (reply: ModelReply): (JsonObject | undefined)[] => {
    const entries = entriesIn(reply.text).filter(review.isVerdict);
    return proposals.map((_, at) => entries.findLast(({ id }) => Number(id) === at + 1));
  };
  const reply = await model.generate(
    { system: REVIEW.system, messages: [{ role: "user", text }] },
    { run, usable: (it) => read(it).some((entry) => entry !== undefined) },
  );
  if (!reply.ok && !BAD_DRAWS.has(reply.failure.code)) return reply;
  const entries = reply.ok ? read(reply.value) : [];
  const kept: Proposal[] = [];
  for (const [at, proposal] of proposals.entries()) {
    const entry = entries[at];
    const result = entry ? await review.apply(proposal, entry, drop) : proposal;
    if (result) kept.push({ ...result, reviewed: entry !== undefined });
  }
  return succeed(kept);
}

/** A bare list, or a reply that was cut short, gives its entries as objects of their own. */
function entriesIn(text: string): JsonObject[] {
  return jsonObjectsIn(text).flatMap((it) => (Array.isArray(it.reviews) ? it.reviews.filter(isObject) : [it]));
}
