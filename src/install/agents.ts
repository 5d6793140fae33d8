import { join, resolve } from "node:path";
import type { Env } from "../core/environment.ts";

interface AgentFolders {
  title: string;
  project: string;
  user: (home: string, env: Env) => string;
}

// All but Claude Code read this one, so a project needs one copy for the five of them. install.sh has the same table.
const SHARED = ".agents/skills";

export const AGENTS = {
  "claude-code": {
    title: "Claude Code",
    project: ".claude/skills",
    user: (home, env) => env.CLAUDE_CONFIG_DIR || join(home, ".claude"),
  },
  codex: { title: "Codex", project: SHARED, user: (home) => join(home, ".agents") },
  cursor: { title: "Cursor", project: SHARED, user: (home) => join(home, ".cursor") },
  "gemini-cli": {
    title: "Gemini CLI",
    project: SHARED,
    user: (home, env) => join(env.GEMINI_CLI_HOME || home, ".gemini"),
  },
  copilot: { title: "Copilot", project: SHARED, user: (home) => join(home, ".copilot") },
  opencode: {
    title: "OpenCode",
    project: SHARED,
    user: (home, env) => join(env.XDG_CONFIG_HOME || join(home, ".config"), "opencode"),
  },
} satisfies Record<string, AgentFolders>;

export type AgentName = keyof typeof AGENTS;

export const AGENT_NAMES = Object.keys(AGENTS) as AgentName[];

const ALIASES = new Map<string, AgentName>([
  ["claude", "claude-code"],
  ["gemini", "gemini-cli"],
  ["github-copilot", "copilot"],
]);

export function agentNamed(text: string): AgentName | undefined {
  const name = text.toLowerCase();
  return Object.hasOwn(AGENTS, name) ? (name as AgentName) : ALIASES.get(name);
}

/** The absolute path of the folder in which an agent looks for skills. */
export function skillsFolder(
  agent: AgentName,
  scope: "project" | "user",
  { cwd, home, env }: { cwd: string; home: string; env: Env },
): string {
  const { project, user }: AgentFolders = AGENTS[agent];
  return scope === "project" ? resolve(cwd, project) : resolve(cwd, user(home, env), "skills");
}
