import { DASH, figure, plural } from "../../core/text.ts";
import type { FigureChange, FileChange } from "../../install/differences.ts";
import { shellWord } from "../../install/paths.ts";
import type { UpdatedSkill, UpdateReport } from "../../install/update.ts";
import { NEWLINE, style } from "../terminal.ts";
import { caveatLines } from "./caveats.ts";

const TITLES = {
  tier: "Tier",
  skill_score: "Score",
  quality_uplift: "Uplift",
  verdict: "Verdict",
  trigger_accuracy: "Trigger",
  model: "Model",
  caveats: "Caveats",
};
const SHOWN_FILES = 20;
const SHOWN_LINES = 20;

export function updateView({ ok, skills, dry_run: dryRun }: UpdateReport): string {
  const blocks = skills
    .filter(({ status, figure_changes: figures }) => status !== "current" || figures.length > 0)
    .map((skill) => skillView(skill, dryRun));
  const count = (test: (skill: UpdatedSkill) => boolean): number => skills.filter(test).length;
  const [updated, current] = [count((skill) => skill.updated), count(({ status }) => status === "current")];
  const summary = [
    updated > 0 && `${dryRun ? "Would update" : "Updated"} ${plural(updated, "skill")}.`,
    (current > 0 || skills.length === 0) && `${plural(current, "skill is", "skills are")} up to date.`,
    ok && dryRun && updated > 0 && "Run this again without --dry-run to do so.",
  ].filter(Boolean);
  return [...blocks, ...(summary.length > 0 ? [summary.join(" ")] : [])].join(NEWLINE.repeat(2));
}

/** What to say when the update was refused. */
export function updateEnding({ skills }: UpdateReport): string {
  const free = skills.filter(({ status, refused }) => status === "outdated" && !refused);
  const shared = (skill: UpdatedSkill): boolean => skills.some(({ name, refused }) => refused && name === skill.name);
  const names = new Set(free.map((skill) => shellWord(shared(skill) ? skill.path : skill.name)));
  return `Nothing was updated.${names.size > 0 ? ` For the others alone: skillgauge update ${[...names].join(" ")}` : ""}`;
}

function skillView(skill: UpdatedSkill, whole: boolean): string {
  const { name, path, source, status, changes } = skill;
  const state = {
    outdated: `from ${source}`,
    current: "has the same files, and new figures",
    edited: "has local edits, which stay; its source has no new version",
    kept: `has local edits, which stay. To see its newer version: skillgauge update ${shellWord(path)} --force --dry-run`,
    gone: `is no longer in ${source}, and stays as it is`,
  }[status];
  const files = whole ? changes : changes.slice(0, SHOWN_FILES);
  // A short change is worth reading in any case.
  const withLines = whole || changes.flatMap(({ diff }) => diff ?? []).length <= SHOWN_LINES;
  return [
    `${style("bold", name)} (${path}) ${state}`,
    ...skill.figure_changes.map(figureLine),
    ...(status === "outdated" ? [...unchangedFigures(skill), ...caveatLines(skill.caveats)] : []),
    ...files.flatMap((file) => [fileLine(file), ...(withLines ? (file.diff ?? []).map(diffLine) : [])]),
    ...(files.length < changes.length ? [`…and ${changes.length - files.length} more files`] : []),
  ].join(`${NEWLINE}  `);
}

function unchangedFigures({ figure_changes: changes, model }: UpdatedSkill): string[] {
  if (changes.length > 0) return [];
  return [model === null ? "Neither version was measured." : "Its figures are the same."];
}

function figureLine({ figure: key, from, to }: FigureChange): string {
  const shown = (value: FigureChange["to"]): string => (typeof value === "number" ? figure(value) : (value ?? DASH));
  return `${TITLES[key].padEnd(9)} ${shown(from)} → ${shown(to)}`;
}

function fileLine({ path, change, diff }: FileChange): string {
  const count = (sign: string): string => `${sign}${diff?.filter((line) => line.startsWith(sign)).length}`;
  return `${change.padEnd(9)} ${path}${diff ? ` (${count("+")} ${count("-")})` : ""}`;
}

function diffLine(line: string): string {
  return `  ${style(line.startsWith("+") ? "green" : line.startsWith("-") ? "red" : "dim", line)}`;
}
