import { SkillgaugeError } from "../core/errors.ts";
import type { Profile } from "../core/measurement.ts";
import { describeProfile } from "../core/profile.ts";
import { excerpt } from "../core/text.ts";
import { type Change, changesBetween, hasVerdict, VERDICT_VALUES, type VerdictValue } from "../score/need-words.ts";
import type { Catalog } from "./schema.ts";

/** What is asked of a catalog. None of it changes catalog.json. */
export interface CatalogQuery {
  /** Only the skills of these plugins. */
  group?: string[];
  /** Only the skills that have one of these as either verdict. */
  verdict?: VerdictValue[];
  /** The model to compare the catalog's own with. */
  compare?: string;
}

export interface Comparison {
  /** The skills whose `on_suite` verdicts differ. One that either profile lacks is left out. */
  changes: { id: string; from: string; to: string }[];
  /** The old profile, and for each skill that changed, how. Its figures are in `rankings`. */
  compared: { profile: Profile; skills: { id: string; changes: Change[] }[] };
}

export type QueriedCatalog = Catalog & Partial<Comparison>;

export function queryCatalog(catalog: Catalog, { group, verdict, compare }: CatalogQuery): QueriedCatalog {
  requireGroups(catalog, group ?? []);
  requireVerdicts(verdict ?? []);
  const skills = catalog.skills.filter(
    (entry) =>
      (group?.some((name) => name === entry.group) ?? true) &&
      (verdict?.some((value) => hasVerdict(entry.measurement, value)) ?? true),
  );
  const ids = new Set(skills.map(({ id }) => id));
  const kept = ({ skill }: { skill: string }): boolean => ids.has(skill);
  const rankings = catalog.rankings.map((ranking) => ({
    ...ranking,
    skills: ranking.skills.filter(({ id }) => ids.has(id)),
    rivalry: ranking.rivalry?.filter(kept),
  }));
  const filtered = { ...catalog, count: skills.length, skills, rankings, rivalry: catalog.rivalry.filter(kept) };
  return compare === undefined ? filtered : { ...filtered, ...comparison(filtered, compare) };
}

function requireGroups({ skills }: Catalog, wanted: string[]): void {
  const groups = [...new Set(skills.flatMap(({ group }) => group ?? []))].sort();
  const unknown = wanted.find((name) => !groups.includes(name));
  if (unknown === undefined) return;
  const alike = groups.filter((name) => name.toLowerCase().includes(unknown.toLowerCase()));
  throw new SkillgaugeError(
    "unknown-group",
    `No skill here is in the group "${unknown}".`,
    groups.length === 0
      ? "A group is a plugin's name, and no skill here is in a plugin. Name a folder instead."
      : `The groups ${alike.length > 0 ? "like it " : ""}are: ${excerpt((alike.length > 0 ? alike : groups).join(", "), 600)}`,
  );
}

function requireVerdicts(wanted: string[]): void {
  const unknown = wanted.find((value) => !VERDICT_VALUES.some((known) => known === value));
  if (unknown !== undefined)
    throw new SkillgaugeError(
      "bad-option",
      `"${unknown}" is not a verdict.`,
      `Give any of ${VERDICT_VALUES.join(", ")}.`,
    );
}

/** Of the profiles with this model, the one that differs least from the catalog's own. */
export function rankingFor({ profile, rankings }: Catalog, model: string): Catalog["rankings"][number] {
  const likeness = ({ runner, judge, grader }: Profile): number =>
    4 * Number(runner === profile?.runner) + 2 * Number(grader === profile?.grader) + Number(judge === profile?.judge);
  const [found] = rankings.filter((ranking) => ranking.model === model).sort((a, b) => likeness(b) - likeness(a));
  if (found) return found;
  const isOwn = profile?.model === model;
  throw new SkillgaugeError(
    "unknown-profile",
    isOwn
      ? `${model} is the model that is ranked, so it cannot be the old one too.`
      : `Nothing is measured on ${model}.`,
    rankings.length === 0
      ? "A comparison takes two models. Measure another with `skillgauge bench --model MODEL`."
      : `${isOwn ? "Name the new one with --model. " : ""}There are other measurements for: ${rankings.map(describeProfile).join("; ")}.`,
  );
}

function comparison(catalog: Catalog, model: string): Comparison {
  const { skills: rows, rivalry: _, ...profile } = rankingFor(catalog, model);
  const before = new Map(rows.map((row) => [row.id, row]));
  const changes = catalog.skills.flatMap(({ id, measurement }) => {
    const [from, to] = [before.get(id)?.measurement?.on_suite?.verdict, measurement?.on_suite?.verdict];
    return from && to && from !== to ? { id, from, to } : [];
  });
  const skills = catalog.skills.map((entry) => ({
    id: entry.id,
    changes: changesBetween(before.get(entry.id), entry),
  }));
  return { changes, compared: { profile, skills: skills.filter((skill) => skill.changes.length > 0) } };
}
