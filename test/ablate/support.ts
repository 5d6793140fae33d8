import { runCli } from "../support/cli.ts";
import { gradeByWord } from "../support/planted.ts";
import { type Files, project } from "../support/project.ts";
import { type ScriptedReply, type SeenCall, startScriptedServer } from "../support/scripted-server.ts";

export const ID = "skills/notes";
export const FILE = `${ID}/SKILL.md`;

export const SECTIONS = {
  Format: "Always write ALPHA.",
  Tone: "Never write gamma. Café.",
  History: "This skill began as a wiki page, and has been rewritten twice since then.",
  Units: "Always write BETA.",
  Reminder: "Once more, and at greater length: write BETA.",
};

export function skillText(sections: Record<string, string> = SECTIONS) {
  const body = Object.entries(sections).map(([heading, text]) => `## ${heading}\n\n${text}\n`);
  return ["---\nname: notes\ndescription: Writes notes. Use when asked for a note.\n---\n\n# Notes\n", ...body].join(
    "\n",
  );
}

/** Format is needed and Tone harmful, History is spare, and Units and Reminder cover for each other. */
export function library(files: Files = {}, tasks = 6) {
  const words = ["ALPHA", "BETA", "GAMMA", "Note"];
  const task = (_: unknown, n: number) => ({
    prompt: `Write note ${n}`,
    criteria: words.map((word) => `Says ${word}`),
    checks: words.map((value) => ({ type: "contains", value })),
  });
  return project({
    "skillgauge.yaml": "",
    [FILE]: skillText(),
    [`${ID}/benchmarks/prompts.json`]: { tasks: Array.from({ length: tasks }, task) },
    ...files,
  });
}

function answer({ system, messages }: SeenCall): ScriptedReply {
  const said = ["ALPHA", "BETA"].filter((word) => system.includes(word));
  const gamma = system.includes("Never write gamma") ? [] : ["GAMMA"];
  return { text: ["Note", messages[0]?.text, ...said, ...gamma].join(" ") };
}

export async function server(override?: (call: SeenCall) => ScriptedReply | undefined) {
  const started = await startScriptedServer((call) => override?.(call) ?? gradeByWord(call) ?? answer(call));
  const flags = ["--model", "compat:m", "--base-url", started.baseUrl];
  return Object.assign(started, {
    flags,
    /** With the suite's checks deciding, unless `args` name a judge. */
    ablate: (cwd: string, ...args: string[]) => runCli(["ablate", ID, ...flags, "--judge", "none", ...args], { cwd }),
  });
}

export function verdictsIn({ sections }: { sections: { heading: string; verdict: string | null }[] }) {
  return Object.fromEntries(sections.map(({ heading, verdict }) => [heading, verdict]));
}
