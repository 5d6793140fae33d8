import { existsSync } from "node:fs";
import { bundleDigest } from "../catalog/bundle.ts";
import { SkillgaugeError } from "../core/errors.ts";
import { isInside } from "../core/files.ts";
import { type InstallOptions, noneRefused } from "./add.ts";
import { type FigureChange, type FileChange, figureChanges, fileChanges } from "./differences.ts";
import { earlierVersions } from "./earlier.ts";
import { figuresIn, figuresOf, lockedFigures, type Refusal, type SkillFigures, tierRefusal } from "./figures.ts";
import { isIntact } from "./installed.ts";
import { bySource, offerFor, withLockedSource } from "./locked-source.ts";
import {
  findLocks,
  type Installed,
  isNamed,
  noLock,
  readInstalled,
  requireConfined,
  type Selection,
  select,
  shownPath,
  warnIfGlobal,
} from "./locks.ts";
import { shellWord } from "./paths.ts";
import { entryFor, fetchChecked, type Placement, place } from "./place.ts";
import { type Review, review } from "./review.ts";
import type { Source } from "./source.ts";

/** Its figures are those that the source gives now. */
export interface UpdatedSkill extends SkillFigures, Review {
  path: string;
  source: string;
  /**
   * `edited`: the source has nothing new, and the local edits stay. `kept`: it has a newer version, and they stay all the
   * same. `gone`: it no longer has the skill.
   */
  status: "current" | "edited" | "kept" | "outdated" | "gone";
  /** Whether its files were replaced, or in a dry run would be. */
  updated: boolean;
  changes: FileChange[];
  figure_changes: FigureChange[];
  refused: Refusal | null;
}

export interface UpdateReport {
  schema_version: 1;
  /** When one skill is refused, none is updated. */
  ok: boolean;
  dry_run: boolean;
  skills: UpdatedSkill[];
}

type Options = InstallOptions & Selection;
type Plan = { skill: UpdatedSkill; placement?: Placement };

export async function update(names: string[], options: Options): Promise<UpdateReport> {
  const plans: Plan[] = [];
  const chosen = chooseInstalled(names, options);
  const earlier = await earlierVersions(chosen);
  for (const group of bySource(chosen)) {
    await withLockedSource(group[0], options, async (source) => {
      for (const each of group) {
        const mayReplace = Boolean(options.force) || earlier.has(each.location);
        plans.push(await plan(each, source, { ...options, mayReplace, named: names.length > 0 }));
      }
    });
  }
  const skills = plans.map(({ skill }) => skill);
  for (const skill of names.length > 0 ? skills : []) {
    const hint = `Keep it as it is, or run \`skillgauge remove ${shellWord(skill.path)}\`.`;
    if (skill.status === "gone")
      skill.refused = { code: "gone", message: `${skill.source} no longer has ${skill.name}.`, hint };
  }
  for (const skill of skills) options.onReview?.(skill.name, skill);
  const placements = plans.flatMap(({ skill, placement }) => (placement ? { ...placement, skill } : []));
  // Once one is refused, the others are only looked at, so that every obstacle is named at once.
  const steps = await place(placements, { ...options, dryRun: options.dryRun || !noneRefused(skills) });
  for (const { skill, obstacle } of steps) skill.refused ??= obstacle ?? null;
  const ok = noneRefused(skills);
  for (const { skill, action } of steps) skill.updated = ok && action !== "unchanged";
  return { schema_version: 1, ok, dry_run: options.dryRun ?? false, skills };
}

function chooseInstalled(names: string[], options: Options): Installed[] {
  const locks = findLocks(options);
  if (locks.length === 0) throw noLock(options, "Only what `skillgauge add` installed can be updated.");
  const installed = select(readInstalled(locks, options), options);
  const unknown = names.find((name) => !installed.some((each) => isNamed(each, name, options)));
  if (unknown !== undefined) {
    const hint = "Only what `skillgauge add` installed can be updated. `skillgauge list` shows each skill's source.";
    throw new SkillgaugeError("unknown-skill", `No lock here has a skill called "${unknown}".`, hint);
  }
  const chosen = installed.filter((each) => names.length === 0 || names.some((name) => isNamed(each, name, options)));
  for (const each of chosen) requireConfined(each, options, options);
  return chosen;
}

async function plan(
  installed: Installed,
  source: Source,
  options: Options & { mayReplace: boolean; named: boolean },
): Promise<Plan> {
  const { entry, lock, target, location } = installed;
  const offer = offerFor(source, entry);
  const before = figuresIn(entry);
  const figures = offer ? figuresOf(offer) : before;
  const skill: UpdatedSkill = {
    ...figures,
    path: shownPath(installed, options),
    source: entry.source,
    status: offer ? "outdated" : "gone",
    updated: false,
    changes: [],
    figure_changes: figureChanges(before, figures),
    hints: [],
    needs: [],
    refused: null,
  };
  if (!offer) return { skill };
  if (offer.skill && isInside(location, offer.skill.directory))
    throw new SkillgaugeError("dest-in-use", `${skill.path} holds its own source.`, "Correct its entry in the lock.");
  const intact = isIntact(target, entry.files);
  const leave = (): Plan => ({
    skill: { ...skill, status: intact ? "current" : "edited" },
    placement: { target, lock, files: null, entry: { ...entry, ...lockedFigures(offer), id: entry.id } },
  });
  const keepsEdits = !intact && existsSync(target) && !options.mayReplace;
  const mayStay = intact || keepsEdits;
  // A site counts each download as an install, and its catalog makes this one needless.
  if (mayStay && offer.listed?.digest === entry.digest) return leave();
  const { files, refused } = await fetchChecked(offer);
  if (refused) return { skill: { ...skill, refused } };
  if (mayStay && bundleDigest(files) === entry.digest) return leave();
  const next = entryFor(entry.path, source, offer, files);
  // A skill that the user has made their own must not hold up the others. One with the new files lacks only its entry.
  if (keepsEdits && !options.named && !isIntact(target, next.files))
    return { skill: { ...skill, status: "kept", figure_changes: [] } };
  warnIfGlobal(installed, options);
  const changes = await fileChanges(target, files);
  return {
    skill: { ...skill, ...review(offer, files), changes, refused: tierRefusal(figures, options.minTier) },
    placement: { target, lock, files, entry: next, formerId: entry.id },
  };
}
