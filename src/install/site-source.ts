import { z } from "zod";
import { type BundledFile, SKILL_FILE } from "../catalog/bundle.ts";
import {
  entryFinder,
  folderName,
  INDEX_PATH,
  INDEX_SCHEMA,
  type IndexEntry,
  indexEntrySchema,
} from "../catalog/discovery.ts";
import { sha256 } from "../core/digest.ts";
import { decode } from "../core/encoding.ts";
import { SkillgaugeError } from "../core/errors.ts";
import { isObject, tryParseJson } from "../core/json.ts";
import { plural } from "../core/text.ts";
import { LIMITS } from "../library/limits.ts";
import { isValidName } from "../library/parse/skill-file.ts";
import { type Download, downloadError, downloader, publicUrl } from "./download.ts";
import { isOlderIndex, OLDER_INDEX_PATH, olderOffers, type SiteIndex } from "./older-index.ts";
import { type Listed, listedSchema, type Offer, type Source, type SourceOptions } from "./source.ts";
import { MAX_ARCHIVE_BYTES, TELL, unpack } from "./unpack.ts";

const MAX_LIST_BYTES = 200 * 2 ** 20;
const FORBIDDEN = "it answered 403";
const catalogPart = z.object({ skills: z.array(listedSchema) });

/** A site with the discovery index and, if skillgauge built it, a catalog. */
export async function openSite(address: URL, options: SourceOptions): Promise<Source> {
  const download = downloader(address, options);
  const folder = address.pathname.replace(/\/(index\.html|\.well-known\/(agent-)?skills(\/|\/index\.json)?)?$/, "");
  const label = `${address.origin}${folder}`;
  const index = await findIndex(download, label);
  if (isOlderIndex(index)) return { label, commit: null, offers: olderOffers(download, index, options.warn) };
  const { url } = index;
  const entries = entriesOf(index, options.warn);
  const catalog = await readCatalog(download, new URL(`${label}/catalog.json`));
  const entryOf = entryFinder(entries, catalog);
  const fetchOf = (entry: IndexEntry) => (): Promise<BundledFile[] | null> => fetchArtifact(download, entry, url);
  const listed = catalog.map((skill): Offer => {
    const entry = entryOf(skill);
    const fetch = entry ? fetchOf(entry) : (): Promise<never> => Promise.reject(notPublished(label, skill.id));
    return { id: skill.id, name: skill.name, alias: entry?.name, folder: folderName(skill), listed: skill, fetch };
  });
  const known = new Set(catalog.map(entryOf));
  const unlisted = entries
    .filter((entry) => !known.has(entry))
    .map((entry): Offer => {
      const name = entry.folder ?? entry.name;
      const own = { id: entry.id ?? null, name, alias: entry.name, listed: null, fetch: fetchOf(entry) };
      return { ...own, folder: folderName({ id: entry.id ?? name, name }) };
    });
  return { label, commit: null, offers: [...listed, ...unlisted] };
}

function notPublished(site: string, id: string): SkillgaugeError {
  const message = `${site} lists ${id}, but its index offers no download for it.`;
  return new SkillgaugeError("not-published", message, "The skill's page on the site says why.");
}

async function findIndex(download: Download, site: string): Promise<SiteIndex> {
  const faults: string[] = [];
  for (const path of [INDEX_PATH, OLDER_INDEX_PATH]) {
    const address = new URL(`${site}/${path}`);
    const { status, url, bytes } = await download(address, MAX_LIST_BYTES);
    // Object stores answer 403 for a file that is not there.
    if (![200, 403, 404].includes(status) && faults.length === 0) throw downloadError(address, `it answered ${status}`);
    const index = tryParseJson(decode(bytes));
    if (isObject(index) && Array.isArray(index.skills)) return { url, schema: index.$schema, skills: index.skills };
    faults.push(status === 403 ? FORBIDDEN : status === 404 ? "does not exist" : "is not an index of skills");
  }
  const address = new URL(`${site}/${INDEX_PATH}`);
  if (faults[0] === FORBIDDEN) throw downloadError(address, FORBIDDEN);
  const hint = `Give the address of the site's front page. For a git repository, write git+${site}.`;
  throw new SkillgaugeError("no-index", `${address} ${faults[0]}.`, hint);
}

function entriesOf({ url, schema, skills }: SiteIndex, warn: (message: string) => void): IndexEntry[] {
  if (schema !== INDEX_SCHEMA) {
    const message = `${publicUrl(url)} is in another version of the discovery format than ${INDEX_SCHEMA}.`;
    throw new SkillgaugeError("unknown-index", message, "Install from the skill's git repository instead.");
  }
  const entries = skills
    .flatMap((item) => indexEntrySchema.safeParse(item).data ?? [])
    .filter((entry) => isValidName(entry.name) && URL.canParse(entry.url, url.href));
  const skipped = skills.length - entries.length;
  if (skipped > 0)
    warn(`${publicUrl(url)}: skipped ${plural(skipped, "entry", "entries")} with no valid name, type, url or digest.`);
  return entries;
}

/** A catalog that is there but cannot be read is an error: going on would skip the check of what was measured. */
async function readCatalog(download: Download, address: URL): Promise<Listed[]> {
  const { status, bytes } = await download(address, MAX_LIST_BYTES);
  if (status >= 500 || status === 408 || status === 429) throw downloadError(address, `it answered ${status}`);
  const text = decode(bytes);
  // Some hosts answer every path with their front page, and other programs write a catalog.json too.
  if (!/^\s*\{/.test(text) || !text.includes('"score_version"')) return [];
  const catalog = catalogPart.safeParse(tryParseJson(text)).data;
  if (catalog) return catalog.skills;
  throw new SkillgaugeError("bad-catalog", `${address} is damaged, or was written by a newer skillgauge.`, TELL);
}

async function fetchArtifact(download: Download, entry: IndexEntry, index: URL): Promise<BundledFile[] | null> {
  const address = new URL(entry.url, index);
  const isArchive = entry.type === "archive";
  const { status, bytes } = await download(address, isArchive ? MAX_ARCHIVE_BYTES : LIMITS.skillFileBytes);
  if (status !== 200) throw downloadError(address, `it answered ${status}`);
  if (sha256(bytes) !== entry.digest) return null;
  return isArchive ? unpack(bytes, publicUrl(address)) : [{ path: SKILL_FILE, bytes, executable: false }];
}
