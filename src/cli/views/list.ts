import { posix } from "node:path";
import { groupBy } from "../../core/lists.ts";
import { compareText, DASH } from "../../core/text.ts";
import type { ListedSkill, ListReport } from "../../install/list/report.ts";
import { right, table } from "../table.ts";
import { NEWLINE, style } from "../terminal.ts";
import { agentLine, caveatsOf, measuredText, notesOf, usageNote, wasAsked } from "./list-words.ts";

const SOURCE_WIDTH = 32;

export function listView(report: ListReport): string {
  const withUses = wasAsked(report, "uses");
  const placeOf = ({ scope, source, path }: ListedSkill): string =>
    scope === "plugin" ? `plugin ${source}` : posix.dirname(path);
  const groups = [...groupBy(report.skills, placeOf)].sort(([a], [b]) => compareText(a, b));
  const cellsOf = (skill: ListedSkill): string[] => [
    skill.name,
    String(skill.listing_tokens),
    ...(withUses ? [String(skill.uses ?? DASH)] : []),
    measuredText(skill),
    skill.scope === "plugin" ? "" : shortSource(skill.source),
    notesOf(skill)
      .map((text) => style("yellow", text))
      .join("; "),
  ];
  const figures = ["Tokens", ...(withUses ? ["Uses"] : [])].map(right);
  // One table keeps the columns aligned across the folders, whose names go between its rows.
  const [heading = "", ...rows] = table(
    ["Skill", ...figures, "Source says", "Source", "Notes"],
    groups.flatMap(([, skills]) => skills.map(cellsOf)),
  ).split(NEWLINE);
  const sections = groups.map(([place, skills]) => {
    const agents = [...new Set(skills.flatMap((skill) => skill.agents))].join(", ");
    const lines = rows.splice(0, skills.length).map((row) => `  ${row}`);
    return [`${style("cyan", place)} ${style("dim", `(${agents})`)}`, ...lines].join(NEWLINE);
  });
  const advice = report.advice.flatMap(({ message, commands }) => [
    message,
    ...commands.map((command) => `  ${style("cyan", command)}`),
  ]);
  const none = "No agent loads a skill here. To install one: skillgauge add SOURCE NAME";
  return [
    report.skills.length > 0 ? [`  ${heading}`, ...sections] : [none],
    caveatsOf(report),
    [...report.agents.filter(({ skills }) => skills > 0).map(agentLine), ...usageNote(report)],
    advice,
  ]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join(NEWLINE))
    .join(NEWLINE.repeat(2));
}

function shortSource(source: string | null): string {
  const text = source?.replace(/^\w+:\/\/(www\.)?(github\.com\/)?/, "") ?? DASH;
  return text.length > SOURCE_WIDTH ? `…${text.slice(1 - SOURCE_WIDTH)}` : text;
}
