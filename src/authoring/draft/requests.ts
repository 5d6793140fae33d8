import type { JsonObject } from "../../core/json.ts";
import type { Message, ModelRequest } from "../../core/model.ts";
import type { AgentSkill } from "../../core/skill.ts";
import { excerpt } from "../../core/text.ts";
import { proseOf } from "../../library/lint/review/text.ts";
import {
  ASKERS,
  ASKS,
  EXAMPLES,
  EXAMPLES_TITLE,
  type Part,
  type Proposal,
  REPLY_FORMATS,
  SHORT_ASKS,
  SYSTEM,
} from "./wording.ts";

interface Batch {
  skill: AgentSkill;
  /** Nearest first. */
  neighbours: AgentSkill[];
  part: Part;
  count: number;
  /** Which batch of this part it is, from 0. */
  index: number;
  /** Written so far, and not to be repeated. */
  written: string[];
  /** Why items of the batch before were turned down. */
  objections: string[];
  /** Tasks that the new ones should resemble. */
  examples: Proposal[];
}

/** How a kind of model is best asked. */
export interface PromptStyle {
  batchSize: Record<Part, number>;
  request(batch: Batch): ModelRequest;
}

const MAX_HEADINGS = 20;
const WRITTEN_SHOWN = 40;
const EXAMPLES_SHOWN = 5;
const NEIGHBOURS_IN_TURN = 4;
/** Ends a small model's loop early. Servers never see the schema, so their tasks may be longer. */
const MAX_STRING = 700;

export const BY_INSTRUCTION: PromptStyle = {
  batchSize: { should_trigger: 10, should_not_trigger: 10, tasks: 5 },
  request({ skill, neighbours, part, count, index, written, objections, examples }) {
    const summaries = neighbours.map(({ name, listing }) => `${name}: ${excerpt(listing, 300)}`);
    const earlier = written.slice(-WRITTEN_SHOWN).map((prompt) => excerpt(prompt, 120));
    const sections = [
      `Skill: ${skill.name}\nDescription: ${excerpt(skill.listing, 1600)}`,
      ...bullets("Its sections:", headingsOf(skill.body)),
      ...bullets("Neighbouring skills:", part === "should_not_trigger" ? summaries : []),
      ...bullets(EXAMPLES_TITLE, part === "tasks" ? examplesInTurn(examples, index) : []),
      ...bullets("Already written, so write about something else:", earlier),
      ...bullets("Some of the last batch failed review:", objections),
      `Write ${count} ${ASKS[part]}`,
      `Reply with one JSON object: ${REPLY_FORMATS[part]}`,
    ];
    const text = sections.join("\n\n");
    return { system: SYSTEM, messages: [{ role: "user", text }], replySchema: replySchema(part, count, ["prompt"]) };
  },
};

/** For a model of a few hundred million parameters, whose replies end near 400 tokens. */
export const BY_EXAMPLE: PromptStyle = {
  batchSize: { should_trigger: 3, should_not_trigger: 3, tasks: 1 },
  request({ skill, neighbours, part, count, index }) {
    // Such a model overlooks a "not", so its near misses are asked for as a neighbour's own prompts.
    const turn = index % Math.min(neighbours.length, NEIGHBOURS_IN_TURN);
    const neighbour = part === "should_not_trigger" ? neighbours[turn] : undefined;
    const asked = neighbour ? "should_trigger" : part;
    const key = part === "tasks" ? part : "messages";
    const ask = (description: string, asker: string | undefined): Message => ({
      role: "user",
      text: `Service: ${description}\nUser: ${asker}\n${SHORT_ASKS[asked]}`,
    });
    const shown = EXAMPLES.flatMap((example): Message[] => [
      ask(example.description, example.asker),
      { role: "assistant", text: JSON.stringify({ [key]: example[asked] }), toolCalls: [] },
    ]);
    const last = ask(excerpt((neighbour ?? skill).listing, 400), ASKERS[index % ASKERS.length]);
    return { system: SYSTEM, messages: [...shown, last], replySchema: replySchema(key, count, ["prompt", "details"]) };
  },
};

/** A titled list as a section of a request, or no section if it is empty. */
export function bullets(title: string, items: string[]): string[] {
  return items.length > 0 ? [[title, ...items].join("\n- ")] : [];
}

/** Without their criteria, which may hold the skill's wording, and without saying which arm did better. */
function examplesInTurn(examples: Proposal[], batch: number): string[] {
  const start = (batch * EXAMPLES_SHOWN) % examples.length;
  const rotated = [...examples.slice(start), ...examples.slice(0, start)];
  return rotated.slice(0, EXAMPLES_SHOWN).map(({ prompt }) => excerpt(prompt, 1000));
}

/** The drafter sees what the body covers but not what it says, so criteria cannot be copied from it. */
function headingsOf(body: string): string[] {
  const headings = proseOf(body).flatMap((part) => part.match(/(?<=^#{1,3} ).+/gm) ?? []);
  return headings.slice(0, MAX_HEADINGS).map((heading) => excerpt(heading, 60));
}

function replySchema(key: string, count: number, taskTexts: string[]): JsonObject {
  const text = { type: "string", maxLength: MAX_STRING };
  const object = (properties: JsonObject): JsonObject => ({
    type: "object",
    properties,
    required: Object.keys(properties),
    additionalProperties: false,
  });
  const criteria = { type: "array", items: text, minItems: 2, maxItems: 4 };
  const task = object({ ...Object.fromEntries(taskTexts.map((name) => [name, text])), criteria });
  return object({ [key]: { type: "array", items: key === "tasks" ? task : text, minItems: count, maxItems: count } });
}
