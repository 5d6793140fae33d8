import type { Catalog, CatalogEntry } from "../../catalog/schema.ts";
import { describeProfile } from "../../core/profile.ts";
import { DASH, excerpt, figure, plural } from "../../core/text.ts";
import { verdictLabel } from "../../score/verdict-words.ts";
import { TIERS, withInterval } from "../../score/words.ts";
import { type TableColumn, table } from "../table.ts";
import { NEWLINE, style } from "../terminal.ts";
import { caveatNotes } from "./caveats.ts";
import { modelTable, rankingTitle } from "./models.ts";

/** The leaderboard's columns and rows, for the terminal and for Markdown. */
export function leaderboard({ skills }: Catalog): { columns: TableColumn[]; rows: string[][] } {
  const names = new Map<string, number>();
  for (const { name } of skills) names.set(name, (names.get(name) ?? 0) + 1);
  const right = (title: string): TableColumn => ({ title, align: "right" });
  const row = (entry: CatalogEntry, index: number): string[] => {
    const { metrics, measurement } = entry;
    return [
      metrics.skill_score === null ? "" : String(index + 1),
      names.get(entry.name) === 1 ? entry.name : entry.id,
      tierLabel(entry),
      figure(metrics.skill_score),
      withInterval(metrics.quality_uplift, measurement?.uplift_interval),
      figure(metrics.trigger_accuracy),
      String(entry.context_tokens),
      figure(metrics.efficiency),
      String(metrics.installs_30d ?? DASH),
      entry.updated ?? DASH,
      [
        ...(measurement?.verdict ? [verdictLabel(measurement.verdict, measurement.on_suite)] : []),
        ...labels(entry),
      ].join(", "),
    ];
  };
  const figures = ["Score", "Uplift (95%)", "Trigger", "Tokens", "Efficiency", "Installs"].map(right);
  return {
    columns: [right("#"), { title: "Skill" }, { title: "Tier" }, ...figures, { title: "Updated" }, { title: "Notes" }],
    rows: skills.map(row),
  };
}

export function catalogView(catalog: Catalog): string {
  const models = catalog.models.map(
    ({ task_set, tasks, mode, entries }) =>
      `${style("bold", rankingTitle(task_set.name, tasks, mode))}${NEWLINE}${table(...modelTable(entries.map((entry) => [entry.model, entry])))}`,
  );
  return [...(catalog.count > 0 ? [skillsView(catalog)] : []), ...models].join(NEWLINE.repeat(2));
}

function skillsView(catalog: Catalog): string {
  const { columns, rows } = leaderboard(catalog);
  const thefts = catalog.rivalry.map(
    ({ skill, rival, prompts }) =>
      `  ${rival} took ${plural(prompts.length, "prompt")} from ${skill}, such as "${excerpt(prompts[0] ?? "", 60)}"`,
  );
  const partial = catalog.skills.some(({ measurement }) => measurement?.partial)
    ? " A partial run was cut down, and counts towards no tier."
    : "";
  const notes = caveatNotes(catalog.skills);
  return [
    table(columns, rows),
    "",
    ...(notes.length > 0 ? [...notes, ""] : []),
    ...(thefts.length > 0 ? [style("bold", "Rivals that fired instead:"), ...thefts, ""] : []),
    `${plural(catalog.count, "skill")}. ${profileLine(catalog)}`,
    style("dim", `${DASH} means not measured; catalog.json gives each reason.${partial}`),
  ].join(NEWLINE);
}

function tierLabel({ tier, tier_basis: basis }: CatalogEntry): string {
  return tier === null ? DASH : TIERS[tier] + (basis === "provisional" || basis === "unmeasured" ? ` (${basis})` : "");
}

/** What a reader must know before trusting a row's figures. */
function labels({ measurement, caveats, tier }: CatalogEntry): string[] {
  return [
    ...caveats.map(({ code }) => code),
    ...(measurement?.partial ? ["partial"] : []),
    ...(measurement?.stale ?? []).map((column) => `stale ${column}`),
    ...(tier === null ? ["fails check"] : []),
  ];
}

export function profileLine({ profile, rankings }: Catalog): string {
  if (!profile) return "Nothing is measured yet: run `skillgauge bench`.";
  const why =
    profile.chosen_by === "coverage"
      ? " No profile is named, so this is the one that covers most skills, imports and the embedded model last."
      : "";
  const others = rankings.length > 0 ? ` Ranked apart: ${rankings.map(describeProfile).join("; ")}.` : "";
  return `Profile: ${describeProfile(profile)}.${why}${others}`;
}
