import { existsSync } from "node:fs";
import { SkillgaugeError } from "../core/errors.ts";
import { groupBy } from "../core/lists.ts";
import { openFolder, openRepository } from "./library-source.ts";
import { type LockedSkill, sourceOf } from "./lock.ts";
import type { Installed } from "./locks.ts";
import { openSite } from "./site-source.ts";
import type { Offer, Source, SourceOptions } from "./source.ts";

/** The skills that one visit to a source can serve. `pinned` wants the commit that each was installed from. */
export function bySource<Item extends Installed>(skills: Item[], pinned = false): [Item, ...Item[]][] {
  const keyOf = ({ entry, lock }: Item): string =>
    JSON.stringify([sourceOf(entry, lock), entry.source_path, pinned ? entry.commit : entry.commit === null]);
  return [...groupBy(skills, keyOf).values()];
}

/** Runs `work` on the source that an entry names. What was fetched is deleted afterwards. */
export async function withLockedSource<T>(
  { entry, lock }: Installed,
  options: SourceOptions & { pinned?: boolean },
  work: (source: Source) => Promise<T>,
): Promise<T> {
  const source = await open(entry, sourceOf(entry, lock), { ...options, cwd: lock.cwd });
  try {
    return await work({ ...source, label: entry.source });
  } finally {
    source.close?.();
  }
}

async function open(entry: LockedSkill, label: string, options: SourceOptions & { pinned?: boolean }): Promise<Source> {
  if (entry.commit !== null) {
    const [url = "", ref] = label.split(/#(.*)/s);
    return openRepository({ url, ref: options.pinned ? entry.commit : ref, path: entry.source_path }, options);
  }
  if (/^https?:/i.test(label) && URL.canParse(label)) return openSite(new URL(label), options);
  if (existsSync(label)) return { label, commit: null, offers: (await openFolder(label, options)).offers };
  const hint = `Put it back, or add ${entry.name} from where it is now.`;
  throw new SkillgaugeError("path-not-found", `${entry.name} came from ${label}, which does not exist.`, hint);
}

/** The source's skill for an entry. It may have moved within its library, if no other there has its name. */
export function offerFor({ offers }: Source, { id, name }: Pick<LockedSkill, "id" | "name">): Offer | undefined {
  const named = offers.filter((offer) => offer.name === name);
  return named.find((offer) => offer.id === id) ?? (named.length === 1 ? named[0] : undefined);
}
