import { isAbsolute } from "node:path";
import { type BundledFile, bundleDigest } from "../catalog/bundle.ts";
import { folderHolding, ROOT_MARKERS } from "../library/discover/targets.ts";
import { type EarlierFiles, earlierVersions } from "./earlier.ts";
import { lockedFigures, type Refusal } from "./figures.ts";
import { compare, describeChanges, fingerprintsOf, isLink, isTaken } from "./installed.ts";
import { type LockedSkill, sourceOf, toLockPath } from "./lock.ts";
import { findLocks, type Installed, type Lock, readInstalled } from "./locks.ts";
import { locationOf, realPath, type Surroundings } from "./paths.ts";
import type { Offer, Source } from "./source.ts";
import { unwritable } from "./swap.ts";
import { transact } from "./transaction.ts";

export type Action = "installed" | "updated" | "replaced" | "unchanged";

/** A skill's files, the folder that they go in, and the lock that records it. */
export interface Placement {
  target: string;
  /** `null` when the folder is known to need no change, so that they were not fetched. */
  files: BundledFile[] | null;
  lock: Lock;
  entry: LockedSkill;
  /** The id that it had, if it has moved within its library. */
  formerId?: string | null;
}

export interface PlaceOptions extends Surroundings {
  force?: boolean;
  dryRun?: boolean;
  signal?: AbortSignal;
  confirm?: (question: string) => Promise<boolean>;
  warn: (message: string) => void;
}

interface Assessment {
  action: Action;
  obstacle?: Refusal;
  keep?: string[];
  warning?: string;
}

/** A skill's files, if they are those that the source describes. */
export async function fetchChecked(
  offer: Offer,
): Promise<{ files: BundledFile[]; refused?: undefined } | { files: BundledFile[] | null; refused: Refusal }> {
  const files = await offer.fetch();
  const [digest, listed] = [files && bundleDigest(files), offer.listed?.digest];
  if (files && digest === (listed ?? digest)) return { files };
  const message = files
    ? `The files of ${offer.name} are not those that the catalog describes: their digest is ${digest}, not ${listed}.`
    : `The download of ${offer.name} does not match the digest in the site's index.`;
  const hint = "The source may be in the middle of an update: try again. If it persists, do not trust this source.";
  return { files, refused: { code: "digest-mismatch", message, hint } };
}

export function entryFor(path: string, source: Source, offer: Offer, files: BundledFile[]): LockedSkill {
  const { name, id, ...said } = lockedFigures(offer);
  const origin = { source: source.label, commit: source.commit, source_path: source.path };
  return { path, name, id, ...origin, digest: bundleDigest(files), ...said, files: fingerprintsOf(files) };
}

/** Asks about each folder that is in the way, then installs all or, if an obstacle remains, none. */
export async function place<Item extends Placement>(
  placements: Item[],
  options: PlaceOptions,
): Promise<(Item & Assessment)[]> {
  const agreed = new Set<Placement>(options.force ? placements : []);
  const before = readInstalled(findLocks(options), options);
  const written = new Set(placements.filter(({ files }) => files).map(({ target }) => locationOf(target)));
  const earlier = await earlierVersions(before.filter(({ location }) => written.has(location)));
  const assessAll = (installed: Installed[]): (Item & Assessment)[] =>
    placements.map((placement) => {
      const location = locationOf(placement.target);
      const old = installed.find((each) => each.location === location);
      const { obstacle, ...rest } = assess(placement, old, earlier, toLockPath(placement.target, options));
      return { ...placement, ...rest, obstacle: agreed.has(placement) ? undefined : obstacle };
    });
  let steps = assessAll(before);
  if (options.dryRun) return steps;
  for (const [index, placement] of placements.entries()) {
    const obstacle = steps[index]?.obstacle;
    if (obstacle && (await options.confirm?.(`${obstacle.message} Replace it?`))) agreed.add(placement);
  }
  const intents = placements.map(({ target, lock, entry }) => ({ target, record: { lock, entry } }));
  await transact(intents, options, (installed) => {
    steps = assessAll(installed);
    if (steps.some(({ obstacle }) => obstacle)) return null;
    for (const { warning } of steps) if (warning) options.warn(warning);
    return steps.filter(({ action }) => action !== "unchanged");
  });
  return steps;
}

function assess(placement: Placement, old: Installed | undefined, earlier: EarlierFiles, shown: string): Assessment {
  const { target, files, entry, lock, formerId = entry.id } = placement;
  const replacing = (code: string, message: string, keep?: string[]): Assessment => ({
    action: "replaced",
    obstacle: { code, message, hint: "Move it away to keep it, or add --force to replace it." },
    keep,
  });
  const isOther =
    old && (old.entry.id !== formerId || !isSameSource(sourceOf(old.entry, old.lock), sourceOf(entry, lock)));
  const warning = isOther ? `${shown} was from ${originOf(old.entry)}, and is now from ${originOf(entry)}.` : undefined;
  if (files === null) return { action: "unchanged" };
  try {
    if (!isTaken(target)) return { action: "installed", warning };
    if (compare(target, entry.files).changes.length === 0) return { action: "unchanged", warning };
    if (!old) return replacing("in-the-way", `${shown} exists, and is in no lock.`);
    if (isOther) {
      const message = `${shown} holds another skill, from another source or id: ${originOf(old.entry)}, not ${originOf(entry)}.`;
      return { ...replacing("in-the-way", message), warning };
    }
    if (isLink(target)) return replacing("in-the-way", `${shown} is now a link.`);
    const { changes, work } = compare(target, earlier.get(old.location) ?? old.entry.files);
    const clashes = work.filter((path) => entry.files.some((file) => file.path === path));
    const keep = work.filter((path) => !clashes.includes(path));
    const edits = [...changes, ...clashes.map((path) => ({ path, change: "modified" as const }))];
    if (edits.length === 0) return { action: "updated", keep };
    // Where git does not have the earlier lock, its version looks the same as an edit.
    const cause = old.entry.digest === entry.digest ? "differs from the lock" : "has local edits";
    return replacing("local-edits", `${shown} ${cause}: ${describeChanges(edits)}.`, keep);
  } catch (error) {
    throw unwritable(target, error);
  }
}

function originOf({ id, name, source }: LockedSkill): string {
  return id === null || id === "." || id === name ? source : `${source} (${id})`;
}

/** One repository has several spellings and many refs, and a library may be named by a part of it. */
function isSameSource(...sources: [string, string]): boolean {
  const [a = "", b = ""] = sources.map((source) => {
    const address = source.replace(/#.*/s, "").replace(/^file:\/\//i, "");
    if (isAbsolute(address)) return folderHolding(realPath(address), ROOT_MARKERS) ?? realPath(address);
    return address
      .replace(/^(?:\w+:\/\/)?(?:[^/@]*@)?(?:www\.)?([^/:]+)(?::(?!\d+(?:\/|$)))?\/?/, "$1/")
      .replace(/(\.git)?\/*$/, "");
  });
  return a === b;
}
