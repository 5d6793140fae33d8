import type { CatalogQuery } from "../../catalog/query.ts";
import type { Catalog } from "../../catalog/schema.ts";
import { REPORT_MARK } from "../../core/files.ts";
import { describeProfile } from "../../core/profile.ts";
import { DASH } from "../../core/text.ts";
import { closingLines, editLines, findingGroups, nextStep } from "../../experiments/bench/findings.ts";
import { notMeasured } from "../../experiments/bench/not-measured.ts";
import type { BenchReport, SkillReport } from "../../experiments/bench/report.ts";
import { caveatLine } from "../../score/caveats/kinds.ts";
import { verdictLines } from "../../score/verdict-words.ts";
import { baselineName, spendLine, withInterval } from "../../score/words.ts";
import type { TableColumn } from "../table.ts";
import { right } from "../table.ts";
import { plain } from "../terminal.ts";
import { notReachedLines, totalLines, triggerCell, verdictCell, verdictsOf } from "./bench-summary.ts";
import { totalLines as catalogTotals, leaderboard, profileLine } from "./catalog.ts";
import { caveatNotes } from "./caveats.ts";
import { comparisonOf } from "./compare.ts";
import { scoreCell } from "./library.ts";
import { modelTable, rankingTitle } from "./models.ts";

const DIFF_LINES = 100;

/** Authors' and models' text stays text: no markup, no link, and no mention that would notify someone. */
function text(value: string): string {
  return plain(value)
    .replace(/\s+/g, " ")
    .replace(/[\\`*_[\]<>|~&!#$]/g, "\\$&")
    .replace(/@|#(?=\d)|:(?=\/\/)|(?<=www)\./gi, "$&&#8203;");
}

function markdownTable(columns: TableColumn[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.join(" | ")} |`;
  return [
    line(columns.map(({ title }) => title)),
    line(columns.map(({ align }) => (align ? "--:" : "---"))),
    ...rows.map((row) => line(row.map(text))),
  ].join("\n");
}

export function catalogMarkdown(catalog: Catalog, whole: Catalog, query: CatalogQuery): string {
  if (query.compare !== undefined) {
    const { columns, rows, notes, totals } = comparisonOf(catalog, query.compare);
    return `${REPORT_MARK}\n## Two models compared\n\n${list(totals)}\n\n${markdownTable(columns, rows)}\n\n${list(notes)}\n`;
  }
  const { columns, rows } = leaderboard(catalog, whole, query);
  const totals = whole.count > 0 ? `${catalogTotals(catalog, whole, query).map(text).join(" ")}\n\n` : "";
  const models = catalog.models.map(
    ({ task_set, tasks, mode, entries }) =>
      `\n## ${text(rankingTitle(task_set.name, tasks, mode))}\n\n${markdownTable(...modelTable(entries.map((entry) => [entry.model, entry])))}\n`,
  );
  const notes = caveatNotes(catalog.skills).map((line) => `- ${text(line)}\n`);
  return `${REPORT_MARK}\n## Skill leaderboard\n\n${totals}${markdownTable(columns, rows)}\n\n${notes.join("")}${notes.length > 0 ? "\n" : ""}${text(profileLine(catalog))} ${DASH} means not measured.\n${models.join("")}`;
}

export function benchMarkdown(report: BenchReport): string {
  const { skills, gate, against } = report;
  const unreached = new Set(report.not_reached);
  const reached = skills.filter(({ id }) => !unreached.has(id));
  const gates = new Map(gate?.skills.map((skill) => [skill.id, skill]));
  type Cell = (skill: SkillReport) => string;
  const column = (heading: TableColumn, cell: Cell, shown = true): { heading: TableColumn; cell: Cell }[] =>
    shown ? [{ heading, cell }] : [];
  const columns = [
    ...column({ title: "Skill" }, ({ id, partial }) => (partial ? `${id} (partial)` : id)),
    ...column(right("Score"), (skill) => scoreCell(skill.skill_score, verdictsOf(skill)), against === "none"),
    ...column(right("Uplift (95%)"), ({ uplift }) => withInterval(uplift?.win_rate, uplift?.interval)),
    ...column({ title: "Verdict" }, (skill) => verdictCell(skill, against).join(", ") || DASH),
    ...column(right("Trigger F1 (95%)"), triggerCell),
    ...column({ title: "Gate" }, ({ id }) => gates.get(id)?.status ?? DASH, gate !== null),
  ];
  const rows = reached.map((skill) => columns.map(({ cell }) => cell(skill)));
  const unpriced = report.unmeasured.cost_usd;
  const cost = unpriced ? ` The cost was not measured: ${unpriced.message}` : report.cost_usd === 0 ? " Cost: $0." : "";
  // What failed comes first, since a comment may have no room for the rest.
  const passed = ({ id }: SkillReport): number => Number(gates.get(id)?.status !== "failed");
  const blocks = [
    `## skillgauge${gate ? `: gate ${gate.status}` : ""}`,
    text(
      `Measured against ${baselineName(against)} on ${describeProfile(report.profile)}. ${spendLine(report)}${cost}`,
    ),
    ...(skills.length > 1 ? [...totalLines(report), ...notReachedLines(report)].map(text) : []),
    skills.length > 0
      ? markdownTable(
          columns.map(({ heading }) => heading),
          rows,
        )
      : "No skill has changed.",
    ...reached
      .toSorted((a, b) => passed(a) - passed(b))
      .flatMap((skill) => skillBlocks(skill, report, gates.get(skill.id)?.findings ?? [])),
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
      ...notMeasured(skill),
      ...(against === "none" && unmeasured.skill_score
        ? [`The score was not measured: ${unmeasured.skill_score.message}`]
        : []),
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
