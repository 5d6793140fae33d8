import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { type BundledFile, bundleDigest } from "../catalog/bundle.ts";
import { SkillgaugeError } from "../core/errors.ts";
import { isInside } from "../core/files.ts";
import type { Tier } from "../score/tiers.ts";
import { figuresOf, type Refusal, type SkillFigures, tierRefusal } from "./figures.ts";
import { type Change, changesIn, fingerprintsOf, install, isTaken, unwritable } from "./installed.ts";
import { fromLockPath, type LockedSkill, readLock, toLockPath, withFileLock, writeLock } from "./lock.ts";
import { openSource } from "./open-source.ts";
import { choose, type Offer, type Source, type SourceOptions } from "./source.ts";

export interface AddOptions extends SourceOptions {
  /** Absolute. Each gets a folder for each skill. */
  folders: string[];
  all?: boolean;
  minTier?: Tier;
  force?: boolean;
  confirm?: (question: string) => Promise<boolean>;
}

export interface AddedSkill extends SkillFigures {
  /** Of its files; `null` if they were not fetched. */
  digest: string | null;
  /** Empty unless the whole command succeeded. */
  installs: { path: string; action: "installed" | "updated" | "replaced" | "unchanged" }[];
  refused: Refusal | null;
}

export interface AddReport {
  schema_version: 1;
  /** When one skill is refused, none is installed. */
  ok: boolean;
  source: string;
  commit: string | null;
  skills: AddedSkill[];
}

interface Placement {
  skill: AddedSkill;
  target: string;
  files: BundledFile[];
  entry: LockedSkill;
}

export async function add(address: string, wanted: string[], options: AddOptions): Promise<AddReport> {
  // An unreadable lock stops the command before a download is counted.
  readLock(options.cwd);
  const source = await openSource(address, options);
  try {
    const offers = choose(source, wanted, options.all ?? false);
    requireOwnFolders(offers, options);
    const chosen = offers.map((offer) => {
      const figures = figuresOf(offer);
      const skill: AddedSkill = {
        ...figures,
        digest: null,
        installs: [],
        refused: tierRefusal(figures, options.minTier),
      };
      return { offer, skill };
    });
    const skills = chosen.map(({ skill }) => skill);
    const ok = (): boolean => skills.every(({ refused }) => refused === null);
    const placements: Placement[] = [];
    for (const { offer, skill } of chosen)
      if (ok()) placements.push(...(await fetchSkill(source, offer, skill, options)));
    if (ok()) await place(placements, options);
    return { schema_version: 1, ok: ok(), source: source.label, commit: source.commit, skills };
  } finally {
    source.close?.();
  }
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
      const held = [offer.directory, cwd].find((path) => path !== undefined && isInside(target, path));
      if (held === undefined) continue;
      const message = `Installing in ${target} would replace ${held === cwd ? "the current folder" : "the skill's source"}.`;
      throw new SkillgaugeError("dest-in-use", message, "Name another folder with --dest DIR.");
    }
  }
}

async function fetchSkill(source: Source, offer: Offer, skill: AddedSkill, options: AddOptions): Promise<Placement[]> {
  const files = await offer.fetch();
  skill.digest = files && bundleDigest(files);
  const { id, name, digest, tier, skill_score, model } = skill;
  if (!files || !digest || (offer.listed && offer.listed.digest !== digest)) {
    skill.refused = {
      code: "digest-mismatch",
      message: files
        ? `The files of ${name} are not those that the catalog describes: their digest is ${digest}, not ${offer.listed?.digest}.`
        : `The download of ${name} does not match the digest in the site's index.`,
      hint: "The source may be in the middle of an update: try again. If it persists, do not trust this source.",
    };
    return [];
  }
  const { label, commit } = source;
  const locked = { name, id, source: label, commit, digest, tier, skill_score, model, files: fingerprintsOf(files) };
  return options.folders.map((folder) => {
    const target = join(folder, offer.folder);
    return { skill, target, files, entry: { path: toLockPath(target, options), ...locked } };
  });
}

/** Asks about each folder that is in the way, then looks again, in turn with other runs, and installs. */
async function place(placements: Placement[], options: AddOptions): Promise<void> {
  const agreed = new Set<Placement>(options.force ? placements : []);
  const before = readLock(options.cwd)?.skills ?? [];
  for (const placement of placements.filter((item) => !agreed.has(item))) {
    const { obstacle } = assess(placement, before, options);
    if (obstacle && (await options.confirm?.(`${obstacle.message} Replace it?`))) agreed.add(placement);
  }
  await withFileLock(options.cwd, () => {
    options.signal?.throwIfAborted();
    const lock = readLock(options.cwd) ?? { schema_version: 1, skills: [] };
    const steps = placements.map((placement) => ({ placement, ...assess(placement, lock.skills, options) }));
    const blocked = steps.filter(({ placement, obstacle }) => obstacle && !agreed.has(placement));
    for (const { placement, obstacle = null } of blocked) placement.skill.refused = obstacle;
    if (blocked.length > 0) return;
    const targets = new Set(placements.map(({ target }) => target));
    const kept = lock.skills.filter(({ path }) => !targets.has(fromLockPath(path, options)));
    install(
      steps.filter(({ action }) => action !== "unchanged").map(({ placement }) => placement),
      () => writeLock(options.cwd, { ...lock, skills: [...kept, ...placements.map(({ entry }) => entry)] }),
    );
    for (const { placement, action } of steps) placement.skill.installs.push({ path: placement.entry.path, action });
  });
}

interface Assessment {
  action: AddedSkill["installs"][number]["action"];
  obstacle?: Refusal;
}

function assess({ target, entry }: Placement, locked: LockedSkill[], options: AddOptions): Assessment {
  const replacing = (code: string, message: string): Assessment => ({
    action: "replaced",
    obstacle: { code, message, hint: "Move it away to keep it, or add --force to replace it." },
  });
  try {
    if (!isTaken(target)) return { action: "installed" };
    if (changesIn(target, entry.files).length === 0) return { action: "unchanged" };
    const old = locked.find(({ path }) => fromLockPath(path, options) === target);
    if (!old) return replacing("in-the-way", `${entry.path} exists, and is not in this folder's lock.`);
    const edits = changesIn(target, old.files);
    if (edits.length > 0) return replacing("local-edits", `${entry.path} has local edits: ${someOf(edits)}.`);
    // A source may move, and then only a real id shows that this is the same skill.
    const sameSource = old.source.replace(/#.*/, "") === entry.source.replace(/#.*/, "");
    if (old.id === entry.id && (sameSource || (old.id !== null && old.id !== "."))) return { action: "updated" };
    return replacing("in-the-way", `${entry.path} holds another skill: ${old.id ?? old.name} from ${old.source}.`);
  } catch (error) {
    throw unwritable(target, error);
  }
}

function someOf(changes: Change[]): string {
  const shown = changes.slice(0, 5).map(({ path, change }) => `${path} ${change}`);
  return [...shown, ...(changes.length > 5 ? [`${changes.length - 5} more`] : [])].join(", ");
}
