import type { Diagnostic } from "../../../core/diagnostic.ts";
import { type AgentSkill, FEWEST_PROMPTS, FEWEST_TASKS, type Source, type Suite } from "../../../core/skill.ts";
import { excerpt, plural } from "../../../core/text.ts";
import { type Fault, type FaultCode, findFaults } from "./faults.ts";
import { SUITE_RULES } from "./rules.ts";

/** The two-sided sign test gives p = 0.0625 for five wins of five, and 0.031 for six of six. */
const TASKS_FOR_A_VERDICT = 6;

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
