import { existsSync, readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { digestOf, sha256 } from "../core/digest.ts";
import { orElse, SkillgaugeError } from "../core/errors.ts";
import { type Adapter, eventSchema } from "./adapter.ts";

const COMMAND_PROTOCOL = 1;
const NEXT_MESSAGE = "You are the assistant in this conversation. Go on from the user's last message.";
const MAX_HASHED_BYTES = 16 * 2 ** 20;

/** Any other agent, behind a program of the user's that speaks the protocol in docs/agents.md. */
export const command: Adapter = {
  title: "The --command",
  program: "",
  npmPackage: "",
  vendors: [],
  skillsFolder: ".agents/skills",
  keyVariables: () => [],
  signIn: "Name the variables that it needs in SKILLGAUGE_AGENT_ENV, as in SKILLGAUGE_AGENT_ENV=MY_KEY.",
  transcriptOptional: true,

  invoke({ kind, prompt, history, mocks, workspace, skillsFolder, skills, given, shell, model, baseUrl, credentials }) {
    const messages = history && [...history, { role: "user", text: prompt }];
    // A program that keeps no session, and reads only the prompt, still gets the whole conversation.
    const turns = history?.length && messages?.map(({ role, text }) => `<${role}>\n${text}\n</${role}>`);
    const request = {
      schema_version: COMMAND_PROTOCOL,
      kind,
      prompt: turns ? [NEXT_MESSAGE, ...turns].join("\n\n") : prompt,
      ...(messages && { messages }),
      ...(mocks && { mcp_url: mocks }),
      workspace,
      skills: skills.map((skill) => ({ ...skill, path: `${skillsFolder}/${skill.name}` })),
      use_skill: given?.name ?? null,
      shell,
      model,
      base_url: baseUrl,
    };
    return { args: [], env: credentials, input: `${JSON.stringify(request)}\n` };
  },

  reader: () => (event) => {
    const { data, error } = eventSchema.safeParse(event);
    if (data) return [data];
    const [issue] = error.issues;
    const message = `${issue?.path.join(".")}: ${issue?.message}, in ${orElse(() => JSON.stringify(event), "a deeply nested event")}`;
    return [{ type: "error", code: "unknown-format", message }];
  },
};

/**
 * The words of a command line, with sh's quoting and none of its expansions. A trial runs in its own workspace, so a
 * word that names a file under `cwd` becomes that file's full path.
 */
export function commandWords(line: string, cwd: string): string[] {
  const word = /(?:[^\s"'\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+/gs;
  const words = line.match(word);
  if (!words || line.replace(word, "").trim() !== "") {
    throw new SkillgaugeError(
      "bad-option",
      words ? "--command has a quote that is never closed." : "--command is empty.",
      'Give a program and its arguments, as in --command "node my-agent.mjs".',
    );
  }
  const unquote = (_: string, escaped?: string, single?: string, double?: string): string =>
    escaped ?? single ?? double?.replace(/\\(["\\])/g, "$1") ?? "";
  return words
    .map((item) => item.replace(/\\(.)|'([^']*)'|"((?:[^"\\]|\\.)*)"/gs, unquote))
    .map((item, index) =>
      (index > 0 || item.includes("/")) && isFile(resolve(cwd, item)) ? resolve(cwd, item) : item,
    );
}

/** A command's version is a digest of its words, with the content in place of each file's path. */
export function commandVersion(words: string[]): string {
  const parts = words.map((word) =>
    word.startsWith("/") && isFile(word) && statSync(word).size <= MAX_HASHED_BYTES ? sha256(readFileSync(word)) : word,
  );
  return digestOf(parts).slice(0, "sha256:".length + 12);
}

function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}
