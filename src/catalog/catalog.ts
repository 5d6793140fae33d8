import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { type Diagnostic, describeDiagnostic } from "../core/diagnostic.ts";
import { SkillgaugeError } from "../core/errors.ts";
import type { Emit } from "../core/events.ts";
import type { Reason } from "../core/measurement.ts";
import { BUILTIN_RUNNER, describeProfile, graderPart, IMPORTED_RUNNER, type WantedProfile } from "../core/profile.ts";
import type { AgentSkill, SkillContent } from "../core/skill.ts";
import { readContent } from "../library/content.ts";
import { type History, readHistory } from "../library/git.ts";
import { groupOf } from "../library/groups.ts";
import { type Library, loadLibrary } from "../library/library.ts";
import { hasOwnError } from "../library/lint/lint.ts";
import { readTiers } from "../library/tiers-file.ts";
import { chanceAmong } from "../score/caveats/chance.ts";
import { type Figures, SCORE_VERSION, suiteSize } from "../score/metrics.ts";
import { assessTier, type TierFacts, type TierResult } from "../score/tiers.ts";
import { MODELS_FOLDER, skillOfFile } from "../store/measurements.ts";
import type { InstallCounts } from "./installs.ts";
import { listedSkills } from "./listed.ts";
import {
  byCoverage,
  type Inspect,
  matches,
  type ProfileMeasurements,
  readProfiles,
  rivalryOf,
  type Summaries,
} from "./profiles.ts";
import { type CatalogQuery, type QueriedCatalog, queryCatalog } from "./query.ts";
import { type Assessment, assess, byRank, unusable } from "./row.ts";
import { type Catalog, type CatalogEntry, NOT_SERVED } from "./schema.ts";

export interface CatalogOptions extends WantedProfile {
  /** What relative paths start from. */
  cwd?: string;
  /** The folder that holds `measurements/`, if that is not the library's root. */
  out?: string;
  /** The address of a `skillgauge serve`. */
  installs?: string;
  /** The day that the catalog is for; today by default. */
  now?: Date;
  /** Receives a warning for each file that had to be left out. */
  onEvent?: Emit;
}

/** Ranks the skills at or below `target` on their measurements. It calls no model and writes nothing. */
export async function buildCatalog(target = ".", options: CatalogOptions & CatalogQuery = {}): Promise<QueriedCatalog> {
  const { catalog } = await openCatalog(target, options);
  return queryCatalog(catalog, options);
}

/** The catalog, with the library and the output folder that it was made from. */
export async function openCatalog(
  target: string,
  options: CatalogOptions & Pick<CompileOptions, "summaries">,
  skillsOf = listedSkills,
): Promise<{ catalog: Catalog; library: Library; out: string }> {
  const cwd = resolve(options.cwd ?? ".");
  const library = await loadLibrary(target, { cwd, out: options.out });
  const out = options.out === undefined ? library.root : resolve(cwd, options.out);
  const installs =
    options.installs === undefined ? undefined : await (await import("./installs.ts")).fetchInstalls(options.installs);
  const { catalog, problems, warnings } = await compileCatalog(library, out, {
    ...options,
    skills: skillsOf(library),
    counts: installs,
  });
  const broken = library.unloadable
    .filter(({ id }) => library.selected.has(id))
    .flatMap(({ diagnostics }) => diagnostics);
  const leftOut = [...broken, ...problems].filter(({ severity }) => severity === "error").map(describeDiagnostic);
  for (const message of [...leftOut, ...warnings]) options.onEvent?.({ type: "warning", message });
  return { catalog, library, out };
}

export function requireSkills({ count, models }: Catalog, target: string): void {
  if (count === 0 && models.length === 0)
    throw new SkillgaugeError(
      "no-skills",
      `No skill that loads was found in ${resolve(target)}.`,
      "Name a folder that holds a SKILL.md, or one above it.",
    );
}

interface CompileOptions extends Pick<CatalogOptions, "runner" | "model" | "judge" | "grader" | "now"> {
  counts?: InstallCounts;
  /** The skills to list; the library's selection by default. */
  skills?: AgentSkill[];
  /** For a caller that has read a skill's files already. */
  contentOf?: (skill: AgentSkill) => SkillContent;
  inspect?: Inspect;
  summaries?: Summaries;
}

