import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { AGENT_NAMES, AGENTS, type AgentName, skillsFolder } from "../agents.ts";
import { realPath, repositoryFolders, type Surroundings, upwardsFrom } from "../paths.ts";

/** A folder in which an agent looks for skills. */
export interface Root {
  path: string;
  scope: "user" | "project" | "plugin";
}

export function codexHome({ cwd, home, env }: Surroundings): string {
  return resolve(cwd, env.CODEX_HOME || join(home, ".codex"));
}

/** The folder of an agent's own settings. */
export function agentHome(agent: AgentName, here: Surroundings): string {
  return agent === "codex" ? codexHome(here) : dirname(skillsFolder(agent, "user", here));
}

/**
 * An agent's folders, those that take precedence first. Claude Code 2.1, Codex 0.177, Gemini CLI 0.72 and OpenCode 1.19
 * were watched reading them. Cursor's are from cursor.com/docs/skills, and Copilot's from its CLI's command reference.
 */
function allRoots(agent: AgentName, here: Surroundings): Root[] {
  const { cwd, home } = here;
  const repository = repositoryFolders(cwd);
  const inRepository = repository ?? [cwd];
  const above = upwardsFrom(cwd);
  const atHome = above.indexOf(realPath(home));
  const upwards = repository ?? (atHome === -1 ? above : above.slice(0, atHome));
  const project = (bases: string[], ...folders: string[]): Root[] =>
    bases
      .filter((base) => base !== realPath(home))
      .flatMap((base) => folders.map((folder): Root => ({ path: join(base, folder), scope: "project" })));
  const user = (...paths: string[]): Root[] => paths.map((path) => ({ path: resolve(home, path), scope: "user" }));
  const own = skillsFolder(agent, "user", here);
  const [agents, claude] = [".agents/skills", ".claude/skills"];
  switch (agent) {
    case "claude-code":
      return [...user(own), ...project(upwards, claude)];
    case "codex":
      return [...project(inRepository, agents, ".codex/skills"), ...user(own, join(codexHome(here), "skills"))];
    case "gemini-cli":
      return [...project([cwd], agents, ".gemini/skills"), ...user(join(own, "../..", agents), own)];
    case "copilot":
      return [...project(inRepository, ".github/skills", agents, claude), ...user(own, agents)];
    case "cursor": {
      const others = [agents, claude, ".codex/skills"];
      return [...project(inRepository, ".cursor/skills", ...others), ...user(own, ...others)];
    }
    case "opencode": {
      const folders = [".opencode/skills", ".opencode/skill", agents, claude];
      return [...project(upwards, ...folders), ...user(own, join(own, "../skill"), ...folders)];
    }
  }
}

/** The folders that only one agent reads, for the agents that also read the others'. */
const OWN_FOLDER: Partial<Record<AgentName, RegExp>> = {
  cursor: /\.cursor[/\\]skills$/,
  "gemini-cli": /\.gemini[/\\]skills$/,
  copilot: /\.github[/\\]skills$/,
  opencode: /opencode[/\\]skills?$/,
};

/**
 * Each agent's folders that exist. An agent that shows no sign of use here is left out, so that a user of one is not told
 * about five. Where none of those five does, the project's shared folder may be meant for any of them.
 */
export function rootsByAgent(here: Surroundings, named?: AgentName[]): [AgentName, Root[]][] {
  const all = (named ?? AGENT_NAMES).map((agent) => {
    const roots = allRoots(agent, here).filter(({ path }) => existsSync(path));
    const isUsed = existsSync(agentHome(agent, here)) || roots.some(({ path }) => OWN_FOLDER[agent]?.test(path));
    return { agent, roots, isUsed };
  });
  const isShared = !all.some(({ agent, isUsed }) => isUsed && agent !== "claude-code");
  return all.map(({ agent, roots, isUsed }) => {
    if (named || isUsed || !OWN_FOLDER[agent]) return [agent, roots];
    const own = join(AGENTS[agent].project);
    return [agent, roots.filter(({ path, scope }) => isShared && scope === "project" && path.endsWith(own))];
  });
}
