// A format uses a key by reading it, and declares those that are harmless. Any other is named here.

import { isObject } from "../../core/json.ts";
import { levenshtein } from "../lazy.ts";
import { type Field, looseKey } from "../parse/field.ts";
import { cannotRun } from "./losses.ts";

export type Harmless = (key: string) => boolean;

/** Keys that describe a suite to its readers, in any format. */
const ANNOTATIONS = `id name eval_name title description summary comment comments note notes reason rationale why trap
  skill skill_name version tags labels category difficulty priority author created updated metadata
  authors owner maintainer license source url link created_at updated_at`;

/** Keys by which another harness picks its agent, repeats and pass mark. Flags and tiers do that here. */
export const HARNESS_SETTINGS = `schema_version model judge_model executor runs trials trials_per_task parallel workers
  timeout timeout_seconds timeout_sec threshold thresholds metrics`;

/** The annotations, keys that start with `$`, `_`, `/` or `x-`, and the keys in these lists. */
export function harmless(...lists: string[]): Harmless {
  const keys = new Set([ANNOTATIONS, ...lists].flatMap((list) => list.split(/\s+/)).map(looseKey));
  return (key) => keys.has(looseKey(key)) || /^([$_/]|x-)/.test(key);
}

const CONTAINER_FIX = "Say what the task needs as files and set-up commands, in benchmarks/prompts.json.";

export function needsContainer(field: Field, cause: string, outcome = "runs without what that holds"): void {
  const message = `The task needs a container (${cause}), which skillgauge cannot start, so it ${outcome}.`;
  field.accept().report("suite-unsupported", message, CONTAINER_FIX);
}

const IN_PROMPT = "Say it in the prompt.";
const CANNOT_RUN = new Map(
  [
    ["hooks", "A hook of another harness", "Write it as a set-up command."],
    ["git", "A git checkout as input", "Write it as a set-up command."],
    ["history_file", "An earlier conversation", "Write the user's messages as replies."],
    ["system_prompt append_system_prompt", "An addition to the system prompt", IN_PROMPT],
    ["mcp mcp_servers", "An MCP server", "Write its tools as mocks."],
    ["resources platforms env deploy_mode", "What the task needs of its host", CONTAINER_FIX],
    ["early_terminate", "A rule that stops the agent early", "Limit the task with max_turns."],
    [
      "max_tool_calls max_tokens max_duration_ms max_response_time_ms",
      "A limit on calls, tokens or time",
      "Use max_turns.",
    ],
    ["tasks_from", "A table of tasks", "Give each task a file."],
  ].flatMap(([keys = "", what, fix]) => keys.split(" ").map((key) => [looseKey(key), { what, fix }])),
);

export interface Unread {
  field: Field;
  /** The key that was probably meant. */
  nearest?: string;
  /** The keys that were looked for beside it. */
  known: string[];
  misplaced?: boolean;
}

/** Everything at or below a field that was neither read nor declared harmless. */
export function unreadIn(field: Field, isHarmless: Harmless): Unread[] {
  if (field.use === "used") return [];
  return field.children().flatMap((child) => {
    const { use, key, value } = child;
    if (use === "used") return [];
    const isEntered = use === "found" && (isObject(value) || child.children().some((item) => item.use));
    if (isEntered) return unreadIn(child, isHarmless);
    const asked = field.origin.ledger?.askedOf(field.value) ?? [];
    if (looseKey(String(key)) === "metadata") return misplacedIn(child, asked.flat());
    if ((use === "found" && isEmpty(child)) || isHarmless(String(key))) return [];
    const known = [...new Set(asked.flatMap(([first]) => first ?? []))];
    return { field: child, nearest: nearestKey(String(key), asked.flat()), known };
  });
}

const GRADED = /^(should|expect|assertions|criteria|rubric|checks|graders|groundtruth|(input|hidden)?files)/;

/** The keys among annotations that would change a trial or its grade, if they were one level up. */
function misplacedIn(metadata: Field, asked: string[]): Unread[] {
  return metadata.children().flatMap((field) => {
    const key = looseKey(String(field.key));
    const nearest = GRADED.test(key) && !isEmpty(field) ? asked.find((name) => looseKey(name) === key) : undefined;
    return nearest ? { field, nearest, known: [], misplaced: true } : [];
  });
}

function isEmpty({ value }: Field): boolean {
  return value === null || value === "" || (Array.isArray(value) && value.length === 0);
}

/** The name that a key is, or is a slip for. */
export function nearestKey(key: string, names: string[]): string | undefined {
  const loose = looseKey(key);
  const sorted = (text: string): string => [...text].sort().join("");
  const ranked = names
    .filter((name) => Math.abs(looseKey(name).length - loose.length) <= 2)
    .map((name) => ({ name, distance: levenshtein().distance(loose, looseKey(name)) }))
    // Two letters that changed places count as two edits, which is too many for a short word otherwise.
    .filter(({ name, distance }) => distance <= (loose.length > 5 || sorted(loose) === sorted(looseKey(name)) ? 2 : 1));
  return ranked.sort((a, b) => a.distance - b.distance)[0]?.name;
}

export function nameUnread({ field, nearest, known, misplaced }: Unread): void {
  const { label, key } = field;
  const refused = CANNOT_RUN.get(looseKey(String(key)));
  if (misplaced) {
    field.report("suite-ignored", `${label} is ignored: nothing under metadata is read.`, "Move it one level up.");
  } else if (refused) {
    if (!isEmpty(field)) field.report("suite-unsupported", cannotRun(`${refused.what} (${label})`), refused.fix ?? "");
  } else if (typeof key === "number" || (nearest !== undefined && looseKey(nearest) === looseKey(key))) {
    const message = `${label} is ignored: it repeats another key, or its value is not one that can be used there.`;
    field.report("suite-ignored", message, "Correct it, or remove it.");
  } else {
    const others = known.length > 0 ? `Use ${known.slice(0, 12).join(", ")}. If` : "Remove it, or if";
    const fix = nearest ? `Did you mean "${nearest}"?` : `${others} it is only a note, start its name with "_".`;
    field.report("suite-ignored", `${label} is not a key of this format, and is ignored.`, fix);
  }
}