interface CompiledCatalog {
  catalog: Catalog;
  /** By skill id. */
  tiers: Map<string, TierResult>;
  /** From tiers.yaml and from measurement files that cannot be read. */
  problems: Diagnostic[];
  warnings: string[];
}

interface SkillAssessments {
  skill: AgentSkill;
  facts: Pick<CatalogEntry, "group" | "reference_tokens" | "has_scripts" | "digest">;
  invalid: boolean;
  unmeasured: Assessment;
  byProfile: Map<ProfileMeasurements, Assessment>;
}

export async function compileCatalog(library: Library, out: string, options: CompileOptions): Promise<CompiledCatalog> {
  const skills = options.skills ?? library.skills.filter(({ id }) => library.selected.has(id));
  // Git works in its own processes while the files are read here.
  const pendingHistory = readHistory({ root: library.root, skills }, false);
  const { profiles, problems } = await readProfiles(out, options);
  const rows = skills.map((skill) => assessSkill(library, skill, profiles, options));
  for (const group of profiles) markChance(group, rows, library);
  const history = await pendingHistory;

  const ranked = profiles
    .map((group) => {
      const weights = rows.flatMap((row) => row.byProfile.get(group)?.weight || []);
      return { group, profile: group.profile, skills: weights.length, columns: weights.reduce((a, b) => a + b, 0) };
    })
    .filter(({ group }) => rows.some((row) => row.byProfile.has(group)))
    .sort(byCoverage)
    .map(({ group }) => group);
  const { primary, profile, warnings } = pickProfile(ranked, options, library);

  const today = (options.now ?? new Date()).toISOString().slice(0, 10);
  const { assigned, diagnostics } = readTiers(library);
  const faults = new Map(problems.map((problem) => [skillOfFile(problem.file), problem]));
  const tiers = new Map<string, TierResult>();
  const entries = rows.map((row) => {
    const { skill } = row;
    const unread = unusable(row.unmeasured, faults.get(skill.id));
    const assessment = (primary && row.byProfile.get(primary)) ?? unread;
    for (const each of row.byProfile.values()) warnings.push(...each.warnings);
    const facts: TierFacts = {
      assigned: assigned.get(skill.id)?.tier ?? "community",
      invalid: row.invalid,
      size: suiteSize(skill),
      drafted: Boolean(skill.suite?.draftedBy),
      imported: assessment.row.measurement?.runner === IMPORTED_RUNNER,
      measured: assessment.measured ?? unread.measured,
      elsewhere: [...row.byProfile].flatMap(([{ profile: other }, { measured }]) =>
        measured && other.runner !== IMPORTED_RUNNER ? { profile: describeProfile(other), measured } : [],
      ),
      updated: history?.bySkill.get(skill.id)?.updated ?? null,
      today,
      requireHelps: library.config.requireHelps,
    };
    const tier = assessTier(facts);
    tiers.set(skill.id, tier);
    return entryOf(row, assessment, facts, tier, history);
  });
  if (history?.shallow)
    warnings.push(
      "This is a shallow clone, so git cannot date every skill. Fetch the full history: git fetch --unshallow.",
    );

  const catalog: Catalog = {
    schema_version: 1,
    score_version: SCORE_VERSION,
    generated: today,
    profile,
    count: entries.length,
    skills: entries.sort(byRank),
    rankings: ranked
      .filter((group) => group !== primary)
      .map((group) => {
        const ranking = rankingOf(group, rows);
        return { ...group.profile, skills: ranking, rivalry: rivalryOf(group, ranking) };
      }),
    rivalry: rivalryOf(primary, entries),
    models: existsSync(join(out, MODELS_FOLDER))
      ? (await import("./models.ts")).modelLeaderboard(out, (problem) => problems.push(problem))
      : [],
  };
  return { catalog, tiers, problems: [...diagnostics, ...problems], warnings };
}

/** All that needs a skill's files, so that they are read once and not kept. */
function assessSkill(
  library: Library,
  skill: AgentSkill,
  profiles: ProfileMeasurements[],
  options: CompileOptions,
): SkillAssessments {
  const content = options.contentOf?.(skill) ?? readContent(library, skill);
  const installs = installsOf(skill.id, options.counts);
  const measured = profiles.filter(({ bySkill }) => bySkill.has(skill.id));
  return {
    skill,
    facts: {
      group: groupOf(library, skill),
      reference_tokens: content.referenceTokens,
      has_scripts: content.hasScripts,
      digest: content.digest,
    },
    invalid: hasOwnError(library, skill, content),
    unmeasured: assess(skill, content, undefined, installs),
    byProfile: new Map(measured.map((group) => [group, assess(skill, content, group.bySkill.get(skill.id), installs)])),
  };
}

