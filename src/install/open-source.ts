import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { SkillgaugeError } from "../core/errors.ts";
import { gitAddress, openFolder, openRepository } from "./library-source.ts";
import { toLockPath } from "./lock.ts";
import { openSite } from "./site-source.ts";
import type { Source, SourceOptions } from "./source.ts";

/** Tells a folder, a git repository and a site apart, by the text and by what is on disk. */
export async function openSource(text: string, options: SourceOptions): Promise<Source> {
  const path = resolve(options.cwd, text);
  const isBareRepository = ["HEAD", "objects", "refs"].every((name) => existsSync(join(path, name)));
  if (isBareRepository) return openRepository({ url: path }, options);
  if (text !== "" && existsSync(path))
    return { label: toLockPath(path, options), commit: null, offers: (await openFolder(path, options)).offers };
  const repository = gitAddress(text);
  if (repository) {
    // A lock is read from other folders too.
    const local = resolve(options.cwd, repository.url);
    return openRepository(existsSync(local) ? { ...repository, url: local } : repository, options);
  }
  if (/^https?:\/\//i.test(text) && URL.canParse(text)) return openSite(new URL(text), options);
  throw new SkillgaugeError(
    "unknown-source",
    `"${text.replace(/\/\/.*@/s, "//")}" is not a folder, a site or a git repository.`,
    "Give a path, a site's address with https://, or a git URL such as https://github.com/OWNER/REPO.",
  );
}
