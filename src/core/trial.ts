import type { FileData } from "./files.ts";
import type { TranscriptEntry } from "./measurement.ts";
import type { Usage } from "./model.ts";
import type { Outcome } from "./outcome.ts";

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

/** A skill as one arm of a task holds it. */
export interface ArmSkill {
  name: string;
  body: string;
  /** The whole skill file, for a real agent to install. The built-in runner reads only `body`. */
  text: string;
  files: FileData[];
}

/** One arm's attempt at a task. It holds no criteria and no checks, so no runner can leak them. */
export interface AnswerTrial {
  kind: "answer";
  run: number;
  prompt: string;
  files: FileData[];
  /** The names of the tool skills held. */
  tools: string[];
  /** `null` for the baseline. */
  skill: ArmSkill | null;
}

/** One order of one comparison. The answers are blinded text. */
export interface JudgeTrial {
  kind: "judge";
  run: number;
  task: string;
  criteria: string[];
  a: string;
  b: string;
  /** Whether each answer passed each of the task's mechanical checks. */
  checks?: { description: string; a: boolean; b: boolean }[];
  /** A control, and the verdict that passes it. Another verdict is never stored. */
  control?: "A" | "B";
}

/** Plain, self-contained data: the same trial runs in this process, in an agent or on a worker. */
export type Trial = TriggerTrial | AnswerTrial | JudgeTrial;

export interface TriggerResult {
  fired: boolean;
  /** The other skills that were activated, in order. */
  rivals: string[];
  usage: Usage;
  /** What the user should know about how the runner treated the trial, such as a description that it cut. */
  warnings?: string[];
}

export interface Answer {
  /** The final text, without reasoning or tool traces. */
  text: string;
  /** The files that the arm made or changed, sorted by path. */
  files: FileData[];
  /** The paths of the given files that it removed. A result stored by format 1 has neither this nor a transcript. */
  deleted?: string[];
  /** What came between the task and the final text. */
  transcript?: TranscriptEntry[];
  usage: Usage;
  warnings?: string[];
}

export interface Judgement {
  winner: "A" | "B" | "tie";
  reasoning: string;
  usage: Usage;
}

export type ResultOf<T extends Trial> = { trigger: TriggerResult; answer: Answer; judge: Judgement }[T["kind"]];

/** Performs any trial, wherever that happens. */
export type Perform = <T extends Trial>(trial: T) => Promise<Outcome<ResultOf<T>>>;

/** Who performs trigger and answer trials: the built-in agent loop, or a real agent. */
export interface Runner {
  readonly name: string;
  /** The agent's version; `null` for the built-in runner, whose behaviour `protocol_version` pins. */
  readonly version: string | null;
  trigger(trial: TriggerTrial): Promise<Outcome<TriggerResult>>;
  answer(trial: AnswerTrial): Promise<Outcome<Answer>>;
}
