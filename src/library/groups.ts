import { posix } from "node:path";
import { isObject } from "../core/json.ts";
import { getOrCreate } from "../core/memo.ts";
import type { AgentSkill } from "../core/skill.ts";
import { childPath, lineage, nameOf, type Tree } from "./discover/tree.ts";
import { type Library, layoutOf } from "./library.ts";
import { readDocument } from "./parse/document.ts";

const MANIFEST_FOLDERS = [".claude-plugin", ".codex-plugin", ".cursor-plugin"];

const finders = new WeakMap<Tree, (id: string) => string | null>();

/** The name of the plugin that holds a skill, or `null`. */
export function groupOf(library: Library, skill: AgentSkill): string | null {
  const { tree } = layoutOf(library, skill);
  return getOrCreate(finders, tree, () => pluginNames(tree))(skill.id);
}

/** The nearest folder decides: by a marketplace's list of skills, its manifest, a marketplace's source, or as `plugins/NAME`. */
function pluginNames(tree: Tree): (id: string) => string | null {
  const { bySkills, bySource } = marketplace(tree);
  const known = new Map<string, string | null>();
  const nameAt = (path: string): string | null =>
    getOrCreate(known, path, () => {
      const manifests = MANIFEST_FOLDERS.map((folder) => manifest(tree, path, folder, "plugin.json"));
      const byLayout = /(^|\/)plugins\/[^/]+$/.test(path) && tree.folder(path).folders.includes("skills");
      return (
        bySkills.get(path) ??
        manifests.map(nameIn).find(Boolean) ??
        bySource.get(path) ??
        (byLayout || manifests.some(Boolean) ? nameOf(path === "." ? tree.root : path) : null)
      );
    });
  return (id) => lineage(id).map(nameAt).find(Boolean) ?? null;
}

/** Several plugins may share one source, and then each lists its own skills. */
function marketplace(tree: Tree): Record<"bySkills" | "bySource", Map<string, string>> {
  const [bySkills, bySource] = [new Map<string, string>(), new Map<string, string>()];
  const plugins = manifest(tree, ".", ".claude-plugin", "marketplace.json")?.plugins;
  for (const plugin of Array.isArray(plugins) ? plugins : []) {
    const name = nameIn(plugin);
    if (!name || typeof plugin.source !== "string") continue;
    const skills: unknown[] = [plugin.skills ?? []].flat();
    for (const path of skills.length > 0 ? skills : ["."]) {
      const [names, folder] = [skills.length > 0 ? bySkills : bySource, posix.join(plugin.source, String(path), ".")];
      if (!names.has(folder)) names.set(folder, name);
    }
  }
  return { bySkills, bySource };
}

/** One that cannot be read is empty: it still marks a plugin. */
function manifest(tree: Tree, path: string, folder: string, name: string): Record<string, unknown> | undefined {
  if (!tree.folder(path).folders.includes(folder)) return undefined;
  const file = tree.realFile(`${childPath(path, folder)}/${name}`);
  if (file === null) return undefined;
  const parsed = readDocument(file);
  return parsed.ok && isObject(parsed.value) ? parsed.value : {};
}

function nameIn(value: unknown): string | undefined {
  return (isObject(value) && typeof value.name === "string" && value.name.trim()) || undefined;
}
