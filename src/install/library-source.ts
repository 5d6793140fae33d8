import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, posix, relative, sep } from "node:path";
import { unescape as decode } from "node:querystring";
import { readBundle } from "../catalog/bundle.ts";
import { openCatalog } from "../catalog/catalog.ts";
import { folderName } from "../catalog/discovery.ts";
import { selectedSkills } from "../catalog/listed.ts";
import { SkillgaugeError } from "../core/errors.ts";
import { messagesTo } from "../core/events.ts";
import { isInside } from "../core/files.ts";
import { lineage } from "../library/discover/tree.ts";
import { resolveCommit, runGit } from "../library/git.ts";
import { atExit } from "../workspace/process.ts";
import type { Offer, Source, SourceOptions } from "./source.ts";

interface GitAddress {
  url: string;
  ref?: string;
  /** A folder of the repository. */
  path?: string;
  /** A page's address does not show where a branch with a slash ends, so `ref` may go on in `path`. */
  fromPage?: boolean;
}

const PROTOCOLS = "https:http:ssh:git:file";
const FORGES = /^https?:\/\/(?:[^/@]*@)?(?:www\.)?(?:github\.com|gitlab\.com|bitbucket\.org|codeberg\.org)\//i;
// What a browser shows for a folder on GitHub or GitLab.
const TREE_PAGE = /^(.*?\/\/[^/]+\/[^/]+\/.+?)(?:\/-)?\/(?:tree|blob)\/([^/]+)(?:\/(.*))?$/;

/** The repository that a text names, or `null` if it does not look like one. */
export function gitAddress(text: string): GitAddress | null {
  const [address = "", ref] = text.split(/#(.*)/s);
  if (FORGES.test(address)) {
    const [, url, branch, path] = TREE_PAGE.exec(address.replace(/\?.*/, "")) ?? [];
    if (url) return { url, ref: ref || decode(branch ?? ""), path: path && decode(path), fromPage: !ref };
  } else if (!/^(git\+\w+|git|ssh|file):\/\/|^[\w.-]+@[\w.-]+:|\.git\/?$/i.test(address)) return null;
  return { url: address.replace(/^git\+/i, ""), ref: ref || undefined };
}

/** The figures come from the library's own measurements, never from a catalog.json that may be out of date. */
export async function openFolder(
  path: string,
  { warn }: Pick<SourceOptions, "warn">,
): Promise<{ root: string; offers: Offer[] }> {
  const { catalog, library } = await openCatalog(path, { onEvent: messagesTo(warn) }, selectedSkills);
  const skills = new Map(library.skills.map((skill) => [skill.id, skill]));
  const offers = catalog.skills.flatMap((listed): Offer | Offer[] => {
    const skill = skills.get(listed.id);
    if (!skill) return [];
    const { id, name } = skill;
    // Authors write a shared file's path from the skill's folder, the plugin's or the library's.
    const has = (file: string): boolean =>
      lineage(id)
        .map((base) => join(library.root, base, file))
        .some((place) => isInside(library.root, place) && existsSync(place));
    return { id, name, skill, has, folder: folderName(skill), listed, fetch: async () => readBundle(library, skill) };
  });
  return { root: library.root, offers };
}

export async function openRepository(address: GitAddress, options: SourceOptions): Promise<Source> {
  const { url } = address;
  const repository = withoutCredentials(url);
  const temporary = realpathSync(mkdtempSync(join(tmpdir(), "skillgauge-add-")));
  const close = (): void => {
    release();
    rmSync(temporary, { recursive: true, force: true });
  };
  const release = atExit(close);
  // A skill at the root of a repository is checked against, and may take its name from, the folder that git would make.
  const name = /([\p{L}\p{N}][\p{L}\p{N}._-]*?)(?:\/?\.git)?\/*$/u.exec(repository)?.[1] ?? "skill";
  const clone = join(temporary, name);
  const git = async (cwd: string, args: string[]): Promise<void> => {
    const { ok, stderr } = await runGit(cwd, args, { protocols: PROTOCOLS, signal: options.signal });
    options.signal?.throwIfAborted();
    if (ok) return;
    const said = stderr.replace(/\S+:\/\/\S+/g, withoutCredentials).replace(/^warning: .*\n/gm, "");
    const hint = "Check the address, and that `git clone` can read it without asking for a password.";
    throw new SkillgaugeError("clone-failed", `Cannot clone ${repository}: ${said}`, hint);
  };
  try {
    mkdirSync(clone);
    // The whole history is needed to date a skill, and Core depends on the date; old files' contents are not.
    const flags = ["--quiet", "--no-checkout", "--filter=blob:none", "--origin=origin", "--config=core.autocrlf=false"];
    await git(options.cwd, ["clone", ...flags, "--", url, clone]);
    const { ref, path } = address.fromPage ? await splitPage(clone, address) : address;
    const commit = await resolveCommit(clone, ref ?? "HEAD")
      .catch(() => resolveCommit(clone, `origin/${ref}`))
      .catch(() => {
        const message = ref ? `${repository} has no branch, tag or commit "${ref}".` : `${repository} has no commit.`;
        throw new SkillgaugeError("unknown-ref", message, "Name one that it has after #, as in URL#main.");
      });
    await git(clone, ["checkout", "--quiet", "--detach", commit]);
    const folder = join(clone, path ?? ".");
    if (!existsSync(folder) || !isInside(clone, realpathSync(folder))) {
      const hint = "Check the address, or give the repository's own and the skill's name.";
      throw new SkillgaugeError("path-not-found", `${repository} has no folder ${path}.`, hint);
    }
    const label = ref ? `${repository}#${ref}` : repository;
    const { root, offers } = await openFolder(folder, options);
    return { label, commit, path: relative(clone, root).split(sep).join("/") || undefined, offers, close };
  } catch (error) {
    close();
    throw error;
  }
}

/** Gives the ref as much of the path as the name of a branch or a tag takes. */
async function splitPage(clone: string, address: GitAddress): Promise<GitAddress> {
  const whole = posix.join(address.ref ?? "", address.path ?? "").replace(/^refs\/(heads|tags)\/|\/$/g, "");
  const { stdout } = await runGit(clone, ["for-each-ref", "--format=%(refname)", "refs/remotes/origin", "refs/tags"]);
  const names = new Set(
    stdout
      .toString()
      .split("\n")
      .map((name) => name.replace(/^refs\/(remotes\/origin|tags)\//, "")),
  );
  const ref = lineage(whole).find((name) => names.has(name));
  return ref === undefined ? address : { ...address, ref, path: whole.slice(ref.length + 1) || undefined };
}

/** Over HTTP a user name alone may be a token. Over SSH it is part of the address. */
export function withoutCredentials(url: string): string {
  return url
    .replace(/^(\W*ssh:\/\/[^/:@]*):[^/]*@/i, "$1@")
    .replace(/^(\W*(?!ssh:)[a-z+]+:\/\/)[^/]*@/i, "$1")
    .replace(/\?.*/s, "");
}
