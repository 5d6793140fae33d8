import { join } from "node:path";
import type { JsonObject } from "../../core/json.ts";
import { once } from "../../core/memo.ts";
import { compareText } from "../../core/text.ts";
import type { FindOptions, Found } from "./find.ts";
import { objectAt, readSettings } from "./settings.ts";

type Line = Found & { text: string };

/** The room that an agent gives its listing, in characters. */
export interface Budget {
  limit: number;
  /** With the agent's built-in skills. */
  needed: number;
  hides: Line[];
  /** Those that a model with a 200k-token window would lose, where the user's has more. */
  hidesAt200k: Line[];
}

// Measured on Claude Code 2.1.358: 1% of the window, which is 8,000 characters at 200k tokens and 30,000 at a million.
const CLAUDE = { small: 8000, large: 30_000, builtIn: 6317, builtInWhenOff: 276 };
const SMALL_WINDOW = /claude-(?:3|[a-z]+-4)(?!.*\[1m\])/i;
// Measured on Codex 0.177.3: 2% of a 272k-token window, at four bytes a token.
const CODEX = { limit: 21_760, builtIn: 240 };
const WEEK_MS = 7 * 24 * 3600 * 1000;

/** Past it, Claude Code keeps every name, and the descriptions of the skills that were used most and last. */
export function claudeBudget(skills: Line[], settings: JsonObject, options: FindOptions): Budget {
  const env = { ...options.env, ...objectAt(settings, "env") };
  const isSmall = SMALL_WINDOW.test(String(env.ANTHROPIC_MODEL ?? settings.model));
  const limitOf = (usual: number): number =>
    Number(env.SLASH_COMMAND_TOOL_CHAR_BUDGET) ||
    Math.floor(usual * 100 * (Number(settings.skillListingBudgetFraction) || 0.01));
  const builtIn = settings.disableBundledSkills === true ? CLAUDE.builtInWhenOff : CLAUDE.builtIn;
  const needed = skills.reduce((sum, { text }) => sum + text.length + 1, builtIn - 1);
  const ranked = once(() => {
    const state = readSettings(join(options.env.CLAUDE_CONFIG_DIR || options.home, ".claude.json"), options);
    const rank = ({ name }: Line): number => {
      const { usageCount, lastUsedAt } = objectAt(objectAt(state, "skillUsage"), name);
      return Number(usageCount) * Math.max(0.1, 0.5 ** ((Date.now() - Number(lastUsedAt)) / WEEK_MS)) || 0;
    };
    return skills.toSorted((a, b) => rank(b) - rank(a));
  });
  const descriptionOf = ({ text, name }: Line): number => text.length - `- ${name}`.length;
  const hiddenUnder = (limit: number): Line[] => {
    if (needed <= limit) return [];
    let room = limit - skills.reduce((rest, skill) => rest - descriptionOf(skill), needed);
    return ranked().filter((skill) => {
      const fits = descriptionOf(skill) <= Math.max(0, room);
      if (fits) room -= descriptionOf(skill);
      return !fits;
    });
  };
  const limit = limitOf(isSmall ? CLAUDE.small : CLAUDE.large);
  return { limit, needed, hides: hiddenUnder(limit), hidesAt200k: isSmall ? [] : hiddenUnder(limitOf(CLAUDE.small)) };
}

/** Codex shortens descriptions first, and then leaves out the last skills: the user's, by name. */
export function codexBudget(skills: Line[]): Budget {
  const sizeOf = (text: string): number => Math.ceil((Buffer.byteLength(text) + 1) / 4) * 4;
  let room = CODEX.limit - CODEX.builtIn;
  const hides = skills
    .toSorted((a, b) => compareText(a.root.scope, b.root.scope) || compareText(a.name, b.name))
    .filter(({ name, text }) => {
      const size = sizeOf(`- ${name}: ${text.slice(text.lastIndexOf("(file: "))}`);
      const fits = size <= room;
      if (fits) room -= size;
      return !fits;
    });
  const needed = skills.reduce((sum, { text }) => sum + sizeOf(text), CODEX.builtIn);
  return { limit: CODEX.limit, needed, hides, hidesAt200k: [] };
}
