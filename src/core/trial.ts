import type { FileData } from "./files.ts";
import type { AnswerEvidence, CriterionGrade, TranscriptEntry } from "./measurement.ts";
import type { Image, Origin, Usage } from "./model.ts";
import type { Check, Task } from "./skill.ts";
import { plural } from "./text.ts";

export interface ListedSkill {
  name: string;
  description: string;
}

/** Does the model activate `target` for this prompt? */
export interface TriggerTrial {
  kind: "trigger";
  run: number;
  prompt: string;
  target: string;
  /** The target and its rivals, in the order shown. */
  listing: ListedSkill[];
  /** A control, which must fire. A result that does not is never stored. */
  control?: true;
}

/** The content of a skill, as an arm is given it. */
export interface ArmSkill {
  name: string;
  body: string;
  /** The whole skill file, for a real agent to install. The built-in runner reads only `body`. */
  text: string;
  files: FileData[];
}

/** The checks that are run in the finished workspace, once the arm has ended. */
export interface Inspection {
  checks: Check[];
  hiddenFiles: FileData[];
}

/** What a runner needs of a task. It holds no criteria and no reference, so no runner can leak them. */
export interface Scenario extends Pick<Task, "setup" | "replies" | "maxTurns" | "mocks"> {
  prompt: string;
  files: FileData[];
  /** The names of the tool skills held. */
  tools: string[];
  /** What the user knows and wants, and the id of the model that plays them. */
  user?: { brief: string; model: string };
  inspection?: Inspection;
}

/** One arm's attempt at a task. Stored results are keyed by all of it, so a new field must be absent unless it is used. */
export interface AnswerTrial extends Scenario {
  kind: "answer";
  run: number;
  skill: ArmSkill | null;
}

export interface TriggerResult extends Origin {
  fired: boolean;
  /** The other skills that were activated, in order. */
  rivals: string[];
  usage: Usage;
  /** What the user should know about how the runner treated the trial, such as a description that it cut. */
  warnings?: string[];
}

/** What a runner hands back. */
export interface Answer extends Origin {
  /** The final text, without reasoning or tool traces. */
  text: string;
  /** The files that the arm made or changed, sorted by path. */
  files: FileData[];
  /** The paths of the given files that it removed. A result stored by format 1 has neither this nor a transcript. */
  deleted?: string[];
  /** The paths of changed files that were too many or too large to keep. */
  omitted?: string[];
  /** Some of the files that the task's set-up made, as they were before the answer. */
  prepared?: FileData[];
  /** What came between the task and the final text. */
  transcript?: TranscriptEntry[];
  /** The model's replies, where they can be counted. */
  turns?: number;
  /** The result of each of the inspection's checks, with a command's output as its reason. */
  inspected?: CriterionGrade[];
  usage: Usage;
  warnings?: string[];
}

/** An answer as graders read it and a measurement keeps it, with its files as text. */
export interface TrialRecord extends Omit<AnswerEvidence, "checks" | "grades" | "weights"> {
  /** The id of the arm that gave it. */
  arm: string;
  /** Those of its pictures that fit in a judge's request. A measurement does not keep them. */
  images?: Image[];
}

/** The warnings of an answer that did not end by itself. */
export const LIMIT_WARNINGS = {
  output: "An answer reached the model's output limit and was assessed as it stood.",
  turns: (activity: "calling tools" | "in conversation", turns: number): string =>
    `An answer was still ${activity} after ${plural(turns, "turn")} and was assessed as it stood.`,
};

export function reachedLimit({ warnings = [] }: Pick<Answer, "warnings">): boolean {
  return warnings.some((warning) => /^An answer (?:reached the model's output limit|was still )/.test(warning));
}

/** The warning of a conversation whose transcript holds the messages alone. */
export const CALLS_UNKNOWN = "The agent reported none of its tool calls.";
