import type { Catalog } from "../../catalog/schema.ts";
import { REPORT_MARK } from "../../core/files.ts";
import { describeProfile } from "../../core/profile.ts";
import { DASH, figure } from "../../core/text.ts";
import { closingLines, editLines, findingGroups, nextStep } from "../../experiments/bench/findings.ts";
import type { BenchReport, SkillReport } from "../../experiments/bench/report.ts";
import { caveatLine } from "../../score/caveats/kinds.ts";
import { verdictLabel, verdictLines } from "../../score/verdict-words.ts";
import { baselineName, spendLine, withInterval } from "../../score/words.ts";
import type { TableColumn } from "../table.ts";
import { plain } from "../terminal.ts";
import { leaderboard, profileLine } from "./catalog.ts";
import { caveatNotes } from "./caveats.ts";
import { modelTable, rankingTitle } from "./models.ts";

const DIFF_LINES = 100;

/** Authors' and models' text stays text: no markup, no link, and no mention that would notify someone. */
function text(value: string): string {
  return plain(value)
    .replace(/\s+/g, " ")
    .replace(/[\\`*_[\]<>|~&!#$]/g, "\\$&")
    .replace(/@|:(?=\/\/)|(?<=www)\./gi, "$&&#8203;");
}

function markdownTable(columns: TableColumn[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.join(" | ")} |`;
  return [
    line(columns.map(({ title }) => title)),
    line(columns.map(({ align }) => (align ? "--:" : "---"))),
    ...rows.map((row) => line(row.map(text))),
  ].join("\n");
}

export function catalogMarkdown(catalog: Catalog): string {
  const { columns, rows } = leaderboard(catalog);
  const models = catalog.models.map(
    ({ task_set, tasks, mode, entries }) =>
      `\n## ${text(rankingTitle(task_set.name, tasks, mode))}\n\n${markdownTable(...modelTable(entries.map((entry) => [entry.model, entry])))}\n`,
  );
  const notes = caveatNotes(catalog.skills).map((line) => `- ${text(line)}\n`);
  return `${REPORT_MARK}\n## Skill leaderboard\n\n${markdownTable(columns, rows)}\n\n${notes.join("")}${notes.length > 0 ? "\n" : ""}${text(profileLine(catalog))} ${DASH} means not measured.\n${models.join("")}`;
}

export function benchMarkdown(report: BenchReport): string {
  const { skills, gate, against } = report;
  const right = (title: string): TableColumn => ({ title, align: "right" });
  const columns = [
    { title: "Skill" },
    right("Score"),
    right("Uplift (95%)"),
    { title: "Verdict" },
    right("Trigger F1 (95%)"),
    { title: "Gate" },
  ];
  const gates = new Map(gate?.skills.map((skill) => [skill.id, skill]));
  const rows = skills.map(
    ({ id, partial, skill_score, uplift, on_suite, caveats, trigger, trigger_change: change }) => [
      partial ? `${id} (partial)` : id,
      figure(skill_score),
      withInterval(uplift?.win_rate, uplift?.interval),
      [
        uplift ? verdictLabel(uplift.verdict, against === "self" ? null : on_suite) : DASH,
        ...caveats.map(({ code }) => code),
      ].join(", "),
      withInterval(trigger?.f1, trigger?.interval) +
        (change === null ? "" : `, ${change >= 0 ? "+" : ""}${figure(change)}`),
      ...(gate ? [gates.get(id)?.status ?? DASH] : []),
    ],
  );
  const blocks = [
    `## skillgauge${gate ? `: gate ${gate.status}` : ""}`,
    skills.length > 0 ? markdownTable(gate ? columns : columns.slice(0, -1), rows) : "No skill has changed.",
    text(
      `Measured against ${baselineName(against)} on ${describeProfile(report.profile)}. ${spendLine(report)} ${DASH} means not measured.`,
    ),
    ...skills.flatMap((skill) => skillBlocks(skill, report, gates.get(skill.id)?.findings ?? [])),
  ];
  return `${REPORT_MARK}\n${blocks.join("\n\n")}\n`;
}

function list(lines: string[]): string {
  return [...new Set(lines)].map((line) => `- ${text(line)}`).join("\n");
}

function skillBlocks(skill: SkillReport, { against, suite }: BenchReport, gate: string[]): string[] {
  const { uplift, unmeasured, edit, warnings } = skill;
  const verdicts = uplift ? verdictLines({ ...skill, uplift }, against) : [];
  return [
    `### ${text(skill.id)}`,
    list([
      ...gate.filter((finding) => !verdicts.some((line) => line.startsWith(finding))),
      ...skill.caveats.map(caveatLine),
      ...editLines(skill, against),
      ...verdicts,
      ...[unmeasured.quality_uplift, unmeasured.trigger_accuracy].flatMap((reason) =>
        reason ? [`Not measured: ${reason.message}`] : [],
      ),
    ]),
    edit?.diff ? diffBlock(edit.diff) : "",
    ...findingGroups(skill, against).flatMap(({ title, findings }) => [
      `**${text(title)}**`,
      list(findings.map(({ text: line, reason }) => (reason ? `${line}: ${reason}` : line))),
    ]),
    [...closingLines(skill, against), ...warnings].map(text).join("  \n"),
    text(nextStep(skill, against, suite) ?? "").replace(/\\`(skillgauge [\w ./-]+)\\`/, "`$1`"),
  ].filter(Boolean);
}

/** Its fence is longer than any run of backticks in it. */
function diffBlock(diff: string): string {
  const fence = "`".repeat(Math.max(2, ...(diff.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  const lines = diff
    .split("\n")
    .slice(0, DIFF_LINES + 1)
    .map((line, at) => (at < DIFF_LINES ? plain(line.slice(0, 400)) : "[…]"));
  return ["<details><summary>The edit</summary>", "", `${fence}diff`, ...lines, fence, "", "</details>"].join("\n");
}
