import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import { type Diagnostic, describeDiagnostic } from "../core/diagnostic.ts";
import { SkillgaugeError } from "../core/errors.ts";
import type { AgentSkill } from "../core/skill.ts";
import { compareText } from "../core/text.ts";
import { defaultConfig, type LibraryConfig, readConfig, requireUsableConfig } from "./config.ts";
import { discover } from "./discover/discover.ts";
import { Ignored } from "./discover/ignored.ts";
import { locate, select, someOf } from "./discover/targets.ts";
import { childPath, lineage, Tree } from "./discover/tree.ts";
import { readSkillFile, type UnloadableSkill } from "./parse/skill-file.ts";
import { attachSuites } from "./suites/suites.ts";

export interface Library {
  /** Absolute and real. */
  root: string;
  config: LibraryConfig;
  /** Every skill under the root that loads, sorted by id. */
  skills: AgentSkill[];
  unloadable: UnloadableSkill[];
  /** The ids, loadable or not, that the targets name. */
  selected: Set<string>;
  /** About the library's own files. Each skill has its own. */
  diagnostics: Diagnostic[];
}

export interface LoadOptions {
  /** Where relative paths, ids and names start from. */
  cwd?: string;
  /** The output folder, if that is not the root. The suites that `draft` wrote there are read. */
  out?: string;
}

/** What loading learned about the folders, which reading a skill's content needs again. */
export interface Layout {
  tree: Tree;
  ignored: Ignored;
  /** The files and folders that belong to suites. */
  withheld: Set<string>;
  /** Linked folders, and the real ones that they lead to. */
  aliases: Map<string, string>;
}

// Kept beside the records, so that those stay plain data.
const layouts = new WeakMap<Library | AgentSkill, Layout>();

/** Loads the library around the targets: each a folder, a skill file, an id or a name that only one skill has. */
export async function loadLibrary(targets: string | string[] = ".", options: LoadOptions = {}): Promise<Library> {
  const library = await inspectLibrary(targets, options);
  requireUsableConfig(library.diagnostics);
  return library;
}

/** The same, but an unusable `skillgauge.yaml` is only a diagnostic. */
export async function inspectLibrary(
  targets: string | string[],
  { cwd = process.cwd(), out }: LoadOptions,
): Promise<Library> {
  const texts = [targets].flat();
  const located = locate(texts.length > 0 ? texts : ["."], cwd);
  const tree = new Tree(located.root);
  const { config, diagnostics } = readConfig(tree);
  const ignored = new Ignored(tree);
  const asked = ignored.askAhead();
  const finish = readSkills(tree, ignored, config, diagnostics, out && resolve(cwd, out));
  await asked;
  const { library, layout } = finish();
  library.selected = select(library, located.targets, tree, layout.aliases);
  return library;
}

type Loaded = { library: Library; layout: Layout };

function read(tree: Tree): Loaded {
  return readSkills(tree, new Ignored(tree), defaultConfig(), [])();
}

/** Reads the skill files, and gives the step that adds their suites, which needs to know what git ignores. */
function readSkills(
  tree: Tree,
  ignored: Ignored,
  config: LibraryConfig,
  own: Diagnostic[],
  out?: string,
  only?: string[],
): () => Loaded {
  const found = discover(tree, config.exclude, only);
  const diagnostics = [...own, ...found.diagnostics];
  const all = found.skills
    .map((folder) => {
      const name = folder.skillFile ?? "";
      const path = tree.file(folder, name);
      const hidden =
        path !== null &&
        folder.links.includes(name) &&
        ignored.hides(tree.relative(path), childPath(folder.path, name));
      return readSkillFile(folder, name, hidden ? null : path);
    })
    .sort((a, b) => compareText(a.id, b.id));
  const loaded = all.filter((skill) => "name" in skill);
  return () => {
    const withheld = attachSuites({ tree, ignored, out }, loaded, found.candidates, diagnostics);
    const isSkill = ({ file }: UnloadableSkill): boolean => !withheld.has(file);
    const skills = loaded.filter(isSkill);
    const unloadable = all.filter((skill) => !("name" in skill) && isSkill(skill));
    const library = { root: tree.root, config, skills, unloadable, selected: new Set<string>(), diagnostics };
    const layout = { tree, ignored, withheld, aliases: found.aliases };
    for (const record of [library, ...skills]) layouts.set(record, layout);
    return { library, layout };
  };
}

/** A skill after its suite was written. Only its folder and the files that its suite came from are read again. */
export function reloadSkill(library: Library, skill: AgentSkill, out?: string): AgentSkill {
  const { ignored, withheld } = layoutOf(library, skill);
  const only = [skill.id, ...(skill.suite?.files ?? []), ...skill.diagnostics.map(({ file }) => file)];
  const part = readSkills(new Tree(library.root), ignored, library.config, [], out && resolve(out), only)();
  for (const path of part.layout.withheld) withheld.add(path);
  part.layout.withheld = withheld;
  return part.library.skills.find(({ id }) => id === skill.id) ?? skill;
}

/** One folder as a skill on its own, with the id `.` and no search for a library around it. */
export async function loadSkillFolder(directory: string): Promise<AgentSkill> {
  const tree = existsSync(directory) ? new Tree(realpathSync.native(directory)) : null;
  if (tree?.folder(".").skillFile === undefined) {
    const message = tree ? `${directory} holds no SKILL.md.` : `${directory} does not exist.`;
    throw new SkillgaugeError(tree ? "no-skills" : "path-not-found", message, "Name the folder of one skill.");
  }
  const { skills, unloadable } = read(tree).library;
  const skill = skills.find(({ id }) => id === ".");
  if (skill) return skill;
  const errors =
    unloadable.find(({ id }) => id === ".")?.diagnostics.filter(({ severity }) => severity === "error") ?? [];
  throw new SkillgaugeError(
    "skill-unloadable",
    `The skill in ${directory} does not load.`,
    errors.map(describeDiagnostic),
  );
}

/** The layout that a skill was loaded with. A copy of its record finds it through the library, or by loading again. */
export function layoutOf(library: Library | null, skill: AgentSkill): Layout {
  const known = layouts.get(skill) ?? (library && layouts.get(library));
  if (known?.tree.absolute(skill.id) === skill.directory) return known;
  const depth = lineage(skill.id).length - 1;
  const tree = new Tree(realpathSync.native(`${skill.directory}${"/..".repeat(depth)}`));
  return read(tree).layout;
}

/** A folder that is itself a skill means that skill, whatever is nested in it. */
export function onlySkill({ root, skills, unloadable, selected }: Library, target: string): AgentSkill {
  const ids = [...selected];
  const id = ids.length === 1 ? ids[0] : ids.find((each) => resolve(root, each) === resolve(target));
  const skill = skills.find((each) => each.id === id);
  if (skill) return skill;
  const error = unloadable.find((each) => each.id === id)?.diagnostics.find(({ severity }) => severity === "error");
  if (error) throw new SkillgaugeError("skill-unloadable", `${target} does not load.`, describeDiagnostic(error));
  throw ids.length === 0
    ? new SkillgaugeError("no-skills", `${target} holds no SKILL.md.`, "Name the folder of one skill.")
    : new SkillgaugeError("several-skills", `${target} holds ${someOf(ids)}.`, "Name one of them.");
}
