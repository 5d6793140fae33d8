import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { isInside } from "../../core/files.ts";
import { isObject, type JsonObject } from "../../core/json.ts";
import { realPath, repositoryFolders, type Surroundings } from "../paths.ts";
import { agentHome, type Root } from "./roots.ts";
import { objectAt, readSettings, textsIn, type Warn } from "./settings.ts";

export interface PluginRoot extends Root {
  /** As in `name@marketplace`. */
  plugin: string;
  /** What its skills' names start with. */
  prefix: string;
}

/** The user's settings, overridden by the project's. Managed settings are not read. */
export function claudeSettings(here: Surroundings & Warn): JsonObject {
  const top = repositoryFolders(here.cwd)?.at(-1) ?? here.cwd;
  const files = [
    join(agentHome("claude-code", here), "settings.json"),
    join(here.cwd, ".claude/settings.json"),
    ...[top, here.cwd].map((folder) => join(folder, ".claude/settings.local.json")),
  ];
  const layers = [...new Set(files)].map((file) => readSettings(file, here));
  const merged = (key: string): JsonObject => Object.assign({}, ...layers.map((layer) => objectAt(layer, key)));
  const tables = ["enabledPlugins", "skillOverrides", "env"].map((key) => [key, merged(key)]);
  return Object.assign({}, ...layers, Object.fromEntries(tables));
}

/** The skill folders of the plugins that are installed for this user or project, and enabled. */
export function pluginRoots(here: Surroundings & Warn, settings: JsonObject): PluginRoot[] {
  const folder = join(agentHome("claude-code", here), "plugins");
  const plugins = objectAt(readSettings(join(folder, "installed_plugins.json"), here), "plugins");
  const enabled = Object.entries(objectAt(settings, "enabledPlugins")).filter(([, on]) => on);
  return enabled.flatMap(([plugin]) => {
    const installs = [plugins[plugin]].flat().filter(isObject);
    const isHere = ({ projectPath: path }: JsonObject): boolean =>
      typeof path === "string" && isInside(realPath(path), here.cwd);
    const install = installs.find(isHere) ?? installs.find(({ projectPath }) => projectPath === undefined);
    if (typeof install?.installPath !== "string") return [];
    const root = resolve(folder, install.installPath);
    const [listed = plugin, marketplace = ""] = plugin.split("@");
    const manifest = readSettings(join(root, ".claude-plugin/plugin.json"), here);
    const entry = isObject(install.entryDeclarations)
      ? install.entryDeclarations
      : marketplaceEntry(join(folder, "marketplaces", marketplace), listed, here);
    const declared = [...textsIn(entry.skills), ...textsIn(manifest.skills)];
    // Plugins that share their marketplace's root each name their own skills.
    const sharesRoot = textsIn(entry.skills).length > 0 && /^\.\/?$/.test(String(entry.relativeSource ?? entry.source));
    const usual = sharesRoot ? [] : declared.length > 0 || existsSync(join(root, "skills")) ? ["skills"] : ["."];
    const prefix = typeof manifest.name === "string" ? manifest.name : listed;
    return [...new Set([...usual, ...declared].map((path) => resolve(root, path)))]
      .filter((path) => isInside(root, path) && (path !== root || existsSync(join(root, "SKILL.md"))))
      .map((path): PluginRoot => ({ path, scope: "plugin", plugin, prefix }));
  });
}

/** Older versions do not copy the entry into their record of the install. */
function marketplaceEntry(folder: string, name: string, options: Warn): JsonObject {
  const { plugins } = readSettings(join(folder, ".claude-plugin/marketplace.json"), options);
  return (
    [plugins]
      .flat()
      .filter(isObject)
      .find((entry) => entry.name === name) ?? {}
  );
}