/** The ranking is the whole library's, so that listing or installing one skill does not hide its rivals for luck. */
function markChance(group: ProfileMeasurements, rows: SkillAssessments[], library: Library): void {
  const listed = new Map(rows.map(({ skill, byProfile }) => [skill.id, byProfile.get(group)]));
  const chance = chanceAmong(
    library.skills.flatMap(
      ({ id }) => (listed.has(id) ? listed.get(id)?.uplift : group.bySkill.get(id)?.uplift?.figures) ?? [],
    ),
  );
  for (const assessment of listed.values()) assessment?.row.caveats.push(...chance(assessment.uplift));
}

function installsOf(id: string, counts: InstallCounts | undefined): Figures<number> {
  if (!counts) return { reason: { code: "no-counter", message: "No install counter was given (--installs URL)." } };
  const count = Object.hasOwn(counts, id) ? counts[id] : undefined;
  return count === undefined ? { reason: NOT_SERVED } : { figures: count };
}

/** `ranked` is best first. */
function pickProfile(
  ranked: ProfileMeasurements[],
  options: CompileOptions,
  library: Library,
): { primary?: ProfileMeasurements; profile: Catalog["profile"]; warnings: string[] } {
  const flagged = (options.runner ?? options.model ?? options.judge ?? options.grader) !== undefined;
  const wanted = flagged ? options : library.config.profile;
  const chosen_by = flagged ? "flag" : wanted ? "config" : "coverage";
  const fitting = ranked.filter(({ profile }) => matches(profile, wanted ?? {}));
  // What `bench` would measure with the same words comes first.
  const grader = wanted?.grader ?? library.config.profile?.grader ?? "pairwise";
  const literal = wanted?.model && {
    runner: wanted.runner ?? BUILTIN_RUNNER,
    model: wanted.model,
    judge: wanted.judge ?? wanted.model,
    ...graderPart(grader),
  };
  const primary = fitting.find(({ profile }) => literal && matches(profile, { ...literal, grader })) ?? fitting[0];
  const profile = primary?.profile ?? literal;
  const others = ranked.map((group) => describeProfile(group.profile)).join("; ");
  if (flagged && !primary && ranked.length > 0)
    throw new SkillgaugeError(
      "unknown-profile",
      "Nothing is measured under the profile that the flags name.",
      `There are measurements for: ${others}.`,
    );
  return {
    primary,
    profile: profile ? { ...profile, chosen_by } : null,
    warnings:
      !primary && ranked.length > 0
        ? [`Nothing is measured under the library's profile. There are measurements for: ${others}.`]
        : [],
  };
}

function entryOf(
  { skill, facts }: SkillAssessments,
  { row }: Assessment,
  tierFacts: TierFacts,
  tier: TierResult,
  history: History | null,
): CatalogEntry {
  return {
    id: skill.id,
    name: skill.name,
    description: skill.description,
    category: skill.category,
    tier: tier.tier,
    assigned_tier: tierFacts.assigned,
    tier_basis: tier.basis,
    tier_unmet: tier.unmet,
    updated: tierFacts.updated,
    context_tokens: skill.contextTokens,
    ...facts,
    has_benchmarks: skill.suite !== null,
    metrics: row.metrics,
    unmeasured: tierFacts.updated === null ? { ...row.unmeasured, updated: undated(history) } : row.unmeasured,
    caveats: row.caveats,
    measurement: row.measurement,
  };
}

function undated(history: History | null): Reason {
  if (!history) return { code: "no-git", message: "The library is not in a git repository." };
  return history.shallow
    ? { code: "shallow-clone", message: "The clone's history is too short to date this skill." }
    : { code: "uncommitted", message: "The skill has never been committed." };
}

function rankingOf(group: ProfileMeasurements, rows: SkillAssessments[]): Catalog["rankings"][number]["skills"] {
  return rows.flatMap(({ byProfile }) => byProfile.get(group)?.row ?? []).sort(byRank);
}
