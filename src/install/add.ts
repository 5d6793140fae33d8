import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { bundleDigest } from "../catalog/bundle.ts";
import { SkillgaugeError } from "../core/errors.ts";
import { isInside } from "../core/files.ts";
import type { Tier } from "../score/tiers.ts";
import { figuresOf, type Refusal, type SkillFigures, tierRefusal } from "./figures.ts";
import { respelt, toLockPath } from "./lock.ts";
import { findLocks, projectLock, readInstalled, type Scope, userLock } from "./locks.ts";
import { openSource } from "./open-source.ts";
import { type Action, entryFor, fetchChecked, type Placement, type PlaceOptions, place } from "./place.ts";
import { isMarkedInternal, type OnReview, type Review, review } from "./review.ts";
import { choose, isInternal, type Offer, type SourceOptions } from "./source.ts";

export interface InstallOptions extends SourceOptions, PlaceOptions {
  minTier?: Tier;
  /** Called for each skill before anything is written. */
  onReview?: OnReview;
}

export interface AddOptions extends InstallOptions {
  /** Absolute. Each gets a folder for each skill. */
  folders: string[];
  /** Whose lock records the install. */
  scope: Scope;
  all?: boolean;
}

export interface AddedSkill extends SkillFigures, Review {
  /** Of its files; `null` if they were not fetched. */
  digest: string | null;
  /** Empty unless the whole command succeeded. */
  installs: { path: string; action: Action }[];
  refused: Refusal | null;
}

export interface AddReport {
  schema_version: 1;
  /** When one skill is refused, none is installed. */
  ok: boolean;
  dry_run: boolean;
  /** `null` when the lock was restored. */
  source: string | null;
  commit: string | null;
  skills: AddedSkill[];
}

export type SkillPlacement = Placement & { skill: AddedSkill };

export async function add(address: string, wanted: string[], options: AddOptions): Promise<AddReport> {
  // An unreadable lock stops the command before a download is counted.
  readInstalled(findLocks(options), options);
  const lock = options.scope === "user" ? userLock(options) : projectLock(options);
  const isSkipped = ({ name }: Offer, internal: boolean): boolean => {
    if (options.all && internal) options.warn(`Skipped ${name}, which is marked internal. Name it to install it.`);
    return Boolean(options.all) && internal;
  };
  const source = await openSource(address, options);
  try {
    const offers = choose(source, wanted, options.all ?? false).filter(
      (offer) => !isSkipped(offer, isInternal(offer.skill?.frontmatter ?? {})),
    );
    requireOwnFolders(offers, options);
    const chosen = new Map(offers.map((offer) => [offer, addedSkill(figuresOf(offer), options)]));
    const placements: SkillPlacement[] = [];
    for (const [offer, skill] of chosen) {
      if (!noneRefused([...chosen.values()])) break;
      const { files, refused = null } = await fetchChecked(offer);
      Object.assign(skill, { refused, digest: files && bundleDigest(files) });
      if (!files || refused) break;
      if (isSkipped(offer, isMarkedInternal(files))) {
        chosen.delete(offer);
        continue;
      }
      Object.assign(skill, review(offer, files));
      for (const target of options.folders.map((folder) => join(folder, offer.folder))) {
        const entry = respelt(entryFor(toLockPath(target, options), source, offer, files), options, lock);
        placements.push({ skill, target, files, lock, entry });
      }
    }
    if (chosen.size === 0)
      throw new SkillgaugeError(
        "no-skills",
        `Every skill of ${source.label} is marked internal.`,
        "Name the one to install.",
      );
    return await install([...chosen.values()], placements, { source: source.label, commit: source.commit }, options);
  } finally {
    source.close?.();
  }
}

export function addedSkill(figures: SkillFigures, { minTier }: InstallOptions): AddedSkill {
  return { ...figures, digest: null, hints: [], needs: [], installs: [], refused: tierRefusal(figures, minTier) };
}

export function noneRefused(skills: { refused: Refusal | null }[]): boolean {
  return skills.every(({ refused }) => refused === null);
}

export async function install(
  skills: AddedSkill[],
  placements: SkillPlacement[],
  origin: Pick<AddReport, "source" | "commit">,
  options: InstallOptions,
): Promise<AddReport> {
  if (noneRefused(skills)) {
    for (const skill of skills) options.onReview?.(skill.name, skill);
    const steps = await place(placements, options);
    for (const { skill, obstacle } of steps) skill.refused ??= obstacle ?? null;
    if (noneRefused(skills))
      for (const { skill, target, action } of steps) skill.installs.push({ path: toLockPath(target, options), action });
  }
  return { schema_version: 1, ok: noneRefused(skills), dry_run: options.dryRun ?? false, ...origin, skills };
}

/** Not even --force may put two skills in one folder, or a skill over its own source or the project. */
function requireOwnFolders(offers: Offer[], { folders, cwd }: AddOptions): void {
  const taken = new Map<string, Offer>();
  for (const offer of offers) {
    const other = taken.get(offer.folder);
    if (other) {
      const message = `${other.id ?? other.name} and ${offer.id ?? offer.name} would both be installed as ${offer.folder}.`;
      throw new SkillgaugeError("name-clash", message, "Name only one of them, or install each with its own --dest.");
    }
    taken.set(offer.folder, offer);
    for (const folder of folders.filter((path) => existsSync(path))) {
      const target = join(realpathSync(folder), offer.folder);
      const held = [offer.skill?.directory, cwd].find((path) => path !== undefined && isInside(target, path));
      if (held === undefined) continue;
      const message = `Installing in ${target} would replace ${held === cwd ? "the current folder" : "the skill's source"}.`;
      throw new SkillgaugeError("dest-in-use", message, "Name another folder with --dest DIR.");
    }
  }
}
