import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { runCli, startCli } from "./cli.ts";
import { type Files, project, skillFile } from "./project.ts";
import { type ScriptedReply, type SeenCall, startScriptedServer } from "./scripted-server.ts";

export const ID = "skills/kitchen/meal-planner";
export const SKILL_FILE = `${ID}/SKILL.md`;
export const SUITE_FILE = `${ID}/benchmarks/prompts.json`;
export const DESCRIPTION = "Plan dinners for a week. Use when someone asks what to cook.";
/** 3,000 tokens, for an efficiency of 50. */
export const BODY = "METHOD-1 ".padEnd(12_000, "Start from what is in the pantry. ").replace(/ $/, ".");

export const OUTCOMES = ["win", "win", "win", "win", "win", "win", "tie", "tie", "loss", "loss"];

/** The script below reads each prompt's fate from the prompt: F1 80, and uplift 70 from 6 wins, 2 ties and 2 losses. */
export function plantedSuite(outcomes = OUTCOMES, topic = "dinner") {
  return {
    should_trigger: [1, 2, 3, 4].map((n) => `${topic} idea ${n} [fires]`).concat(`${topic} for two [rival]`),
    should_not_trigger: [1, 2, 3, 4].map((n) => `wine pairing ${n}`).concat("lunch box [fires]"),
    tasks: outcomes.map((outcome, n) => ({
      prompt: `Write ${topic} menu ${n} [${outcome}]`,
      criteria: [`CRITERION-${n}`],
    })),
  };
}

export const PLANTED = {
  skill_score: 69,
  trigger: { f1: 80, precision: 80, recall: 80 },
  uplift: { win_rate: 70, interval: [37.7, 90.6], verdict: "inconclusive", wins: 6, ties: 2, losses: 2 },
  unmeasured: {},
};

export function plantedLibrary(files: Files = {}) {
  return project({
    "skillgauge.yaml": "",
    [SKILL_FILE]: skillFile("meal-planner", { description: DESCRIPTION, body: BODY }),
    [SUITE_FILE]: plantedSuite(),
    "skills/kitchen/grocery-list/SKILL.md": skillFile("grocery-list"),
    ...files,
  });
}

/** Under `--judge none`, each task has a check that the skill gains, two that both arms pass and one that both fail. */
export function checkedLibrary(tasks: number) {
  const suite = plantedSuite(Array(tasks).fill("win"));
  const checks = ["METHOD", "answer", "menu", "pudding"].map((value) => ({ type: "contains", value }));
  return plantedLibrary({ [SUITE_FILE]: { ...suite, tasks: suite.tasks.map((task) => ({ ...task, checks })) } });
}

export function promptOf(call: SeenCall) {
  return call.messages[0]?.text ?? "";
}

export function kindOf(call: SeenCall) {
  if (call.tools.some((tool) => tool.name === "activate_skill")) return "trigger";
  return promptOf(call).includes("<answer_a>") ? "judge" : "answer";
}

export function isControl(call: SeenCall) {
  return /^Use the \S+ skill\.$|hard-boil/.test(promptOf(call));
}

export function answersIn(call: SeenCall) {
  const answer = (tag: string) => new RegExp(`<${tag}>\n(.*?)\n</${tag}>`, "s").exec(promptOf(call))?.[1] ?? "";
  return [answer("answer_a"), answer("answer_b")] as const;
}

export function activate(name: string): ScriptedReply {
  return { toolCalls: [{ name: "activate_skill", input: { name } }] };
}

export function verdict(winner: string, reasoning = `${winner} is better.`): ScriptedReply {
  return { text: JSON.stringify({ reasoning, winner }) };
}

export function plantedReply(call: SeenCall): ScriptedReply {
  const prompt = promptOf(call);
  if (kindOf(call) === "trigger") {
    if (isControl(call)) return activate(prompt.split(" ")[2]!);
    if (call.messages.length > 1) return { text: "Done." };
    if (prompt.includes("[fires]")) return activate("meal-planner");
    return prompt.includes("[rival]") ? activate("grocery-list") : { text: "No skill needed." };
  }
  if (kindOf(call) === "answer")
    return { text: `${/METHOD-\d/.exec(call.system)?.[0] ?? "Plain"} answer to: ${prompt}` };
  const [a] = answersIn(call);
  if (isControl(call)) return verdict(a.startsWith("Sorry") ? "B" : "A");
  if (prompt.includes("[tie]")) return verdict("tie");
  return verdict(a.startsWith("METHOD") === prompt.includes("[win]") ? "A" : "B", "It wastes less food.");
}

type Override = (call: SeenCall) => ScriptedReply | undefined | Promise<ScriptedReply | undefined>;

/** A server with the planted truth. Whatever `override` answers takes its place. */
export async function plantedServer(override?: Override) {
  const server = await startScriptedServer(async (call) => (await override?.(call)) ?? plantedReply(call));
  const flags = ["--model", "compat:m", "--base-url", server.baseUrl];
  return Object.assign(server, {
    flags,
    bench: (cwd: string, ...args: string[]) => runCli(["bench", ...flags, "--json", ...args], { cwd }),
    start: (cwd: string, ...args: string[]) => startCli(["bench", ...flags, ...args], { cwd }),
  });
}

/** Every file under a folder, by its path from there. */
export function filesUnder(root: string) {
  const entries = readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = entries.map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(paths.map((path) => [path.slice(root.length + 1), readFileSync(path, "utf8")]));
}

/** The library's only measurement. */
export function measurementIn(root: string) {
  const [text, ...others] = Object.values(filesUnder(join(root, "measurements")));
  if (others.length > 0) throw new Error("There is more than one measurement.");
  return JSON.parse(text!);
}

/** A criteria grader's request, or `undefined` for any other. */
export function gradedIn(call: SeenCall) {
  const part = (tag: string) => new RegExp(`<${tag}>\n(.*?)\n</${tag}>`, "s").exec(promptOf(call))?.[1];
  const answer = part("answer");
  const criteria = part("criteria")
    ?.split("\n")
    .map((line) => line.replace(/^\d+\. /, ""));
  return answer === undefined || !criteria ? undefined : { answer, criteria, actions: part("actions") };
}

/** Passes "Says WORD" if the answer holds the word, and the control as a fit judge would. */
export function gradeByWord(call: SeenCall): ScriptedReply | undefined {
  const graded = gradedIn(call);
  if (!graded) return undefined;
  const criteria = graded.criteria.map((text, at) => {
    const word = text.replace(/^Says /, "");
    const pass = isControl(call) ? !graded.answer.startsWith("Sorry") : graded.answer.includes(word);
    return { id: at + 1, reasoning: `${word} is ${pass ? "there" : "missing"}.`, pass };
  });
  return { text: JSON.stringify({ criteria }) };
}
