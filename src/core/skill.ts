import type { Diagnostic } from "./diagnostic.ts";
import type { FileData } from "./files.ts";
import type { JsonObject } from "./json.ts";
import { commonToolName } from "./tool-names.ts";

/** A folder with a `SKILL.md` that loads. Its other files are read on demand, as `SkillContent`. */
export interface AgentSkill {
  /** The folder's path from the library root, with `/`; `.` for the root. */
  id: string;
  name: string;
  description: string;
  /** What an agent lists beside the name: the description, and `when_to_use` if there is one. */
  listing: string;
  /** The folder's absolute, real path. */
  directory: string;
  /** The skill file, from the library root. */
  file: string;
  /** The whole skill file, decoded, with LF line ends. */
  text: string;
  frontmatter: JsonObject;
  /** The text after the frontmatter, with LF line ends, trimmed. */
  body: string;
  category: string | null;
  /** Only the user may invoke it, so it has no trigger figure. */
  manualOnly: boolean;
  contextTokens: number;
  /** Its suite files, merged. `null` when it has none or one is unreadable. */
  suite: Suite | null;
  /** The draft in the output folder that is read in place of its `benchmarks/prompts.json`, from the library root. */
  suiteCopy?: string;
  /** What reading the skill file and the suite files found. */
  diagnostics: Diagnostic[];
}

/** What an agent gets when a skill is installed: no suite, nothing git-ignored, no link that leaves the library. */
export interface SkillContent {
  /** Every file but the skill file, sorted by path. */
  files: FileData[];
  /** The files of its plugin that it refers to, by path from the plugin's root. They are measured, and not installed. */
  shared?: FileData[];
  /** Over the skill file and `files`. Encodings, line ends and file modes do not change it. */
  digest: string;
  referenceTokens: number;
  hasScripts: boolean;
  /** What was left out, and why. */
  diagnostics: Diagnostic[];
}

/** Where a prompt or a task is written: a file from the library root, and a line from 1. */
export interface Source {
  file: string;
  line: number;
}

export interface TriggerPrompt {
  prompt: string;
  shouldTrigger: boolean;
  source: Source;
}

/** A mechanical test of a trial: its final text, its finished workspace, its tool calls or how it ended. */
export type Check = { weight?: number } & (
  | { type: "contains" | "not_contains"; value: string; ignore_case?: boolean; file?: string }
  | { type: "regex" | "not_regex"; pattern: string; file?: string }
  | { type: "min_length" | "max_length"; value: number; file?: string }
  | { type: "json"; file?: string }
  | { type: "file_exists" | "file_absent" | "file_unchanged"; path: string }
  | { type: "command"; run: string }
  | { type: "tool_called" | "tool_not_called"; tool?: string; pattern?: string }
  | { type: "finished" }
);

/** A tool that stands in for a service. The first response whose `when` is a subset of the input answers. */
export interface Mock {
  name: string;
  description: string;
  inputSchema: JsonObject;
  responses: { when?: JsonObject; result: unknown }[];
}

/** The optional fields are absent unless they are used, so that stored digests and replies still hold. */
export interface Task {
  /** A name for `--task`, reports and links. It is no part of what is measured. */
  id?: string;
  prompt: string;
  criteria: string[];
  /** One for each criterion, where they are not all 1. */
  weights?: number[];
  /** A right answer, for the judge alone. */
  reference?: string;
  /** Put in both arms' workspaces. Never one of the skill's own files or a suite file. */
  files: FileData[];
  /** Put in place after the answer, for the checks. */
  hiddenFiles?: FileData[];
  /** Bash commands that prepare the workspace. */
  setup?: string[];
  /** The user's later messages. */
  replies?: string[];
  /** What the user knows and wants, for the judge's model to play. */
  user?: string;
  maxTurns?: number;
  mocks?: Mock[];
  checks: Check[];
  /** The tool skills that the agent holds; `null` for the four built-ins. */
  tools: string[] | null;
  source: Source;
}

export function isConversation({ replies, user }: { replies?: string[]; user?: unknown }): boolean {
  return replies !== undefined || user !== undefined;
}

/** Whether a task has commands of its own: a set-up or a `command` check. */
export function hasCommands({ setup, checks }: Pick<Task, "setup" | "checks">): boolean {
  return setup !== undefined || checks.some(({ type }) => type === "command");
}

/** Whether only an arm that can run commands could pass a check. */
export function expectsCommand(check: Check): boolean {
  return check.type === "tool_called" && commonToolName(check.tool ?? "") === "run_command";
}

/** Whether any part of a task runs only under `--shell`. */
export function needsShell(task: Pick<Task, "setup" | "checks">): boolean {
  return hasCommands(task) || task.checks.some(expectsCommand);
}

export interface Suite {
  prompts: TriggerPrompt[];
  tasks: Task[];
  /** The model that drafted it. A drafted suite counts towards no tier. */
  draftedBy: string | null;
  /** The measurement with knowledge of which some of its tasks were written. */
  informedBy?: string;
  /** The places in `tasks` of those that lost a part in reading. */
  cutTasks?: number[];
  /** How many tasks were written, and are not in `tasks`. */
  lostTasks?: number;
  /** The files that it was read from, from the library root. */
  files: string[];
}

/** The smallest suite that gets a score: prompts on each side, and tasks. */
export const FEWEST_PROMPTS = 5;
export const FEWEST_TASKS = 3;
