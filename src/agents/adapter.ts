import { z } from "zod";
import type { Env } from "../core/environment.ts";
import { isObject, type JsonObject } from "../core/json.ts";
import type { Usage } from "../core/model.ts";
import type { ListedSkill } from "../core/trial.ts";
import type { View } from "../workspace/sandbox/view.ts";

/** The inputs of one run of an agent. Every path is absolute and private to the trial. */
export interface Invocation {
  /** `question` is one exchange with no tool, for an agent that is used as a model. */
  kind: "trigger" | "answer" | "question";
  /** The user's newest message. */
  prompt: string;
  /** The messages before it, in a trial that is a conversation; otherwise `null`. With any, the agent resumes its session. */
  history: { role: "user" | "assistant"; text: string }[] | null;
  /** The address of the MCP server that holds the task's mocks, which is to be called `MOCK_SERVER`. */
  mocks: string | null;
  home: string;
  workspace: string;
  /** The one other folder that commands can write. */
  scratch: string;
  skillsFolder: string;
  /** Installed in `skillsFolder`, each under its name. */
  skills: ListedSkill[];
  /** The skill to hand over explicitly. */
  given: { name: string; body: string } | null;
  /** The path of a bash that runs in the sandbox; `null` when no command may run. */
  shell: string | null;
  /** For an agent with a sandbox of its own. */
  view: View | null;
  model: string | null;
  baseUrl: string | null;
  /** The user's variables that this agent may have. */
  credentials: Env;
}

export const MOCK_SERVER = "mocks";

interface ProcessSpec {
  args: string[];
  env: Env;
  /** Settings, by path from the home folder. */
  files?: Record<string, string>;
  /** The prompt goes on standard input, where it has no limit on length and cannot be read as an option. */
  input: string;
}

const tokens = z.int().nonnegative().nullable().default(null);

/** The events that the runner `command` may print, one a line. */
export const eventSchema = z.discriminatedUnion("type", [
  // The model begins a reply.
  z.object({ type: z.literal("turn") }),
  // The model that answers, as the agent names it.
  z.object({ type: z.literal("model"), name: z.string() }),
  // The model asked for a skill. `refused` is why it did not get it.
  z.object({ type: z.literal("skill"), name: z.string(), refused: z.string().optional() }),
  // A whole message of the model's, never its reasoning. It may be the answer, or a part of it.
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({ type: z.literal("tool_call"), tool: z.string(), input: z.unknown().optional() }),
  z.object({ type: z.literal("tool_result"), tool: z.string(), text: z.string() }),
  z.object({ type: z.literal("warning"), message: z.string() }),
  z.object({ type: z.literal("error"), message: z.string(), code: z.string().optional() }),
  // The answer so far. It is final if the agent then exits with 0.
  z.object({
    type: z.literal("answer"),
    text: z.string(),
    usage: z.object({ input: tokens, output: tokens, cached: tokens }).prefault({}),
  }),
]);

/** An event of any agent, in one format. */
export type AgentEvent =
  | z.infer<typeof eventSchema>
  // The tokens of the trial so far, which count even if it fails.
  | { type: "spent"; usage: Usage }
  // A command ran to its end.
  | { type: "command" }
  // The server's count of a request's tokens, cached ones included.
  | { type: "read"; tokens: number | null };

/** Gives the output of one of the agent's own commands. */
export type Probe = (args: string[]) => Promise<string>;

/** What an installation cuts from a listing or leaves out of it, in words for the user. */
export type ListingLoss = (target: ListedSkill, all: ListedSkill[]) => string[];

/** All that differs between agents. */
export interface Adapter {
  title: string;
  program: string;
  npmPackage: string;
  /** The `--model` prefixes that are dropped, because the agent can mean no other vendor. */
  vendors: string[];
  /** From the home folder. */
  skillsFolder: string;
  addressVariable?: string;
  /** Any one signs in. The first is given a placeholder for a server that needs no key. */
  keyVariables(target: { model: string | null; baseUrl: string | null }): string[];
  signIn: string;
  /** Input files that the agent would read as its own settings, which can run commands or redirect a key. */
  settingsFiles?: RegExp;
  /** It cannot work without running commands, and confines them itself. Gives the paths that its sandbox must show. */
  ownSandbox?(run: Probe): Promise<string[]>;
  /** It runs a skill's hooks and inline commands, which need these variables. */
  hookVariables?: string[];
  /** What it replaces in a skill's body when a task follows the skill's name, and how to install such a body. */
  placeholders?: { pattern: RegExp; escape(body: string): string };
  /** Matches `TOOL: RESULT` when it has refused a write. */
  refusal?: RegExp;
  /** Its `answer` counts the tokens of the session so far, and not only those since the user's last message. */
  cumulativeUsage?: true;
  /** It gives a `turn` only for a reply that calls a tool. */
  toolTurnsOnly?: true;
  /** It need not report its messages and tool calls, so their absence does not show that there were none. */
  transcriptOptional?: true;
  /** Throws if it cannot be run like this. */
  check?(target: { model: string | null; baseUrl: string | null; env: Env }): void;
  listingLoss?(run: Probe): Promise<ListingLoss>;
  /** Whether a prompt loads a skill by itself, with no event. */
  loads?(prompt: string, name: string): boolean;
  invoke(invocation: Invocation): ProcessSpec;
  /** A reader holds the state of one trial's events. */
  reader(invocation: Invocation): (event: JsonObject) => AgentEvent[];
  /** Makes an event for the reader of a line of standard error, for what the events leave out. */
  readLog?(line: string): JsonObject | null;
}

/** How services and agents say that a plan or a balance is used up, as opposed to a passing rate limit. */
export const USAGE_LIMIT =
  /usage.limit|hit your .{0,30}limit|credit balance|insufficient.quota|quota exceeded|(?:exceeded|exhausted) your .{0,30}(?:quota|capacity)/i;

/** The whole body of a skill in a trigger trial. */
export function stubBody(name: string): string {
  return `The skill "${name}" is loaded. It has no further instructions.`;
}

/** A leading slash would run one of the agent's own commands. A zero-width space makes it text. */
export function asText(prompt: string): string {
  return /^\s*\//.test(prompt) ? `\u200B${prompt}` : prompt;
}

/** For an agent that has no way to load a skill from a prompt. */
export function withSkillInline({ prompt, history, given, skillsFolder }: Invocation): string {
  if (!given || history?.length) return asText(prompt);
  const heading = `Follow these instructions where they apply. Their files are in ${skillsFolder}/${given.name}.`;
  return `${heading}\n\n<instructions>\n${given.body}\n</instructions>\n\n${prompt}`;
}

export function cutAt(title: string, limit: number, { description }: ListedSkill): string[] {
  const { length } = [...description];
  return length > limit ? [`${title} shows the model only ${limit} of the description's ${length} characters.`] : [];
}

/** An OpenAI-style address, which ends in the API's version. */
export function versioned(baseUrl: string): string {
  return new URL(baseUrl).pathname === "/" ? `${baseUrl}/v1` : baseUrl;
}

export function objectOf(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

export function textOf(value: unknown): string {
  return typeof value === "string" ? value : "";
}

/** The sum, or `null` if any part is not a count. */
export function countOf(...parts: unknown[]): number | null {
  const counts = parts.filter((part): part is number => Number.isInteger(part) && Number(part) >= 0);
  return counts.length === parts.length ? counts.reduce((sum, count) => sum + count, 0) : null;
}
