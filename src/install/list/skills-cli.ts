import { createHash } from "node:crypto";
import { type Dirent, readdirSync, readlinkSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { orElse } from "../../core/errors.ts";
import { isObject, type JsonObject } from "../../core/json.ts";
import { getOrCreate } from "../../core/memo.ts";
import { LIMITS } from "../../library/limits.ts";
import { readBytes } from "../../library/parse/decode.ts";
import type { FindOptions, Found } from "../loaded/find.ts";
import { objectAt, readSettings, textsIn } from "../loaded/settings.ts";

/** What the `skills` CLI recorded of an install. */
export interface ForeignEntry {
  name: string;
  source: string;
  /** The source as `add` takes it; `null` for a kind that it does not read. */
  address: string | null;
  /** Of the skill's folder in its source. */
  hash: string;
}

/** Finds a skill in that CLI's locks: `skills-lock.json` for a project, and `.skill-lock.json` for the user. */
export function foreignEntryFinder(options: FindOptions): (skill: Found) => ForeignEntry | undefined {
  const { home, env } = options;
  const locks = new Map<string, JsonObject>();
  const global = join(
    env.XDG_STATE_HOME ? join(env.XDG_STATE_HOME, "skills") : join(home, ".agents"),
    ".skill-lock.json",
  );
  return ({ root, folder, frontmatter }) => {
    if (root.scope === "plugin") return undefined;
    const base = root.scope === "user" ? home : join(root.path, "../..");
    const file = root.scope === "user" ? global : join(base, "skills-lock.json");
    const skills = getOrCreate(locks, file, () => objectAt(readSettings(file, options), "skills"));
    const name = [...textsIn(frontmatter.name), basename(folder)].find((key) => Object.hasOwn(skills, key));
    const entry = name === undefined ? undefined : skills[name];
    if (name === undefined || !isObject(entry) || typeof entry.source !== "string") return undefined;
    const [hash = ""] = textsIn(entry.computedHash ?? entry.skillFolderHash);
    return {
      name,
      source: entry.source.replace(/\/\/[^/]*@/, "//"),
      address: addressOf(entry, entry.source, base),
      hash,
    };
  };
}

function addressOf({ sourceType, sourceUrl, ref }: JsonObject, source: string, base: string): string | null {
  if (sourceType === "local") return resolve(base, source);
  if (!["github", "gitlab", "git"].includes(String(sourceType))) return null;
  const [url = /^[\w.-]+\/[\w./-]+$/.test(source) ? `https://${sourceType}.com/${source}` : source] =
    textsIn(sourceUrl);
  return `${url.replace(/^(?=https?:)/, "git+")}${typeof ref === "string" ? `#${ref}` : ""}`;
}

/** Whether a folder has the recorded hash: SHA-256 over its files, or git's tree hash. `null` if there is neither. */
export function matchesHash(folder: string, { hash }: ForeignEntry): boolean | null {
  if (!/^([0-9a-f]{40}|[0-9a-f]{64})$/.test(hash)) return null;
  return orElse(() => (hash.length === 40 ? treeHash(folder)?.toString("hex") : filesHash(folder)) === hash, null);
}

function entriesOf(folder: string): Dirent[] {
  const skipped = [".git", "node_modules", "__pycache__", ".DS_Store"];
  return readdirSync(folder, { withFileTypes: true }).filter(({ name }) => !skipped.includes(name));
}

function read(path: string): { bytes: Buffer; executable: boolean } {
  const file = readBytes(path, LIMITS.fileBytes);
  if (!file.bytes) throw new Error(file.cause);
  return file;
}

function filesHash(folder: string): string {
  const pathsIn = (inner: string): string[] =>
    entriesOf(join(folder, inner)).flatMap((entry) =>
      entry.isDirectory() ? pathsIn(`${inner}${entry.name}/`) : entry.isFile() ? inner + entry.name : [],
    );
  const hash = createHash("sha256");
  for (const path of pathsIn("").sort((a, b) => a.localeCompare(b)))
    hash.update(path).update(read(join(folder, path)).bytes);
  return hash.digest("hex");
}

/** `null` for a folder with no file, which git leaves out. */
function treeHash(folder: string): Buffer | null {
  const object = (kind: string, bytes: Buffer): Buffer =>
    createHash("sha1").update(`${kind} ${bytes.length}\0`).update(bytes).digest();
  const member = (entry: Dirent): [mode: string, id: Buffer | null] => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return ["40000", treeHash(path)];
    if (entry.isSymbolicLink()) return ["120000", object("blob", readlinkSync(path, "buffer"))];
    const { bytes, executable } = read(path);
    return [executable ? "100755" : "100644", object("blob", bytes)];
  };
  const key = (entry: Dirent): Buffer => Buffer.from(entry.isDirectory() ? `${entry.name}/` : entry.name);
  const parts = entriesOf(folder)
    .sort((a, b) => Buffer.compare(key(a), key(b)))
    .flatMap((entry) => {
      const [mode, id] = member(entry);
      return id ? [Buffer.from(`${mode} ${entry.name}\0`), id] : [];
    });
  return parts.length > 0 ? object("tree", Buffer.concat(parts)) : null;
}
