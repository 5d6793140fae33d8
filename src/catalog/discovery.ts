import { z } from "zod";
import { sha256 } from "../core/digest.ts";
import { isValidName } from "../library/parse/skill-file.ts";

/** Where the Agent Skills discovery format puts a site's index, from the site's address. */
export const DISCOVERY_FOLDER = ".well-known/agent-skills";
export const INDEX_PATH = `${DISCOVERY_FOLDER}/index.json`;
export const INDEX_SCHEMA = "https://schemas.agentskills.io/discovery/0.2.0/schema.json";

export const digestSchema = z.string().regex(/^sha256:[0-9a-f]{64}$/);

export const indexEntrySchema = z.object({
  name: z.string(),
  type: z.enum(["skill-md", "archive"]),
  description: z.string(),
  url: z.string(),
  digest: digestSchema,
  /** These two are ours, and present only where `name` could not be the skill's own. */
  id: z.string().optional(),
  folder: z.string().optional(),
});

export type IndexEntry = z.infer<typeof indexEntrySchema>;

interface Named {
  id: string;
  name: string;
}

// Narrower than the specification's names: the discovery format and its clients take ASCII only.
const INDEX_NAME = /^(?=.{1,64}$)[a-z0-9]+(?:-[a-z0-9]+)*$/;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)$/;

function slug(text: string, length: number): string {
  const words = text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  return (words.match(/[a-z0-9]+/g) ?? []).join("-").slice(0, length).replace(/-$/, "");
}

function tagged({ id, name }: Named, digits: number): string {
  const tag = sha256(id).slice(-digits);
  return `${slug(name, 63 - digits) || slug(id.slice(id.lastIndexOf("/") + 1), 63 - digits) || "skill"}-${tag}`;
}

/** The folder that a skill is installed in: its name, unless that is not a valid one. */
export function folderName(skill: Named): string {
  const name = isValidName(skill.name) ? skill.name : slug(skill.name, 64);
  return name === "" || WINDOWS_DEVICE.test(name) ? tagged(skill, 8) : name;
}

/** A valid, unique name by skill id. A name that several skills have goes to none, so that none can take another's. */
export function indexNames(skills: Named[]): Map<string, string> {
  const uses = new Map<string, number>();
  const use = (name: string): unknown => uses.set(name, (uses.get(name) ?? 0) + 1);
  for (const { name } of skills) use(name);
  const keepsName = ({ name }: Named): boolean =>
    INDEX_NAME.test(name) && !WINDOWS_DEVICE.test(name) && uses.get(name) === 1;
  const renamed = skills.filter((skill) => !keepsName(skill));
  const names = new Map(skills.map(({ id, name }) => [id, name]));
  for (const skill of renamed) {
    let digits = 8;
    while (uses.has(tagged(skill, digits)) && digits < 56) digits += 8;
    names.set(skill.id, tagged(skill, digits));
    use(tagged(skill, digits));
  }
  return names;
}

/** Finds a catalog's skill in an index: by our `id` field, or else by a name that one skill and one entry have. */
export function entryFinder(entries: IndexEntry[], skills: Named[]): (skill: Named) => IndexEntry | undefined {
  const byId = new Map(entries.map((entry) => [entry.id, entry]));
  const byName = soleByName(entries.filter(({ id }) => id === undefined));
  const sole = soleByName(skills);
  return ({ id, name }) => byId.get(id) ?? (sole.get(name) && byName.get(name));
}

function soleByName<T extends { name: string }>(items: T[]): Map<string, T | undefined> {
  const found = new Map<string, T | undefined>();
  for (const item of items) found.set(item.name, found.has(item.name) ? undefined : item);
  return found;
}
