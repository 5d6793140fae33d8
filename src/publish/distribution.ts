import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "fflate";
import { packTar } from "modern-tar";
import { type BundledFile, bundleDigest, readBundle, SKILL_FILE } from "../catalog/bundle.ts";
import {
  DISCOVERY_FOLDER,
  folderName,
  INDEX_PATH,
  INDEX_SCHEMA,
  type IndexEntry,
  indexNames,
} from "../catalog/discovery.ts";
import type { Catalog } from "../catalog/schema.ts";
import { sha256 } from "../core/digest.ts";
import { decode } from "../core/encoding.ts";
import { orElse, SkillgaugeError } from "../core/errors.ts";
import type { Reason } from "../core/measurement.ts";
import { packagePath } from "../core/package.ts";
import type { AgentSkill } from "../core/skill.ts";
import { compareText, toLf } from "../core/text.ts";
import type { Library } from "../library/library.ts";
import { MAX_DESCRIPTION } from "../library/parse/skill-file.ts";
import { staysInSkill } from "../library/suites/inputs.ts";
import { outputPath } from "../store/output.ts";
import type { Reuse } from "./site/reuse.ts";

export interface DistributionOptions {
  library: Library;
  catalog: Catalog;
  /** The site's folder. */
  dest: string;
  reuse?: Reuse;
}

type Publication =
  | {
      published: true;
      /** Its name in the index, which is also what install.sh takes. Lower-case ASCII, digits and hyphens. */
      name: string;
      /** The archive, from the site's folder. */
      path: string;
    }
  | { published: false; reason: Reason };

const CHANGED: Reason = { code: "changed", message: "Its files changed after the catalog was made. Build it again." };

/** Writes the discovery index, an archive for each skill of the catalog, and install.sh. The result is by skill id. */
export async function writeDistribution(options: DistributionOptions): Promise<Map<string, Publication>> {
  const { library, catalog, dest, reuse } = options;
  const folder = outputPath(dest, DISCOVERY_FOLDER);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const skills = new Map(library.skills.map((skill) => [skill.id, skill]));
  const listed = catalog.skills.toSorted((a, b) => compareText(a.id, b.id));
  const names = indexNames(listed);
  const publications = new Map<string, Publication>();
  const entries: IndexEntry[] = [];
  for (const { id, digest } of listed) {
    const skill = skills.get(id);
    const name = names.get(id);
    const files = skill ? attempt(() => publicFiles(library, skill)) : CHANGED;
    if (!skill || !name || !Array.isArray(files) || bundleDigest(files) !== digest) {
      publications.set(id, { published: false, reason: Array.isArray(files) ? CHANGED : files });
      continue;
    }
    const url = `${name}.tar.gz`;
    // The digest leaves out line ends and modes, which an archive keeps.
    const source = [digest, ...files.map(({ bytes, executable }) => [bytes.length, executable])].join();
    const archive = reuse?.(`${DISCOVERY_FOLDER}/${url}`, source) ?? (await pack(files));
    writeFileSync(join(folder, url), archive);
    const renamed = name === skill.name ? {} : { id, folder: folderName(skill) };
    entries.push({
      name,
      type: "archive",
      description: shortened(skill.description),
      url,
      digest: sha256(archive),
      ...renamed,
    });
    publications.set(id, { published: true, name, path: `${DISCOVERY_FOLDER}/${url}` });
  }
  writeFileSync(join(dest, INDEX_PATH), `${JSON.stringify({ $schema: INDEX_SCHEMA, skills: entries }, null, 2)}\n`);
  writeFileSync(outputPath(dest, "install.sh"), toLf(readFileSync(packagePath("src/publish/install.sh"), "utf8")));
  return publications;
}

/** Only a suite says which files are its hidden ones, so while it cannot be read, no file that it names is published. */
function publicFiles(library: Library, skill: AgentSkill): BundledFile[] {
  const files = readBundle(library, skill);
  const fault = skill.diagnostics.find(({ code }) => code === "suite-unreadable");
  if (!fault) return files;
  const text = orElse(() => decode(readFileSync(join(library.root, fault.file))), "");
  const isNamed = (path: string): boolean => path.split("/").some((name) => text.includes(name));
  const doubted = files.find(({ path }) => path !== SKILL_FILE && !staysInSkill(path, skill.body) && isNamed(path));
  if (!doubted) return files;
  const message = `Its suite cannot be read, and may hold ${doubted.path} back as a hidden file or a reference answer.`;
  throw new SkillgaugeError(fault.code, message, "Mend the suite: `skillgauge check` says how.");
}

/** No date, owner or umask gets in. Node's own gzip is not used, because its bytes vary with release and processor. */
async function pack(files: BundledFile[]): Promise<Uint8Array> {
  const tar = await packTar(
    files.map(({ path, bytes, executable }) => ({
      header: { name: path, size: bytes.length, mode: executable ? 0o755 : 0o644, mtime: new Date(0) },
      body: bytes,
    })),
  );
  return gzipSync(tar, { mtime: 0 });
}

/** Clients drop an entry with a longer description, and some count UTF-16 units. */
function shortened(description: string): string {
  if (description.length <= MAX_DESCRIPTION) return description;
  return `${description.slice(0, MAX_DESCRIPTION - 1).replace(/[\uD800-\uDBFF]$/, "")}…`;
}

function attempt<T>(read: () => T): T | Reason {
  try {
    return read();
  } catch (error) {
    if (error instanceof SkillgaugeError) return { code: error.code, message: `${error.message} ${error.hint}` };
    throw error;
  }
}
