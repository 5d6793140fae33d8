import { groupBy } from "../../core/lists.ts";
import { plural } from "../../core/text.ts";
import { sum } from "../../stats/moments.ts";
import { AGENTS } from "../agents.ts";
import type { Installed } from "../locks.ts";
import { shellWord } from "../paths.ts";
import { type Advice, type AgentSummary, type ListedSkill, type ListReport, type Row, USAGE_DAYS } from "./report.ts";

interface Facts extends Pick<ListReport, "agents" | "unloadable"> {
  rows: Row[];
  /** In a lock, and not on disk. */
  missing: Installed[];
  usage: boolean;
}

const NAMED = 6;
const PAIRS = 5;
const CASES = 3;

export function advise({ rows, agents, unloadable, missing, usage }: Facts): Advice[] {
  const all = rows.map(({ skill }) => skill);
  const advice: Advice[] = [];
  const say = (code: string, skills: { path: string }[], text: string, commands: string[]): void => {
    const isForced = commands.some((command) => command.startsWith("skillgauge remove --force"));
    const message = isForced ? `${text} With --force, your own edits and skills are deleted too: keep a copy.` : text;
    if (skills.length > 0) advice.push({ code, message, skills: skills.map(({ path }) => path), commands });
  };
  const subject = (skills: unknown[], one: string, many: string): string =>
    plural(skills.length, `skill ${one}`, `skills ${many}`);

  const hurting = all.filter(
    (skill) => !skill.modified && (skill.verdict === "hurts" || skill.on_suite?.verdict === "worse"),
  );
  say(
    "hurts",
    hurting,
    `${subject(hurting, "made", "made")} answers worse where measured: ${names(hurting)}.`,
    removals(hurting, all),
  );

  const unused = all.filter(({ uses, listing_tokens: tokens }) => uses === 0 && tokens > 0);
  const cost = `and ${unused.length === 1 ? "costs" : "cost"} ${plural(costOf(unused), "token")} a turn`;
  const helpful = unused.filter(({ verdict }) => verdict === "helps");
  const but =
    helpful.length > 0 ? ` Of those, ${names(helpful)} helped where measured, and may only fail to trigger.` : "";
  const neverUsed = `${subject(unused, "was", "were")} never used in the last ${USAGE_DAYS} days, ${cost}.${but}`;
  say("unused", unused, neverUsed, removals(unused, all));

  for (const summary of agents) {
    const { hides = [], hides_at_200k: hidesAt200k = [] } = summary.budget ?? {};
    const paths = new Set(hides.length > 0 ? hides : hidesAt200k);
    const hidden = all.filter(({ path }) => paths.has(path));
    const code = hides.length > 0 ? "over-budget" : "near-budget";
    const leastUsed = all
      .filter(
        ({ uses, listing_tokens: tokens, agents: own }) => uses !== null && tokens > 0 && own.includes(summary.agent),
      )
      .sort((a, b) => (a.uses ?? 0) - (b.uses ?? 0) || b.listing_tokens - a.listing_tokens)
      .slice(0, CASES);
    const room = usage ? removals(leastUsed, all) : ["skillgauge list --usage"];
    const start = usage && room.length > 0 ? " To make room, start with the least used:" : "";
    const commands = room.length > 0 ? room : ["skillgauge remove NAME"];
    say(code, hidden, `${budgetText(summary, hidden)}: ${names(hidden)}.${start}`, commands);
  }

  const shadowed = all.filter((skill) => skill.shadowed_by !== null);
  const cases = shadowed.map(({ path, shadowed_by: winner, listings }) => {
    const agent = listings.find(({ state }) => state === "shadowed")?.agent ?? "claude-code";
    return `${AGENTS[agent].title} loads ${winner}, not ${path}`;
  });
  // Another agent may still need one.
  const spare = shadowed.filter(({ listings }) => listings.every(({ state }) => state === "shadowed"));
  const comparisons = shadowed
    .slice(0, CASES)
    .map((skill) => `diff -r ${shellWord(skill.shadowed_by ?? "")} ${shellWord(skill.path)}`);
  say("shadowed", shadowed, `${subject(shadowed, "is", "are")} shadowed: ${some(cases, CASES, "; ")}.`, [
    ...comparisons,
    ...removals(spare, all),
  ]);

  const twice = rows.filter(
    ({ skill, listings }) => skill.similar.includes(skill.name) || listings.some(({ state }) => state === "duplicate"),
  );
  const copies = twice.map(({ skill }) => skill);
  const repeated = `An agent finds two skills of one name, and lists both or picks either: ${names(copies)}.`;
  const twins = [...groupBy(copies, ({ name }) => name).values()].slice(0, CASES).flatMap(([copy]) => {
    const other = all.find((each) => each !== copy && each.name === copy.name);
    return other ? `diff -r ${shellWord(other.path)} ${shellWord(copy.path)}` : [];
  });
  say("duplicate", copies, repeated, [...twins, "skillgauge remove PATH"]);

  const pairs = [
    ...new Set(
      all.flatMap(({ name, similar }) =>
        similar.filter((other) => name < other).map((other) => `${name} and ${other}`),
      ),
    ),
  ];
  const alike = all.filter(({ name, similar }) => similar.some((other) => other !== name));
  const competing = `Descriptions so alike that they compete: ${some(pairs, PAIRS, "; ")}.`;
  const trial = [...new Set(alike.map(({ name }) => shellWord(name)))].slice(0, 2 * PAIRS).join(" ");
  say("similar", alike, competing, [`skillgauge bench --installed --only trigger --draft ${trial}`]);

  const outdated = all.filter((skill) => skill.outdated);
  const updateOf = ({ installed_by: by, modified }: ListedSkill): string =>
    by === "skills" ? "npx skills update" : `skillgauge update${modified ? " --force --dry-run" : ""}`;
  const updates = [...groupBy(outdated, updateOf)].map(([command, skills]) =>
    command.startsWith("npx") ? command : `${command} ${words(skills, all)}`,
  );
  say("outdated", outdated, `${subject(outdated, "has", "have")} a newer version: ${names(outdated)}.`, updates);

  const edited = all.filter((skill) => skill.modified && skill.installed_by === "skillgauge");
  const drift = `${subject(edited, "was", "were")} edited, so the source's figures no longer hold: ${names(edited)}.`;
  say("modified", edited, drift, ["skillgauge verify"]);

  const absent = missing.map(({ entry }) => entry);
  const restores = new Set(missing.map(({ scope }) => `skillgauge add${scope === "user" ? " --global" : ""}`));
  say("missing", absent, `${subject(absent, "is", "are")} in a lock but not installed: ${names(absent)}.`, [
    ...restores,
  ]);

  for (const { path, message } of unloadable)
    say("unloadable", [{ path }], `No agent loads ${path}. ${message}`, [
      `skillgauge ${message.includes("link") ? "remove" : "check"} ${shellWord(path)}`,
    ]);

  if (!usage && all.length > 0 && !advice.some(({ code }) => code.endsWith("-budget")))
    advice.push({
      code: "usage-unknown",
      message: "To see which skills you never use:",
      skills: [],
      commands: ["skillgauge list --usage"],
    });
  return advice;
}

