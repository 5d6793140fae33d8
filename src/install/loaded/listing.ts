import { basename, join, resolve } from "node:path";
import { isObject, type JsonObject } from "../../core/json.ts";
import { groupBy } from "../../core/lists.ts";
import { estimateTokens } from "../../core/text.ts";
import type { AgentName } from "../agents.ts";
import { realPath } from "../paths.ts";
import { type Budget, claudeBudget, codexBudget } from "./budget.ts";
import { claudeSettings } from "./claude-code.ts";
import { type FindOptions, type Found, findSkills } from "./find.ts";
import { agentHome } from "./roots.ts";
import { objectAt, readSettings, textsIn } from "./settings.ts";

/**
 * `manual`: it is not listed until the user asks for it or, with `paths`, a file matches. `duplicate`: the agent loads
 * one skill of this name, and which one varies.
 */
export type State = "listed" | "over-budget" | "manual" | "off" | "shadowed" | "duplicate" | "unloadable";

/** What one agent makes of a skill that it found. */
export interface Listing extends Found {
  state: State;
  description: string;
  /** What the agent sends of it on every turn. */
  text: string;
  shadowedBy?: Found;
}

export interface AgentListing {
  agent: AgentName;
  skills: Listing[];
  /** `null` where none is known. */
  budget: Budget | null;
}

/** A skill's state by the agent's settings and the skill's own, if that is not the usual one. */
type Switch = (skill: Found) => "off" | "manual" | "name-only" | undefined;

/** Codex and Cursor list every skill of a name. OpenCode keeps whichever it read last, in no fixed order. */
const SAME_NAME: Partial<Record<AgentName, State>> = {
  "claude-code": "shadowed",
  "gemini-cli": "shadowed",
  copilot: "shadowed",
  opencode: "duplicate",
};
const CLAUDE_DESCRIPTION = 1536;
const CODEX_DESCRIPTION = 1024;
const CLAUDE_OVERRIDES = new Map<unknown, ReturnType<Switch>>([
  ["off", "off"],
  ["name-only", "name-only"],
  ["user-invocable-only", "manual"],
]);

/** Whether the model may choose it unasked. */
export function isShown({ state }: Listing): boolean {
  return state === "listed" || state === "over-budget";
}

export function tokensOf({ text }: Listing): number {
  return text === "" ? 0 : Math.max(1, estimateTokens(text));
}

/** Each agent's listing, and every folder found, which includes a second link to the same skill. */
export function readListings(options: FindOptions): { listings: AgentListing[]; found: Found[] } {
  const claude = claudeSettings(options);
  const found = findSkills(options, claude);
  const listings = [...groupBy(found, ({ agent }) => agent)].map(([agent, all]): AgentListing => {
    const settings = agent === "claude-code" ? claude : settingsOf(agent, options);
    const switchOf = switchFor(agent, settings, options);
    const byName = new Map<string, Found>();
    const skills = [...groupBy(all, ({ real }) => real).values()].map(([skill]): Listing => {
      const description = descriptionOf(skill);
      const as = (state: State, more?: Partial<Listing>): Listing => ({
        ...skill,
        description,
        state,
        text: "",
        ...more,
      });
      const fault = skill.fault ?? missingKey(skill, description);
      if (fault) return as("unloadable", { fault });
      const [first, repeat, set] = [byName.get(skill.name), SAME_NAME[agent], switchOf(skill)];
      if (first && repeat) return as(repeat, repeat === "shadowed" ? { shadowedBy: first } : {});
      byName.set(skill.name, skill);
      if (set === "off" || set === "manual") return as(set);
      return as("listed", { text: set === "name-only" ? `- ${skill.name}` : textOf(skill, description, settings) });
    });
    const listed = skills.filter(({ state }) => state === "listed");
    const budget =
      agent === "claude-code" ? claudeBudget(listed, claude, options) : agent === "codex" ? codexBudget(listed) : null;
    for (const skill of budget?.hides ?? [])
      Object.assign(skill, { state: "over-budget", text: agent === "claude-code" ? `- ${skill.name}` : "" });
    return { agent, skills, budget };
  });
  return { listings, found };
}

