import type { Diagnostic, Severity } from "../../../core/diagnostic.ts";
import { type AgentSkill, FEWEST_PROMPTS, FEWEST_TASKS, type Source, type Suite } from "../../../core/skill.ts";
import { excerpt, plural } from "../../../core/text.ts";
import { type Fault, type FaultCode, findFaults } from "./faults.ts";

/** The two-sided sign test gives p = 0.0625 for five wins of five, and 0.031 for six of six. */
const TASKS_FOR_A_VERDICT = 6;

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
    summary: "Fewer than six tasks are inconclusive even if the skill wins them all.",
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

interface Finding {
  code: FaultCode;
  source: Source;
  detail: string;
}

const LINES_LISTED = 8;

/** What makes a suite too small to trust or too easy to pass: one diagnostic for each rule and file. */
export function reviewSuite(skill: AgentSkill, neighbours: () => AgentSkill[]): Diagnostic[] {
  const { suite } = skill;
  if (suite === null) return [];
  const faults = findFaults(skill, skill.manualOnly ? { ...suite, prompts: [] } : suite, neighbours);
  return [...sizeFindings(skill, suite), ...gather(faults)].map(({ code, source, detail }) => {
    const { severity, summary, fix } = SUITE_RULES[code];
    return { skill: skill.id, severity, code, ...source, message: `${summary} ${detail}`, fix };
  });
}

function sizeFindings(skill: AgentSkill, { prompts, tasks, files }: Suite): Finding[] {
  const topOf = (first?: { source: Source }): Source => ({
    file: first?.source.file ?? files[0] ?? skill.file,
    line: 1,
  });
  const positives = prompts.filter(({ shouldTrigger }) => shouldTrigger).length;
  const negatives = prompts.length - positives;
  const findings: Finding[] = [];
  if (!skill.manualOnly && Math.min(positives, negatives) < FEWEST_PROMPTS) {
    const detail = `This suite has ${positives} that should trigger and ${negatives} that should not.`;
    findings.push({ code: "suite-few-prompts", source: topOf(prompts[0]), detail });
  }
  if (tasks.length < TASKS_FOR_A_VERDICT) {
    const code = tasks.length < FEWEST_TASKS ? "suite-few-tasks" : "suite-no-verdict";
    findings.push({ code, source: topOf(tasks[0]), detail: `This suite has ${plural(tasks.length, "task")}.` });
  }
  return findings;
}

function gather(faults: Fault[]): Finding[] {
  const groups = new Map<string, [Fault, ...Fault[]]>();
  for (const fault of faults) {
    const key = `${fault.code} ${fault.item.source.file}`;
    const group = groups.get(key);
    if (group) group.push(fault);
    else groups.set(key, [fault]);
  }
  return [...groups.values()].map(([{ code, item, quote }, ...rest]) => {
    const lines = [...new Set(rest.map((fault) => fault.item.source.line))];
    const listed = lines.slice(0, LINES_LISTED).join(", ") + (lines.length > LINES_LISTED ? ", …" : "");
    const more =
      rest.length === 0 ? "" : ` and ${rest.length} more (${lines.length === 1 ? "line" : "lines"} ${listed})`;
    return { code, source: item.source, detail: `See "${excerpt(quote, 70)}"${more}.` };
  });
}
