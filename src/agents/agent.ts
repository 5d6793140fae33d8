import { statSync } from "node:fs";
import type { Env } from "../core/environment.ts";
import { SkillgaugeError } from "../core/errors.ts";
import { excerpt } from "../core/text.ts";
import { capture, findProgram, isProgram, searchPath } from "../workspace/process.ts";
import { agentEnv, withTemporaryFolders } from "../workspace/temporary-folders.ts";
import type { Adapter, Probe } from "./adapter.ts";
import { claudeCode } from "./claude-code.ts";
import { codex } from "./codex.ts";
import { command, commandVersion, commandWords } from "./command.ts";
import { gemini } from "./gemini.ts";
import { opencode } from "./opencode.ts";

const ADAPTERS = new Map(Object.entries({ "claude-code": claudeCode, codex, gemini, opencode, command }));
const MODEL_PREFIX = /^(anthropic|openai|google|ollama|lmstudio|compat|local|agent):/;
const PROBE_MS = 60_000;

/** An agent as plain data. */
export interface AgentSpec {
  runner: string;
  /** Absent for the agent's own default. */
  model?: string;
  baseUrl?: string;
  /** The command line of the runner `command`. */
  command?: string;
}

export interface AgentContext {
  env: Env;
  signal: AbortSignal;
  /** What a relative path in `command` starts from. */
  cwd?: string;
}

/** An agent that was found on this machine. */
export interface Agent {
  name: string;
  adapter: Adapter;
  argv: string[];
  version: string;
  /** As the agent names it. */
  model: string | null;
  baseUrl: string | null;
}

/** Finds the agent and asks its version. It needs no key and calls no model. */
export async function findAgent(spec: AgentSpec, context: AgentContext): Promise<Agent> {
  const { runner: name } = spec;
  const adapter = ADAPTERS.get(name);
  if (!adapter) {
    throw new SkillgaugeError(
      "unknown-runner",
      `There is no runner or agent called ${JSON.stringify(name)}.`,
      `The agents are ${[...ADAPTERS.keys()].join(", ")}; --runner also takes builtin.`,
    );
  }
  if (process.platform === "win32")
    throw new SkillgaugeError(
      "agent-missing",
      "Real agents cannot be isolated on Windows.",
      "Run skillgauge in WSL 2.",
    );
  const target = { model: modelName(spec, adapter), baseUrl: addressOf(spec, adapter, context.env) };
  const found = adapter === command ? findCommand(spec, context) : await findInstalled(adapter, context);
  adapter.check?.({ ...target, env: context.env });
  return { name, adapter, ...target, ...found };
}

function modelName({ runner, model }: AgentSpec, adapter: Adapter): string | null {
  if (model === undefined || model === `agent:${runner}`) return null;
  const own = [`agent:${runner}/`, ...adapter.vendors.map((vendor) => `${vendor}:`)].find((prefix) =>
    model.startsWith(prefix),
  );
  const name = model.slice(own?.length ?? 0).trim();
  const prefix = MODEL_PREFIX.exec(name)?.[1];
  const anyVendor = (adapter === opencode || adapter === command) && prefix !== "agent" && prefix !== "local";
  if (name !== "" && (prefix === undefined || anyVendor)) return name;
  throw new SkillgaugeError(
    "unknown-model",
    `${adapter.title} cannot run the model ${JSON.stringify(model)}.`,
    "Name the model as the agent does, or name none for its default. --base-url points the agent at another server.",
  );
}

/** The vendor's own variable counts too, or a gateway's key would go to the vendor. */
function addressOf({ baseUrl }: AgentSpec, { title, addressVariable = "" }: Adapter, env: Env): string | null {
  const text = baseUrl ?? (env[addressVariable]?.trim() || null);
  if (text === null) return null;
  if (URL.canParse(text) && /^https?:\/\//.test(text)) return text.replace(/\/+$/, "");
  throw new SkillgaugeError(
    "bad-base-url",
    `${baseUrl === undefined ? addressVariable : "The base URL"} for ${title} is not an http:// or https:// address.`,
    "Give the whole address, such as http://127.0.0.1:8080/v1.",
  );
}

function findCommand(spec: AgentSpec, { env, cwd = "." }: AgentContext): Pick<Agent, "argv" | "version"> {
  if (spec.command === undefined) {
    throw new SkillgaugeError(
      "bad-option",
      "The runner `command` needs a command line.",
      'Give one to bench, as in --runner command --command "node my-agent.mjs".',
    );
  }
  const words = commandWords(spec.command, cwd);
  const [first = "", ...args] = words;
  const program = first.includes("/") ? first : findProgram(first, searchPath(env));
  if (program && isProgram(program)) return { argv: [program, ...args], version: commandVersion(words) };
  throw new SkillgaugeError(
    "agent-missing",
    `--command starts with ${first}, which is not a program that can be run.`,
    "Check the path, make the file executable, or put its interpreter first.",
  );
}

/** By program and the time it was installed, since a runner and a judge often share one that is slow to start. */
const versions = new Map<string, string>();

async function findInstalled(adapter: Adapter, context: AgentContext): Promise<Pick<Agent, "argv" | "version">> {
  const { title, program: name, npmPackage } = adapter;
  const install = `Install it with \`npm install -g ${npmPackage}\``;
  const program = findProgram(name, searchPath(context.env));
  if (!program)
    throw new SkillgaugeError("agent-missing", `${title} was not found: there is no ${name} on PATH.`, `${install}.`);
  const key = `${program} ${statSync(program).ctimeMs}`;
  let version = versions.get(key);
  if (version === undefined) {
    const { ok, stdout, stderr } = await probe([program, "--version"], context);
    version = ok ? /\d+\.\d+[\w.+-]*/.exec(stdout)?.[0] : undefined;
    if (context.signal.aborted) throw new SkillgaugeError("interrupted", "Interrupted.", "Nothing was run.");
    if (version === undefined) {
      throw new SkillgaugeError(
        "agent-broken",
        `\`${program} --version\` gave no version: ${excerpt(stderr || stdout, 300) || "it printed nothing."}`,
        `${install}. If that is a version manager's shim, which needs your home folder, put the real program first on PATH.`,
      );
    }
    versions.set(key, version);
  }
  return { argv: [program], version };
}

function probe(argv: string[], { env, signal }: AgentContext): ReturnType<typeof capture> {
  return withTemporaryFolders((folders) =>
    capture({ argv, cwd: folders.workspace, env: agentEnv(folders, env, {}), signal, timeoutMs: PROBE_MS }),
  );
}

export function probeOf({ argv }: Agent, context: AgentContext): Probe {
  return async (args) => (await probe([...argv, ...args], context)).stdout;
}

/** The user's variables that the agent gets. Throws if none of them signs it in. */
export function credentialsFor(agent: Agent, env: Env): Env {
  const { title, keyVariables, signIn } = agent.adapter;
  const keys = keyVariables(agent);
  const extra = (env.SKILLGAUGE_AGENT_ENV ?? "").split(/[\s,]+/);
  const set = [...keys, ...extra].flatMap((name) => (env[name]?.trim() ? [[name, env[name].trim()]] : []));
  const [first] = keys;
  if (set.length > 0 || first === undefined) return Object.fromEntries(set);
  // A local server wants no key, but no agent starts without one.
  if (agent.baseUrl) return { [first]: "no-key-needed" };
  throw new SkillgaugeError(
    "missing-key",
    `${title} is not signed in: each trial has a new home folder, so your usual login is out of its reach.`,
    signIn,
  );
}