function settingsOf(agent: AgentName, options: FindOptions): JsonObject {
  const folder = agentHome(agent, options);
  if (agent === "codex") return readSettings(join(folder, "config.toml"), options);
  if (agent !== "gemini-cli") return {};
  const files = new Set([join(folder, "settings.json"), join(options.cwd, ".gemini/settings.json")]);
  return { disabled: [...files].flatMap((file) => objectAt(readSettings(file, options), "skills").disabled) };
}

function switchFor(agent: AgentName, settings: JsonObject, options: FindOptions): Switch {
  const manual: Switch = ({ frontmatter }) =>
    String(frontmatter["disable-model-invocation"]) === "true" ? "manual" : undefined;
  switch (agent) {
    case "claude-code":
      return (skill) => {
        const set = skill.plugin ? undefined : CLAUDE_OVERRIDES.get(objectAt(settings, "skillOverrides")[skill.name]);
        const waits = textsIn(skill.frontmatter.paths).some((glob) => !["", "**"].includes(glob));
        return set === "off" ? set : (manual(skill) ?? (waits ? "manual" : set));
      };
    case "codex": {
      const rules = [objectAt(settings, "skills").config].flat().filter(isObject);
      const files = rules.map(({ path }) =>
        textsIn(path).map((file) => realPath(resolve(options.home, file.replace(/^~\//, "")))),
      );
      return ({ name, real }) => {
        const rule = rules.findLast(
          (each, index) => each.name === name || files[index]?.includes(join(real, "SKILL.md")),
        );
        if (rule?.enabled === false) return "off";
        const policy = objectAt(readSettings(join(real, "agents/openai.yaml"), options), "policy");
        return policy.allow_implicit_invocation === false ? "manual" : undefined;
      };
    }
    case "gemini-cli":
      return ({ name }) => (textsIn(settings.disabled).includes(name) ? "off" : undefined);
    case "opencode":
      return () => undefined;
    default:
      return manual;
  }
}

function descriptionOf({ agent, frontmatter, body }: Found): string {
  const { description: value, when_to_use: when } = frontmatter;
  const description = typeof value === "object" ? "" : String(value ?? "").trim();
  if (agent !== "claude-code") return description;
  const firstLine =
    /\S.*/
      .exec(body)?.[0]
      .replace(/^#+\s+/, "")
      .slice(0, 100) ?? "";
  return [description || firstLine, ...textsIn(when)].join(" - ");
}

function missingKey({ agent, frontmatter }: Found, description: string): string | undefined {
  if (agent === "claude-code") return undefined;
  if (description === "") return "It has no description, or its frontmatter cannot be read.";
  return (agent === "gemini-cli" || agent === "opencode") && !frontmatter.name ? "It has no name." : undefined;
}

/** As each agent was seen to write it. For Cursor and Copilot, the name and the description alone are counted. */
function textOf({ agent, name, folder, frontmatter }: Found, description: string, settings: JsonObject): string {
  switch (agent) {
    case "claude-code": {
      const own = textsIn(frontmatter.name).map((written) => name.replace(/[^:]*$/, () => written))[0] ?? name;
      return `- ${name}${own === name ? "" : ` (${own})`}: ${description.slice(0, CLAUDE_DESCRIPTION)}`;
    }
    case "codex": {
      const shown = objectAt(settings, "features").omit_skill_descriptions === false;
      return `- ${name}: ${shown ? `${description.slice(0, CODEX_DESCRIPTION)} ` : ""}(file: r0/${basename(folder)}/SKILL.md)`;
    }
    case "gemini-cli":
    case "opencode": {
      const fields = Object.entries({ name, description, location: join(folder, "SKILL.md") });
      return `  <skill>\n${fields.map(([tag, text]) => `    <${tag}>${text}</${tag}>\n`).join("")}  </skill>`;
    }
    default:
      return `- ${name}: ${description}`;
  }
}
