import { z } from "zod";
import type { BundledFile } from "../catalog/bundle.ts";
import { SkillgaugeError } from "../core/errors.ts";
import { isObject, type JsonObject } from "../core/json.ts";
import { caveatSchema, reasonSchema } from "../core/measurement.ts";
import type { AgentSkill } from "../core/skill.ts";
import { plural } from "../core/text.ts";
import type { DownloadOptions } from "./download.ts";
import type { Place } from "./lock.ts";

const figure = z.number().nullable();

/** The part of a catalog's entry that `add` reads, kept loose so that a later release's catalog still installs. */
export const listedSchema = z.object({
  id: z.string(),
  name: z.string(),
  digest: z.string(),
  tier: z.string().nullable(),
  tier_basis: z.string().nullish(),
  has_scripts: z.boolean().optional(),
  metrics: z.object({ skill_score: figure, quality_uplift: figure, trigger_accuracy: figure }),
  unmeasured: z.record(z.string(), reasonSchema).optional(),
  caveats: z.array(caveatSchema).optional(),
  measurement: z
    .object({
      model: z.string(),
      runner: z.string().optional(),
      uplift_interval: z.tuple([z.number(), z.number()]).nullish(),
      verdict: z.string().nullish(),
      on_suite: z.object({ verdict: z.string(), tasks: z.number() }).nullish(),
      stale: z.array(z.string()).optional(),
      partial: z.boolean().optional(),
    })
    .nullish(),
});

export type Listed = z.infer<typeof listedSchema>;

/** A skill that a source has. */
export interface Offer {
  id: string | null;
  name: string;
  /** Its name in a site's index, which is unique where `name` is not. */
  alias?: string;
  /** Safe as one part of a path. */
  folder: string;
  /** `null` when the source has no catalog, or the catalog does not list it. */
  listed: Listed | null;
  /** Its record, for a folder or a repository. */
  skill?: AgentSkill;
  /** Whether the source has a file at this path from the skill's folder. A site cannot tell. */
  has?(path: string): boolean;
  /** `null` when the download does not match the index's digest. */
  fetch(): Promise<BundledFile[] | null>;
}

export type SourceOptions = Place & DownloadOptions & { warn: (message: string) => void };

export interface Source {
  /** Free of credentials: it is printed and goes into the lock. */
  label: string;
  commit: string | null;
  /** The library's folder in a repository, if that is not its root. */
  path?: string;
  offers: Offer[];
  close?(): void;
}

/** The `skills` CLI's mark for a skill that only its repository's maintainers use. */
export function isInternal({ metadata }: JsonObject): boolean {
  return isObject(metadata) && (metadata.internal === true || metadata.internal === "true");
}

/** The offers that the user's ids and names mean. With none given, a source's only skill. */
export function choose(
  { label, offers }: Source,
  wanted: string[],
  all: boolean,
  hint = "Name the ones to install, or add --all.",
): Offer[] {
  if (offers.length === 0)
    throw new SkillgaugeError("no-skills", `${label} has no skill that loads.`, "Check the address or the path.");
  if (all || (wanted.length === 0 && offers.length === 1)) return offers;
  const forOthers = offers.filter(({ skill }) => !skill || !isInternal(skill.frontmatter));
  if (wanted.length === 0 && forOthers.length === 1) return forOthers;
  if (wanted.length === 0) {
    const message = [`${label} has ${plural(offers.length, "skill")}:`, ...listOf(offers, 40)];
    throw new SkillgaugeError("name-needed", message, hint);
  }
  return [...new Set(wanted.map((text) => find(offers, text, label)))];
}

function find(offers: Offer[], text: string, label: string): Offer {
  const key = text.normalize("NFKC");
  const named = offers.filter(({ name }) => name.normalize("NFKC") === key);
  const id = text.replaceAll("\\", "/").replace(/^\.\/(?=.)|\/(SKILL\.md)?$/g, "");
  const exact = offers.filter((offer) => offer.id === id);
  const aliased = offers.filter(({ alias }) => alias === text);
  const found = [exact, named, aliased].find(({ length }) => length > 0) ?? [];
  const [offer, other] = found;
  if (offer && !other) return offer;
  if (offer) {
    const message = [
      `"${text}" is the name of ${plural(found.length, "skill")} in ${label}:`,
      ...listOf(found, found.length, true),
    ];
    throw new SkillgaugeError("ambiguous-name", message, "Name the one that you mean by its id.");
  }
  const message = [`${label} has no skill with the id or name "${text}". It has:`, ...listOf(offers, 40)];
  throw new SkillgaugeError("unknown-skill", message, "Name one of those.");
}

function listOf(offers: Offer[], most: number, byId = false): string[] {
  const lines = offers
    .slice(0, most)
    .map(({ id, name }) => (id === null || id === name ? name : byId ? id : `${name} (${id})`));
  const rest = offers.length > most ? [`…and ${offers.length - most} more`] : [];
  return [...lines, ...rest].map((line) => `  ${line}`);
}
