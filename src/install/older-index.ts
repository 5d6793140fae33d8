import { z } from "zod";
import { type BundledFile, pathFault, SKILL_FILE } from "../catalog/bundle.ts";
import { folderName } from "../catalog/discovery.ts";
import { SkillgaugeError } from "../core/errors.ts";
import { isObject } from "../core/json.ts";
import { excerpt, plural } from "../core/text.ts";
import { LIMITS } from "../library/limits.ts";
import { isValidName } from "../library/parse/skill-file.ts";
import { type Download, downloadError, publicUrl } from "./download.ts";
import type { Offer } from "./source.ts";
import { TELL, TOO_LARGE } from "./unpack.ts";

/** Version 0.1.0 of the discovery format lists each skill's files, and has no digests. */
export const OLDER_INDEX_PATH = ".well-known/skills/index.json";

export interface SiteIndex {
  /** Where the redirects ended. */
  url: URL;
  schema: unknown;
  skills: unknown[];
}

const entrySchema = z.object({ name: z.string().refine(isValidName), files: z.array(z.string()) });

export function isOlderIndex({ schema, skills }: SiteIndex): boolean {
  return schema === undefined && skills.some((entry) => isObject(entry) && "files" in entry);
}

export function olderOffers(download: Download, { url, skills }: SiteIndex, warn: (message: string) => void): Offer[] {
  const entries = skills.flatMap((item) => entrySchema.safeParse(item).data ?? []);
  const skipped = skills.length - entries.length;
  if (skipped > 0)
    warn(`${publicUrl(url)}: skipped ${plural(skipped, "entry", "entries")} with no valid name or files.`);
  warn(`${publicUrl(url)} is in the older format, which has no digests to check a download against.`);
  return entries.map(({ name, files }) => {
    const fetch = (): Promise<BundledFile[]> => fetchFiles(download, new URL(`${name}/`, url), files);
    return { id: null, name, folder: folderName({ id: name, name }), listed: null, fetch };
  });
}

async function fetchFiles(download: Download, folder: URL, listed: string[]): Promise<BundledFile[]> {
  const refuse = (code: string, cause: string): SkillgaugeError =>
    new SkillgaugeError(code, `${publicUrl(folder)} was refused: ${cause}.`, TELL);
  const paths = new Set([SKILL_FILE, ...listed.map((path) => path.replace(/^(\.\/)+/, ""))]);
  if (paths.size > LIMITS.skillFiles) throw refuse("archive-too-large", TOO_LARGE);
  for (const path of paths) {
    const fault = pathFault(path);
    if (fault) throw refuse("unsafe-path", `"${excerpt(path, 80)}" ${fault}`);
  }
  const files: BundledFile[] = [];
  let size = 0;
  for (const path of paths) {
    const address = new URL(path.split("/").map(encodeURIComponent).join("/"), folder);
    const { status, bytes } = await download(address, path === SKILL_FILE ? LIMITS.skillFileBytes : LIMITS.fileBytes);
    if (status !== 200) throw downloadError(address, `it answered ${status}`);
    size += bytes.length;
    if (size > LIMITS.skillBytes) throw refuse("archive-too-large", TOO_LARGE);
    // The format has no file modes.
    files.push({ path, bytes, executable: bytes.subarray(0, 2).toString("latin1") === "#!" });
  }
  return files;
}
