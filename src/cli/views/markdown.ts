import type { Catalog } from "../../catalog/schema.ts";
import { REPORT_MARK } from "../../core/files.ts";
import { describeProfile } from "../../core/profile.ts";
import { DASH, excerpt, figure } from "../../core/text.ts";
import type { BenchReport, SkillReport } from "../../experiments/bench/report.ts";
import { caveatLine } from "../../score/caveats/kinds.ts";
import { criteriaLines } from "../../score/criteria-words.ts";
import { verdictLabel, verdictLines } from "../../score/verdict-words.ts";
import { baselineName, spendLine, withInterval } from "../../score/words.ts";
import type { TableColumn } from "../table.ts";
import { plain } from "../terminal.ts";
import { leaderboard, profileLine } from "./catalog.ts";
import { caveatNotes } from "./caveats.ts";
import { modelTable, rankingTitle } from "./models.ts";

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
    ...skills.map(
      (skill) =>
        `### ${text(skill.id)}\n\n${findings(skill, against, gates.get(skill.id)?.findings ?? [])
          .map((line) => `- ${text(line)}`)
          .join("\n")}`,
    ),
    text(
      `Measured against ${baselineName(against)} on ${describeProfile(report.profile)}. ${spendLine(report)} ${DASH} means not measured.`,
    ),
  ];
  return `${REPORT_MARK}\n${blocks.join("\n\n")}\n`;
}

function findings(skill: SkillReport, against: string, gate: string[]): string[] {
  const { uplift, trigger, unmeasured, warnings } = skill;
  const reasons = [unmeasured.quality_uplift, unmeasured.trigger_accuracy].flatMap((reason) =>
    reason ? [`Not measured: ${reason.message}`] : [],
  );
  const misses = (trigger?.misses ?? []).map(({ prompt, should_trigger, rivals }) =>
    should_trigger
      ? `Did not fire on "${excerpt(prompt, 120)}"${rivals.length > 0 ? `; ${rivals.join(", ")} did` : ""}.`
      : `Fired wrongly on "${excerpt(prompt, 120)}".`,
  );
  const lost = (uplift?.lost ?? []).map(
    ({ prompt, reason }) => `Lost "${excerpt(prompt, 120)}": ${excerpt(reason, 400)}`,
  );
  const verdicts = uplift ? verdictLines({ ...skill, uplift }, against) : [];
  return [
    ...new Set([
      ...gate.filter((finding) => !verdicts.some((line) => line.startsWith(finding))),
      ...skill.caveats.map(caveatLine),
      ...verdicts,
      ...criteriaLines(skill.criteria),
      ...reasons,
      ...misses,
      ...lost,
      ...warnings,
    ]),
  ];
}