function budgetText({ agent, budget }: AgentSummary, hidden: ListedSkill[]): string {
  const { title } = AGENTS[agent];
  const skills = plural(hidden.length, "skill");
  if (!budget?.hides.length)
    return `On a model with a 200k-token window, ${title}'s listing is past its budget, and shows only the names of ${skills}`;
  const size = `${title}'s listing needs ${plural(budget.needed, "character")}, past its budget of ${plural(budget.limit, "character")}`;
  return agent === "codex" ? `${size}, so it leaves out ${skills}` : `${size}, so it shows only the names of ${skills}`;
}

/** In the agent where they cost most. */
function costOf(skills: ListedSkill[]): number {
  const byAgent = groupBy(
    skills.flatMap(({ listings }) => listings),
    ({ agent }) => agent,
  );
  return Math.max(0, ...[...byAgent.values()].map((listings) => sum(listings.map(({ tokens }) => tokens))));
}

function some(items: string[], most: number, separator = ", "): string {
  return `${items.slice(0, most).join(separator)}${items.length > most ? `${separator}and ${items.length - most} more` : ""}`;
}

function names(skills: { name: string }[]): string {
  return some([...new Set(skills.map(({ name }) => name))], NAMED);
}

/** A name where it means nothing but these skills, and otherwise a path. */
function words(skills: ListedSkill[], all: ListedSkill[]): string {
  const isClear = ({ name, scope }: ListedSkill): boolean =>
    !name.startsWith("-") &&
    all.every((other) => other.name !== name || (other.scope === scope && skills.includes(other)));
  return [...new Set(skills.map((skill) => shellWord(isClear(skill) ? skill.name : skill.path)))].join(" ");
}

/** Each skill is removed by what installed it. A plugin goes only if all of its skills do. */
function removals(skills: ListedSkill[], all: ListedSkill[]): string[] {
  const commandOf = ({ installed_by: by, modified, scope, link_target: link }: ListedSkill): string => {
    if (by === "claude-code") return "claude plugin disable";
    if (by === "skills") return `npx skills remove${scope === "user" ? " --global" : ""}`;
    return link !== null || (by === "skillgauge" && !modified) ? "skillgauge remove" : "skillgauge remove --force";
  };
  const commands = [...groupBy(skills, commandOf)].flatMap(([command, group]) => {
    if (command.startsWith("npx")) return `${command} ${group.map(({ name }) => shellWord(name)).join(" ")}`;
    if (!command.startsWith("claude")) return `${command} ${words(group, all)}`;
    const plugins = [...new Set(group.map(({ source }) => source ?? ""))];
    const isSpare = (plugin: string): boolean => all.every((each) => each.source !== plugin || group.includes(each));
    return plugins.map((plugin) =>
      isSpare(plugin) ? `${command} ${shellWord(plugin)}` : `claude plugin details ${shellWord(plugin)}`,
    );
  });
  return commands.sort(
    (a, b) =>
      Number(b.startsWith("skillgauge")) - Number(a.startsWith("skillgauge")) || a.indexOf("--") - b.indexOf("--"),
  );
}
