import type { Model } from "../../core/model.ts";
import { type Failed, type Outcome, succeed } from "../../core/outcome.ts";
import type { AgentSkill, Source, Suite } from "../../core/skill.ts";
import { type FaultCode, findFaults } from "../../library/lint/review/faults.ts";
import { SUITE_RULES } from "../../library/lint/review/rules.ts";
import { passagesOf, phraseOf, tokensOf } from "../../library/lint/review/text.ts";
import { BAD_DRAWS } from "../../models/whole-reply.ts";
import { modelReview, type ReviewedPart } from "./model-review.ts";
import { proposalsIn } from "./replies.ts";
import { BY_EXAMPLE, BY_INSTRUCTION, type PromptStyle } from "./requests.ts";
import { type Dropped, EXAMPLES, PARTS, type Part, type Proposal, REVIEW } from "./wording.ts";

export type Counts = Record<Part, number>;
export type Drafted = Record<Part, Proposal[]>;
export type Items = Pick<Suite, "prompts" | "tasks">;

export interface Drafter {
  skill: AgentSkill;
  neighbours: AgentSkill[];
  model: Model;
  /** What the suite keeps. New items must differ from these, and the model is shown none but `examples`. */
  existing: Items;
  examples?: Proposal[];
  /** Have the model review each batch of near misses and of tasks. */
  review?: boolean;
  onDrop?: (item: Dropped) => void;
  /** The first call's run number. Another number gives other replies to the same requests. */
  firstRun: number;
  onProgress?: (done: number) => void;
}

/** The first try and two redos. */
const ROUNDS = 3;

/** These make an item weak rather than wrong, so it is kept if the redos bring nothing better. */
const TOLERATED = new Set<FaultCode>([
  "suite-near-duplicate",
  "suite-names-skill",
  "suite-far-negatives",
  "suite-one-line-task",
  "suite-no-criteria",
]);

const UNWRITTEN: Source = { file: "", line: 1 };

