import type { Severity } from "../../../core/diagnostic.ts";

export const SUITE_RULES = {
  "suite-few-prompts": {
    severity: "warning",
    summary: "A Skill Score needs five trigger prompts on each side.",
    fix: "Add prompts as real users type them, or run `skillgauge draft --top-up`.",
  },
  "suite-few-tasks": {
    severity: "warning",
    summary: "A Skill Score needs three tasks.",
    fix: "Add tasks, or run `skillgauge draft --top-up`. Fewer than 20 can rarely show an effect.",
  },
  "suite-no-verdict": {
    severity: "warning",
    summary: "Fewer than six tasks cannot show that a skill helps in general, even if it wins them all.",
    fix: "Add tasks, or run `skillgauge draft --top-up`. Fewer than 20 can rarely show an effect.",
  },
  "suite-placeholder": {
    severity: "warning",
    summary: "A prompt or a criterion is a placeholder.",
    fix: "Write the real one, or remove it.",
  },
  "suite-duplicate": {
    severity: "warning",
    summary: "A prompt or a task repeats an earlier one.",
    fix: "Remove the repeat, or replace it with a different case.",
  },
  "suite-contradiction": {
    severity: "warning",
    summary: "A prompt is listed both as one that should trigger and as one that should not.",
    fix: "Keep it on one side.",
  },
  "suite-near-duplicate": {
    severity: "note",
    summary: "A prompt or a task differs from an earlier one only in numbers or punctuation.",
    fix: "Replace it with a different case: variants of one are not independent evidence.",
  },
  "suite-names-skill": {
    severity: "warning",
    summary: "The prompts that should trigger name the skill, so they do not test its description.",
    fix: "Add prompts that describe the need in a user's own words.",
  },
  "suite-copies-description": {
    severity: "warning",
    summary: "A prompt that should trigger is copied from the description.",
    fix: "Reword it as a user would ask.",
  },
  "suite-far-negatives": {
    severity: "warning",
    summary: "The prompts that should not trigger share no subject with the skill or its neighbours.",
    fix: "Use near misses: requests from adjacent work that the skill could be mistaken for.",
  },
  "suite-one-line-task": {
    severity: "warning",
    summary: "A task has under ten words and no input file.",
    fix: "Give it the details and the material that a real request would have.",
  },
  "suite-no-criteria": {
    severity: "note",
    summary: "A task has neither criteria nor checks.",
    fix: "Say what a good answer does, so that the judge need not guess.",
  },
  "suite-insider-criterion": {
    severity: "warning",
    summary: "A criterion can be met only by reading the skill, which inflates uplift.",
    fix: "Describe the result that the user needs, not the skill's way to it.",
  },
  "suite-task-names-skill": {
    severity: "warning",
    summary: "A task asks for the skill by name, though the baseline does not have it.",
    fix: "Ask for the work itself.",
  },
  "suite-gives-skill-away": {
    severity: "warning",
    summary: "A task's prompt or input file holds the skill's instructions, so the baseline has them too.",
    fix: "Take the copied text out of the task.",
  },
} as const satisfies Record<string, { severity: Severity; summary: string; fix: string }>;
