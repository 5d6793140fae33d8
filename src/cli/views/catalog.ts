import type { CatalogQuery } from "../../catalog/query.ts";
import type { Catalog, CatalogEntry } from "../../catalog/schema.ts";
import { describeProfile } from "../../core/profile.ts";
import { DASH, excerpt, figure, plural } from "../../core/text.ts";
import { doubtsOf, namer } from "../../score/name-words.ts";
import { verdictLabel } from "../../score/verdict-words.ts";
import { TIERS, withInterval } from "../../score/words.ts";
import { right, type TableColumn, table } from "../table.ts";
import { NEWLINE, style } from "../terminal.ts";
import { caveatNotes } from "./caveats.ts";
import { comparisonOf } from "./compare.ts";
import { needTotals, scoreCell, TO_RETIRE, withoutLines } from "./library.ts";
import { modelTable, rankingTitle } from "./models.ts";

const THEFTS_SHOWN = 10;

/**
 * The leaderboard's columns and rows, for the terminal and for Markdown. A skill keeps its rank in the `whole` catalog.
 * A list by verdict is one to act on, so it gives each skill's folder and fewer columns.
 */
export function leaderboard(
  { skills }: Catalog,
  whole: Catalog,
  query: CatalogQuery,
): { columns: TableColumn[]; rows: string[][] } {
  const nameOf = query.verdict ? (id: string): string => id : namer(whole.skills);
  const ranks = new Map(whole.skills.map(({ id }, index) => [id, String(index + 1)]));
  const isGrouped = new Set(skills.map(({ group }) => group)).size > 1;
  const row = (entry: CatalogEntry): string[] => {
    const { metrics, measurement } = entry;
    return [
      metrics.skill_score === null ? "" : (ranks.get(entry.id) ?? ""),
      nameOf(entry.id),
      entry.group ?? "",
      tierLabel(entry),
      scoreCell(metrics.skill_score, measurement),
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
  const columns = [
    right("#"),
    ...["Skill", "Group", "Tier"].map((title) => ({ title })),
    ...figures,
    { title: "Updated" },
    { title: "Notes" },
  ];
  const hidden = query.verdict ? ["Group", "Tier", "Efficiency", "Installs", "Updated"] : isGrouped ? [] : ["Group"];
  const isShown = (_: unknown, at: number): boolean => !hidden.includes(columns[at]?.title ?? "");
  return { columns: columns.filter(isShown), rows: skills.map((entry) => row(entry).filter(isShown)) };
}

export function catalogView(catalog: Catalog, whole: Catalog, query: CatalogQuery): string {
  if (query.compare !== undefined) {
    const {
      columns,
      rows,
      notes,
      totals: [counts = "", ...totals],
    } = comparisonOf(catalog, query.compare);
    return [table(columns, rows), "", ...notes, "", style("bold", counts), ...totals].join(NEWLINE);
  }
  const models = (query.verdict || query.group ? [] : catalog.models).map(
    ({ task_set, tasks, mode, entries }) =>
      `${style("bold", rankingTitle(task_set.name, tasks, mode))}${NEWLINE}${table(...modelTable(entries.map((entry) => [entry.model, entry])))}`,
  );
  return [...(whole.count > 0 ? [skillsView(catalog, whole, query)] : []), ...models].join(NEWLINE.repeat(2));
}

function skillsView(catalog: Catalog, whole: Catalog, query: CatalogQuery): string {
  const [totals = "", ...retire] = totalLines(catalog, whole, query);
  if (catalog.count === 0) return [totals, profileLine(catalog)].join(NEWLINE);
  const { columns, rows } = leaderboard(catalog, whole, query);
  const nameOf = namer(whole.skills);
  const rivalry = query.verdict ? [] : catalog.rivalry.toSorted((a, b) => b.prompts.length - a.prompts.length);
  const thefts = rivalry
    .slice(0, THEFTS_SHOWN)
    .map(
      ({ skill, rival, prompts }) =>
        `  ${rival} took ${plural(prompts.length, "prompt")} from ${nameOf(skill)}, such as "${excerpt(prompts[0] ?? "", 60)}"`,
    );
  if (rivalry.length > thefts.length) thefts.push(`  …and ${rivalry.length - thefts.length} more, which --json lists.`);
  const partial = catalog.skills.some(({ measurement }) => measurement?.partial)
    ? " A partial run was cut down, and counts towards no tier."
    : "";
  const notes = caveatNotes(catalog.skills);
  const next = query.verdict
    ? "Next: before retiring one, read its tasks, which may only be too easy. `skillgauge serve` shows them, with the answers."
    : `Next: add ${TO_RETIRE} to list those.`;
  return [
    table(columns, rows),
    "",
    ...(notes.length > 0 ? [...notes, ""] : []),
    ...(thefts.length > 0 ? [style("bold", "Rivals that fired instead:"), ...thefts, ""] : []),
    profileLine(catalog),
    style("dim", `${DASH} means not measured; catalog.json gives each reason.${partial}`),
    style("bold", totals),
    ...retire,
    ...(retire.length > 0 ? [next] : []),
  ].join(NEWLINE);
}

/** How many skills are listed and with what result, then those that the model does as well without. */
export function totalLines({ skills, count }: Catalog, whole: Catalog, { verdict, group }: CatalogQuery): string[] {
  const anyOf = new Intl.ListFormat("en-GB", { type: "disjunction" });
  const asked = [verdict && `the verdict ${anyOf.format(verdict)}`, group && `the group ${anyOf.format(group)}`].filter(
    Boolean,
  );
  const matching = `${count} of ${plural(whole.count, "skill")} ${count === 1 ? "has" : "have"} ${asked.join(" and ")}`;
  const of = ({ measurement }: CatalogEntry): CatalogEntry["measurement"] => measurement;
  if (count === 0) return [`${matching}. Of all ${needTotals(whole.skills.map(of))}`];
  const nameOf = namer(whole.skills);
  return [
    needTotals(skills.map(of), asked.length > 0 ? matching : undefined),
    ...withoutLines(
      skills.map((entry) => ({
        name: nameOf(entry.id),
        result: of(entry),
        doubts: doubtsOf(entry.caveats, entry.measurement?.partial),
      })),
    ),
  ];
}

function tierLabel({ tier, tier_basis: basis }: CatalogEntry): string {
  return tier === null ? DASH : TIERS[tier] + (basis === "provisional" || basis === "unmeasured" ? ` (${basis})` : "");
}

/** What a reader must know before trusting a row's figures. */
function labels({ measurement, caveats, tier }: CatalogEntry): string[] {
  return [
    ...doubtsOf(caveats, measurement?.partial),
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
