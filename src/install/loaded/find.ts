import { type Dirent, existsSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { SKILL_FILE } from "../../catalog/bundle.ts";
import { decode } from "../../core/encoding.ts";
import { orElse } from "../../core/errors.ts";
import type { JsonObject } from "../../core/json.ts";
import { getOrCreate } from "../../core/memo.ts";
import { compareText, toLf } from "../../core/text.ts";
import { LIMITS } from "../../library/limits.ts";
import { readBytes } from "../../library/parse/decode.ts";
import { keysAndBody } from "../../library/parse/frontmatter.ts";
import type { AgentName } from "../agents.ts";
import { realPath, type Surroundings } from "../paths.ts";
import { claudeSettings, type PluginRoot, pluginRoots } from "./claude-code.ts";
import { type Root, rootsByAgent } from "./roots.ts";
import type { Warn } from "./settings.ts";

export interface SkillText {
  frontmatter: JsonObject;
  body: string;
  /** Why there is nothing for any agent to load. */
  fault?: string;
}

/** A skill's folder as one agent comes upon it. */
export interface Found extends SkillText {
  agent: AgentName;
  root: Root;
  folder: string;
  real: string;
  /** What this agent calls it. */
  name: string;
  plugin?: string;
}

export interface FindOptions extends Surroundings, Warn {
  /** These agents alone. */
  agents?: AgentName[];
}

/** How many folders deep each agent looks. */
const DEPTH: Record<AgentName, number> = {
  "claude-code": 1,
  codex: 6,
  cursor: 6,
  "gemini-cli": 1,
  copilot: 1,
  opencode: 6,
};

/** What each agent finds, in its own order of precedence. Links are followed, and a broken one is found too. */
export function findSkills(options: FindOptions, settings = claudeSettings(options)): Found[] {
  const texts = new Map<string, SkillText>();
  const walks = new Map<string, string[]>();
  const reals = new Map<string, string>();
  return rootsByAgent(options, options.agents).flatMap(([agent, roots]) => {
    const plugins = agent === "claude-code" ? pluginRoots(options, settings) : [];
    return [...roots, ...plugins].flatMap((root: Root | PluginRoot) => {
      const hidden = agent === "claude-code" || agent === "opencode";
      const isSkill = root.scope === "plugin" && existsSync(join(root.path, SKILL_FILE));
      const walkRoot = (): string[] => (isSkill ? [root.path] : walk(root.path, DEPTH[agent], hidden));
      return getOrCreate(walks, [root.path, DEPTH[agent], hidden].join(), walkRoot).map((folder): Found => {
        const real = getOrCreate(reals, folder, () => realPath(folder));
        const text = getOrCreate(texts, real, () => readSkillText(folder));
        const { name: written } = text.frontmatter;
        const own = typeof written === "string" || typeof written === "number" ? String(written).trim() : "";
        // Claude Code goes by the folder, unless that is a plugin's root.
        const name = (agent === "claude-code" && !isSkill ? "" : own) || basename(folder);
        const plugin = "plugin" in root && { plugin: root.plugin, name: `${root.prefix}:${name}` };
        return { ...text, agent, root, folder, real, name, ...plugin };
      });
    });
  });
}

export function skillFoldersIn(folder: string): string[] {
  return walk(folder, 1, false).filter((path) => existsSync(path));
}

function walk(root: string, depth: number, hidden: boolean): string[] {
  const found: string[] = [];
  const entriesOf = (folder: string): Dirent[] =>
    orElse(() => readdirSync(folder, { withFileTypes: true }), []).sort((a, b) => compareText(a.name, b.name));
  const followed = new Set([realPath(root)]);
  const visit = (folder: string, entries: Dirent[], level: number): void => {
    for (const entry of entries) {
      const { name } = entry;
      if (entry.isFile() || /^(node_modules$|\.git$|\.skillgauge)/.test(name) || (!hidden && name.startsWith(".")))
        continue;
      const path = join(folder, name);
      const inner = entriesOf(path);
      const isBroken = level === 1 && entry.isSymbolicLink() && !existsSync(path);
      if (isBroken || inner.some((each) => each.name === SKILL_FILE)) found.push(path);
      if (level === depth) continue;
      const real = entry.isSymbolicLink() ? realPath(path) : path;
      if (followed.has(real)) continue;
      followed.add(real);
      visit(path, inner, level + 1);
    }
  };
  visit(root, entriesOf(root), 1);
  return found;
}

function readSkillText(folder: string): SkillText {
  if (!existsSync(folder)) return { frontmatter: {}, body: "", fault: "It is a broken link." };
  const read = readBytes(join(folder, SKILL_FILE), LIMITS.skillFileBytes);
  if (!read.bytes) return { frontmatter: {}, body: "", fault: `Its ${SKILL_FILE} cannot be read: ${read.cause}.` };
  return keysAndBody(toLf(decode(read.bytes)));
}
