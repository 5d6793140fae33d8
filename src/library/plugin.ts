import { posix } from "node:path";
import { PLUGIN_ROOT } from "../core/placeholders.ts";
import type { AgentSkill } from "../core/skill.ts";
import { childPath, isWithin, lineage, type Tree } from "./discover/tree.ts";

/** The variable, and the path after it as far as that is literal. */
const REFERENCE = new RegExp(`${PLUGIN_ROOT.source}["']?/([\\p{L}\\p{N}_.@+/-]*)([*{<[$])?`, "gu");

/** The folder that `${CLAUDE_PLUGIN_ROOT}` means. A plugin needs no manifest, so a `skills` folder marks one too. */
export function pluginRoot(tree: Tree, { id }: AgentSkill): string {
  const isRoot = (path: string): boolean =>
    tree.folder(path).folders.includes(".claude-plugin") || isWithin(childPath(path, "skills"), id);
  return lineage(id).find(isRoot) ?? id;
}

/** The paths from the plugin's root that a text names. A pattern, such as `forms/*.md`, names its folder. */
export function pluginPaths(text: string): string[] {
  return [...text.matchAll(REFERENCE)].map(([, path = "", pattern]) =>
    posix.join(".", pattern ? path.slice(0, path.lastIndexOf("/") + 1) : path.replace(/(?<=[\w/])\.$/, ""), "."),
  );
}
