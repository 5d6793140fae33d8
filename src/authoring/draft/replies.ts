import { isObject, type JsonObject, jsonObjectsIn } from "../../core/json.ts";
import type { ModelReply } from "../../core/model.ts";
import { toLf } from "../../core/text.ts";
import { jsonc } from "../../library/lazy.ts";
import type { Part, Proposal } from "./wording.ts";

const LIST_KEYS: Record<Part, string[]> = {
  should_trigger: ["shouldtrigger", "shouldtriggerprompts", "positives"],
  should_not_trigger: ["shouldnottrigger", "shouldnottriggerprompts", "negatives", "nearmisses"],
  tasks: ["tasks", "evals"],
};
const ANY_PART_KEYS = ["prompts", "messages", "requests", "queries", "items"];
const PROMPT_KEYS = ["prompt", "query", "task", "message", "request", "input", "text"];
const CRITERIA_KEYS = ["criteria", "assertions", "expectations", "rubric", "expectedoutput"];

const BULLET = /^ {0,3}(?:[-*•]|\d{1,2}[.)]) +/;
/** The forgiving parser recurses, so it is not given a reply that could overflow the stack. */
const MAX_BRACKETS = 1000;

/** What a reply offers for one part, be it the object asked for, a whole suite, a bare list or a list in prose. */
export function proposalsIn({ text, finish }: Pick<ModelReply, "text" | "finish">, part: Part): Proposal[] {
  const read = (values: unknown[]): Proposal[] => values.flatMap((value) => proposalOf(value, part));
  const withoutCutEnd = <T>(values: T[]): T[] => (finish === "length" ? values.slice(0, -1) : values);
  const start = text.search(/[[{]\s{0,200}["{]/);
  if (start < 0) {
    const bullets = withoutCutEnd(text.split("\n")).filter((line) => BULLET.test(line));
    return part !== "tasks" && bullets.length > 1 ? read(bullets) : [];
  }
  const objects = jsonObjectsIn(text);
  const asked = read(objects.flatMap((object) => listIn(object, part)));
  if (asked.length > 0) return asked;
  const forgiven: unknown = text.split(/[[{]/).length > MAX_BRACKETS ? null : jsonc().parse(text.slice(start));
  const salvaged = read(withoutCutEnd(listIn(forgiven, part)));
  return salvaged.length > 0 ? salvaged : read(objects);
}

/** The first of these fields that an object has, however its key is cased or joined. */
function field(object: JsonObject, keys: string[]): unknown {
  const fields = new Map(
    Object.entries(object).map(([key, value]) => [key.toLowerCase().replace(/[\W_]/g, ""), value]),
  );
  return keys.map((key) => fields.get(key)).find((value) => value !== undefined);
}

function listIn(value: unknown, part: Part): unknown[] {
  if (!isObject(value)) return Array.isArray(value) ? value : [];
  const list = field(value, [...LIST_KEYS[part], ...ANY_PART_KEYS, "suite"]);
  const found = isObject(list) ? field(list, LIST_KEYS[part]) : list;
  return Array.isArray(found) ? found : [];
}

function proposalOf(value: unknown, part: Part): Proposal[] {
  const object = isObject(value) ? value : { prompt: value };
  const label = field(object, ["shouldtrigger"]);
  const otherSide = label !== undefined && (String(label) === "false") !== (part === "should_not_trigger");
  const prompt = textOf(object);
  if (prompt === "" || otherSide) return [];
  if (part !== "tasks")
    return [{ prompt: prompt.replace(BULLET, "").replace(/^["“]([^"”]+)["”]$/, "$1"), criteria: [] }];
  const criteria = [field(object, CRITERIA_KEYS)].flat().map(textOf);
  const details = textOf(field(object, ["details", "context"]));
  return [
    {
      prompt: prompt.includes(details) ? prompt : `${prompt}\n\n${details}`,
      criteria: [...new Set(criteria)].filter((criterion) => criterion !== ""),
    },
  ];
}

function textOf(value: unknown): string {
  const text = isObject(value) ? field(value, [...PROMPT_KEYS, "description"]) : value;
  return typeof text === "string" ? toLf(text).trim() : "";
}
