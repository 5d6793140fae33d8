/**
 * Raise one with any change to the wording or the rules of that kind of trial: columns measured under another go stale.
 * Each grader has a version of its own.
 */
export const PROTOCOL_VERSIONS = { trigger: 1, answer: 1, agentic: 1 };

export const TRIGGER_TURNS = 3;
export const ANSWER_TURNS = 12;
export const DEFAULT_RUNS = 3;