const NEEDS_MATERIAL =
  /\[(?:paste|insert)\b[^\]]{0,80}\]|\bsee attached\b|\b(?:I(?:'ve| have)? attached|the attached (?:file|doc|image|spreadsheet|pdf|csv))/i;

export function isSmall({ server }: Pick<Model, "server">): boolean {
  return server === "embedded";
}

export function promptStyleOf(model: Pick<Model, "server">): PromptStyle {
  return isSmall(model) ? BY_EXAMPLE : BY_INSTRUCTION;
}

export function isReviewed(part: Part): part is ReviewedPart {
  return part !== "should_trigger";
}

function batches(part: Part, count: number, model: Pick<Model, "server">): number {
  return Math.ceil(count / promptStyleOf(model).batchSize[part]);
}

export function totalOf(counts: Counts): number {
  return PARTS.reduce((sum, part) => sum + counts[part], 0);
}

export function countsOf({ should_trigger, should_not_trigger, tasks }: Drafted): Counts {
  return { should_trigger: should_trigger.length, should_not_trigger: should_not_trigger.length, tasks: tasks.length };
}

/** The calls that a draft makes if every item passes review, and if none does. */
export function callsFor(
  counts: Counts,
  model: Pick<Model, "server">,
  review = false,
): { least: number; most: number } {
  const least = PARTS.reduce(
    (sum, part) => sum + batches(part, counts[part], model) * (review && isReviewed(part) ? 2 : 1),
    0,
  );
  return { least, most: least * ROUNDS };
}

/** Drafts up to `counts` of each part. It fails only when a call does. */
export async function draftParts(drafter: Drafter, counts: Counts): Promise<Outcome<Drafted>> {
  const drafted: Drafted = { should_trigger: [], should_not_trigger: [], tasks: [] };
  let { existing } = drafter;
  let before = 0;
  for (const part of PARTS) {
    const onProgress = (done: number): void => drafter.onProgress?.(before + done);
    const outcome = await draftPart({ ...drafter, existing, onProgress }, part, counts[part]);
    if (!outcome.ok) return outcome;
    drafted[part] = outcome.value;
    existing = joined(existing, itemsOf(part, outcome.value, UNWRITTEN));
    before += counts[part];
  }
  return succeed(drafted);
}

async function draftPart(drafter: Drafter, part: Part, count: number): Promise<Outcome<Proposal[]>> {
  const { skill, neighbours, model, firstRun, examples = [], onDrop = () => {} } = drafter;
  const style = promptStyleOf(model);
  const seen = new Set(echoesOf(drafter).map(phraseOf));
  const weak: Proposal[] = [];
  let passed: Proposal[] = [];
  let objections = new Set<string>();
  let fruitless = 0;
  let lastFailure: Failed | undefined;
  const limit = batches(part, count, model) * ROUNDS;
  for (let index = 0; index < limit && passed.length < count && fruitless < ROUNDS; index++) {
    const request = style.request({
      skill,
      neighbours,
      part,
      index,
      count: Math.min(style.batchSize[part], count - passed.length),
      written: [...weak, ...passed].map(({ prompt }) => prompt),
      objections: [...objections],
      examples,
    });
    const reply = await model.generate(request, {
      run: firstRun + index,
      usable: (answer) => proposalsIn(answer, part).length > 0,
    });
    if (!reply.ok && !BAD_DRAWS.has(reply.failure.code)) return reply;
    lastFailure = reply.ok ? undefined : reply;
    const held = passed.length + weak.length;
    const offered = (reply.ok ? proposalsIn(reply.value, part) : []).filter(({ prompt }) => !isLoop(prompt));
    let fresh = offered.filter(({ prompt }) => !seen.has(phraseOf(prompt)) && seen.add(phraseOf(prompt)));
    objections = new Set(fresh.length < offered.length ? [objectionTo("suite-duplicate")] : []);
    if (drafter.review && isReviewed(part)) {
      const kept = await modelReview({ skill, model, run: firstRun + index, drop: onDrop }, part, fresh);
      if (!kept.ok) return kept;
      if (kept.value.length < fresh.length) objections.add(REVIEW[part].objection);
      fresh = kept.value;
    }
    while (fresh.length > 0 && passed.length < count) {
      const verdicts = review(drafter, part, [...passed, ...fresh.splice(0, count - passed.length)]);
      passed = verdicts.passed;
      weak.push(...verdicts.weak);
      for (const objection of verdicts.objections) objections.add(objection);
    }
    fruitless = passed.length + weak.length > held ? 0 : fruitless + 1;
    drafter.onProgress?.(passed.length);
  }
  if (lastFailure && passed.length + weak.length === 0) return lastFailure;
  return succeed([...passed, ...weak].slice(0, count));
}

/** What a model may hand back from the request itself. */
function echoesOf({ skill, neighbours }: Drafter): string[] {
  return [
    ...[skill, ...neighbours].flatMap(({ name, listing }) => [name, listing]),
    ...EXAMPLES.flatMap((example) => [
      ...example.should_trigger,
      ...example.should_not_trigger,
      ...example.tasks.map(({ prompt, details }) => `${prompt} ${details}`),
    ]),
  ];
}

/** A small model may say one sentence over and over. */
function isLoop(text: string): boolean {
  const { length } = tokensOf(text);
  return length > 40 && passagesOf(text).size < length / 2;
}

function objectionTo(code: FaultCode): string {
  return `${SUITE_RULES[code].summary} ${SUITE_RULES[code].fix}`;
}

/** Reviews a part's proposals together, because some rules judge a whole side. */
function review(
  { skill, neighbours, existing }: Drafter,
  part: Part,
  proposals: Proposal[],
): { passed: Proposal[]; weak: Proposal[]; objections: string[] } {
  const whole = proposals.filter(({ prompt }) => part !== "tasks" || !NEEDS_MATERIAL.test(prompt));
  const added = itemsOf(part, whole, UNWRITTEN);
  const faults = findFaults(skill, joined(existing, added), () => neighbours);
  const codes = [...added.prompts, ...added.tasks].map((item) =>
    faults.filter((fault) => fault.item === item).map(({ code }) => code),
  );
  const objections = codes.flat().map(objectionTo);
  if (whole.length < proposals.length) objections.push("A task needs material that its prompt does not hold.");
  return {
    passed: whole.filter((_, at) => codes[at]?.length === 0),
    weak: whole.filter((_, at) => codes[at]?.length && codes[at].every((code) => TOLERATED.has(code))),
    objections,
  };
}

export function itemsOf(part: Part, proposals: Proposal[], source: Source): Items {
  if (part === "tasks") {
    const tasks = proposals.map(({ prompt, criteria, checks = [] }) => ({
      prompt,
      criteria,
      checks,
      files: [],
      tools: null,
      source,
    }));
    return { prompts: [], tasks };
  }
  const shouldTrigger = part === "should_trigger";
  return { prompts: proposals.map(({ prompt }) => ({ prompt, shouldTrigger, source })), tasks: [] };
}

function joined(a: Items, b: Items): Items {
  return { prompts: [...a.prompts, ...b.prompts], tasks: [...a.tasks, ...b.tasks] };
}
