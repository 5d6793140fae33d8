import type { Caveat, Reason } from "../../core/measurement.ts";
import type { AgentName } from "../agents.ts";
import type { SkillFigures } from "../figures.ts";
import type { Found } from "../loaded/find.ts";
import type { Listing, State } from "../loaded/listing.ts";
import type { Installed } from "../locks.ts";
import type { ForeignEntry } from "./skills-cli.ts";

export const USAGE_DAYS = 30;

/** One folder, however many links lead to it and however many agents read it. */
export interface ListedSkill {
  name: string;
  path: string;
  scope: "user" | "project" | "plugin";
  agents: AgentName[];
  /** In the agent where it costs most. */
  listing_tokens: number;
  source: string | null;
  modified: boolean | null;
  outdated: boolean | null;
  uses: number | null;
  shadowed_by: string | null;
  /** The names of the skills that compete with it in some agent's listing. */
  similar: string[];
  /** Where `path` leads, if it is a link. */
  link_target: string | null;
  /** The other paths at which an agent finds it. */
  other_paths: string[];
  installed_by: "skillgauge" | "skills" | "claude-code" | null;
  listings: { agent: AgentName; state: State; tokens: number }[];
  /** What its source said of the version that was installed. */
  tier: string | null;
  tier_basis: string | null;
  verdict: string | null;
  on_suite: { verdict: string; tasks: number } | null;
  caveats: Caveat[];
  /** Why `verdict`, `modified`, `outdated` or `uses` is `null`. */
  unmeasured: Record<string, Reason>;
}

export interface AgentSummary {
  agent: AgentName;
  /** Those that it loads. */
  skills: number;
  listing_tokens: number;
  /** In characters. `hides` are the paths of the skills that lose their description or, in Codex, their place. */
  budget: { limit: number; needed: number; hides: string[]; hides_at_200k: string[] } | null;
  /** The transcripts read. `null` without `--usage`, and for an agent whose transcripts are not read. */
  transcripts: number | null;
}

export interface Advice {
  code: string;
  message: string;
  /** Their paths. */
  skills: string[];
  commands: string[];
}

export interface ListReport {
  schema_version: 1;
  /** The sum over `skills`. `agents` has what each agent's turn costs. */
  listing_tokens: number;
  skills: ListedSkill[];
  agents: AgentSummary[];
  /** What no agent can load. */
  unloadable: { path: string; message: string }[];
  advice: Advice[];
}

/** A skill of the report, with what it was made from. */
export interface Row {
  skill: ListedSkill;
  places: [Found, ...Found[]];
  listings: Listing[];
  installed?: Installed;
  foreign?: ForeignEntry;
}

const NOT_MEASURED: Reason = { code: "not-measured", message: "Its source has not measured it." };

export function setFigures(
  skill: ListedSkill,
  { tier, tier_basis, verdict, on_suite, caveats, unmeasured }: SkillFigures,
): void {
  Object.assign(skill, { tier, tier_basis, verdict, on_suite, caveats });
  if (verdict === null) skill.unmeasured.verdict = unmeasured.quality_uplift ?? NOT_MEASURED;
  else delete skill.unmeasured.verdict;
}

/** Gives a fact its value, or the reason why it has none. */
export function settle<Key extends "uses" | "outdated">(
  skill: ListedSkill,
  key: Key,
  value: NonNullable<ListedSkill[Key]> | Reason,
): void {
  if (typeof value === "object") skill.unmeasured[key] = value;
  else {
    skill[key] = value;
    delete skill.unmeasured[key];
  }
}
