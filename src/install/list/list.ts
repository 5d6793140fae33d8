import { existsSync } from "node:fs";
import { relative, sep } from "node:path";
import { SkillgaugeError } from "../../core/errors.ts";
import { groupBy } from "../../core/lists.ts";
import type { Reason } from "../../core/measurement.ts";
import { compareText } from "../../core/text.ts";
import { sum } from "../../stats/moments.ts";
import { figuresIn } from "../figures.ts";
import { isIntact, isLink } from "../installed.ts";
import type { FindOptions, Found } from "../loaded/find.ts";
import { type AgentListing, isShown, readListings, tokensOf } from "../loaded/listing.ts";
import { findLocks, type Installed, readInstalled } from "../locks.ts";
import { realPath, withTilde } from "../paths.ts";
import type { SourceOptions } from "../source.ts";
import { advise } from "./advice.ts";
import { type AgentSummary, type ListedSkill, type ListReport, type Row, setFigures } from "./report.ts";
import { alikePairs } from "./similar.ts";
import { foreignEntryFinder, matchesHash } from "./skills-cli.ts";

export type ListOptions = FindOptions & SourceOptions & { outdated?: boolean; usage?: boolean };

const NO_LOCK: Reason = { code: "no-lock", message: "No lock records where it came from." };
const NO_FIGURES: Reason = { code: "other-installer", message: "Another tool installed it, and kept no figures." };
const NO_HASH: Reason = { code: "no-hash", message: "Its installer kept no hash to compare it with." };
const notAsked = (flag: string): Reason => ({ code: "not-asked", message: `Add ${flag}.` });

/** What the user's agents load here. It writes nothing, and only `outdated` uses the network. */
export async function list(options: ListOptions): Promise<ListReport> {
  const { rows, listings, installed, unloadable } = readRows(options);
  markSimilar(rows);
  const transcripts = options.usage ? await (await import("./usage.ts")).countUses(rows, options) : undefined;
  if (options.outdated) await (await import("./outdated.ts")).askSources(rows, options);
  const skills = rows.map(({ skill }) => skill);
  const paths = new Map(rows.map(({ skill, places }) => [places[0].real, skill.path]));
  const pathsOf = (found: Found[]): string[] => found.flatMap(({ real }) => paths.get(real) ?? []);
  const agents = listings.map(
    ({ agent, skills: all, budget }): AgentSummary => ({
      agent,
      skills: all.filter(({ state }) => ["listed", "over-budget", "manual"].includes(state)).length,
      listing_tokens: sum(all.map(tokensOf)),
      budget: budget && {
        limit: budget.limit,
        needed: budget.needed,
        hides: pathsOf(budget.hides),
        hides_at_200k: pathsOf(budget.hidesAt200k),
      },
      transcripts: transcripts?.get(agent) ?? null,
    }),
  );
  const missing = installed.filter(({ target }) => !existsSync(target));
  const total = sum(skills.map((skill) => skill.listing_tokens));
  const advice = advise({ rows, agents, unloadable, missing, usage: options.usage ?? false });
  return { schema_version: 1, listing_tokens: total, skills, agents, unloadable, advice };
}

export function readRows(options: ListOptions): Pick<ListReport, "unloadable"> & {
  rows: Row[];
  listings: AgentListing[];
  installed: Installed[];
} {
  const { listings, found } = readListings(options);
  const installed = readLocks(options);
  const locked = new Map(installed.map((each) => [realPath(each.target), each]));
  const byReal = groupBy(
    listings.flatMap(({ skills }) => skills),
    ({ real }) => real,
  );
  const foreignOf = foreignEntryFinder(options);
  const pathOf = ({ folder, root }: Found): string =>
    root.scope === "project" ? relative(options.cwd, folder).split(sep).join("/") : withTilde(folder, options.home);
  const unloadable: ListReport["unloadable"] = [];
  const rows = [...groupBy(found, ({ real }) => real)].flatMap(([real, places]): Row | Row[] => {
    const all = byReal.get(real) ?? [];
    const loaded = all.filter(({ state }) => state !== "unloadable");
    const own = places.find(({ folder }) => !isLink(folder)) ?? places[0];
    if (!loaded[0]) {
      for (const path of new Set(places.map(pathOf))) unloadable.push({ path, message: all[0]?.fault ?? "" });
      return [];
    }
    const entry = locked.get(real);
    const foreign = entry ? undefined : foreignOf(own);
    const matches = entry ? isIntact(real, entry.entry.files) : foreign ? matchesHash(real, foreign) : null;
    const shadowedBy = loaded.find((each) => each.shadowedBy)?.shadowedBy;
    const isKnown = Boolean(entry ?? foreign ?? own.plugin);
    const skill: ListedSkill = {
      name: loaded[0].name,
      path: pathOf(own),
      scope: own.root.scope,
      agents: loaded.map(({ agent }) => agent),
      listing_tokens: Math.max(...loaded.map(tokensOf)),
      source: entry?.entry.source ?? foreign?.source ?? own.plugin ?? null,
      modified: matches === null ? null : !matches,
      outdated: null,
      uses: null,
      shadowed_by: shadowedBy ? pathOf(shadowedBy) : null,
      similar: [],
      link_target: isLink(own.folder) ? withTilde(real, options.home) : null,
      other_paths: [...new Set(places.map(pathOf))].filter((path) => path !== pathOf(own)),
      installed_by: entry ? "skillgauge" : foreign ? "skills" : own.plugin ? "claude-code" : null,
      listings: all.map((each) => ({ agent: each.agent, state: each.state, tokens: tokensOf(each) })),
      tier: null,
      tier_basis: null,
      verdict: null,
      on_suite: null,
      caveats: [],
      unmeasured: {
        verdict: isKnown ? NO_FIGURES : NO_LOCK,
        ...(matches === null && { modified: isKnown ? NO_HASH : NO_LOCK }),
        outdated: options.outdated ? (isKnown ? NO_HASH : NO_LOCK) : notAsked("--outdated"),
        uses: notAsked("--usage"),
      },
    };
    if (entry) setFigures(skill, figuresIn(entry.entry));
    return { skill, places, listings: loaded, installed: entry, foreign };
  });
  rows.sort((a, b) => compareText(a.skill.name, b.skill.name) || compareText(a.skill.path, b.skill.path));
  return { rows, listings, installed, unloadable };
}

/** A damaged lock takes only its own facts out of the list. */
function readLocks(options: ListOptions): Installed[] {
  const sound = new Map<string, Installed>();
  for (const lock of findLocks(options)) {
    try {
      for (const each of readInstalled([lock], options)) if (!sound.has(each.location)) sound.set(each.location, each);
    } catch (error) {
      if (!(error instanceof SkillgaugeError)) throw error;
      options.warn(`${error.message} ${error.hint}`);
    }
  }
  return [...sound.values()];
}

/** Two skills compete only where one agent lists both. */
function markSimilar(rows: Row[]): void {
  const shown = rows.filter(({ listings }) => listings.some(isShown));
  const agentsOf = ({ listings }: Row): string[] => listings.filter(isShown).map(({ agent }) => agent);
  for (const pair of alikePairs(shown.map(({ listings }) => listings[0]?.description ?? ""))) {
    const [a, b] = pair.map((position) => shown[position]);
    if (!a || !b || !agentsOf(a).some((agent) => agentsOf(b).includes(agent))) continue;
    a.skill.similar.push(b.skill.name);
    b.skill.similar.push(a.skill.name);
  }
  for (const { skill } of shown) skill.similar = [...new Set(skill.similar)];
}
