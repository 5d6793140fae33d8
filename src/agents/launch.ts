import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import type { Env } from "../core/environment.ts";
import type { Usage } from "../core/model.ts";
import { billed, type Failed, fail, INTERRUPTED, type Outcome, succeed } from "../core/outcome.ts";
import { placeFiles } from "../workspace/files.ts";
import { type Ending, runProcess } from "../workspace/process.ts";
import type { View } from "../workspace/sandbox/view.ts";
import { agentEnv, type TemporaryFolders } from "../workspace/temporary-folders.ts";
import type { AgentEvent, Invocation } from "./adapter.ts";
import type { Agent } from "./agent.ts";
import { agentFailure } from "./failures.ts";
import { OutputReader } from "./output-reader.ts";

/** The sandboxed shell leaves this file in the trial's root folder. */
export const SHELL_USED = "shell-used";

/** An agent that is signed in and ready for trials. */
export interface ReadyAgent {
  agent: Agent;
  credentials: Env;
  /** The user's, of which the agent gets next to nothing. */
  env: Env;
  signal: AbortSignal;
  timeoutMs: number;
  view: View | null;
}

/** What one process of the agent gave. */
export interface Launched {
  /** Absent if it was ended early. */
  answer?: { text: string; usage: Usage };
  served?: string;
  warnings: string[];
  seconds: number;
}

/** Runs the agent on one message of the user's. `watch` sees every event, and returns `true` to end it early. */
export async function launch(
  ready: ReadyAgent,
  folders: TemporaryFolders,
  invocation: Invocation,
  watch: (event: AgentEvent) => boolean,
): Promise<Outcome<Launched>> {
  const { agent, env, signal, timeoutMs } = ready;
  const spec = agent.adapter.invoke(invocation);
  const settings = Object.entries(spec.files ?? {}).map(([path, content]) => ({
    path: relative(folders.root, join(folders.home, path)),
    content,
    encoding: "utf8" as const,
  }));
  placeFiles(folders.root, settings);
  const direct = [env.no_proxy ?? env.NO_PROXY, "127.0.0.1"].filter(Boolean).join();
  let escaped = false;
  const reader = new OutputReader(agent.adapter, invocation, (event) => {
    if (event.type === "command" && !existsSync(join(folders.root, SHELL_USED))) escaped = true;
    return escaped || watch(event);
  });
  const started = performance.now();
  const ending = await runProcess({
    argv: [...agent.argv, ...spec.args],
    cwd: folders.workspace,
    env: agentEnv(folders, env, { ...(invocation.mocks && { no_proxy: direct, NO_PROXY: direct }), ...spec.env }),
    input: spec.input,
    timeoutMs,
    signal,
    onOutput: (output, stream) => reader.add(output, stream),
  });
  const stopped = ending.how === "stopped" || (ending.how === "exited" && reader.add("\n", "stdout"));
  if (escaped) {
    const message = `${agent.adapter.title} ${agent.version} ran a command outside the sandbox. Use a version that docs/agents.md lists.`;
    return fail("no-sandbox", message, { fatal: true });
  }
  const failure = failureOf(ready, reader, stopped ? { how: "stopped" } : ending);
  if (failure) return billed(failure, reader.spent);
  const { answer, served, warnings } = reader;
  return succeed({ answer, served, warnings, seconds: (performance.now() - started) / 1000 });
}

function failureOf({ agent, credentials, timeoutMs }: ReadyAgent, reader: OutputReader, ending: Ending): Failed | null {
  const { title } = agent.adapter;
  const { error, answer, understood } = reader;
  const report = (message: string, code: string, what: string, kind?: string): Failed =>
    agentFailure(agent, credentials, { message, code: kind, otherwise: { code, what } });
  if (error) return report(error.message, "agent-error", "failed", error.code);
  const stderr = reader
    .tail("stderr")
    .replace(/^\s+at .*$/gm, "")
    .trim()
    .split("\n")
    .filter(Boolean)
    .slice(-4)
    .join("\n");
  switch (ending.how) {
    case "stopped":
      return null;
    case "interrupted":
      return INTERRUPTED;
    case "unstartable":
      return fail("agent-missing", `${title} could not be started: ${ending.message}`, { fatal: true });
    case "timeout":
      return report(stderr, "timeout", `did not finish in ${timeoutMs / 1000} s (--timeout)`);
    case "exited":
      if (ending.code !== 0)
        return report(
          stderr,
          "agent-crashed",
          ending.signal ? `was ended by ${ending.signal}` : `exited with code ${ending.code}`,
        );
      if (answer) return null;
      return understood
        ? report(stderr, "agent-error", "ended without an answer")
        : report(reader.tail("stdout").trim() || "There was none.", "", "", "unknown-format");
  }
}
