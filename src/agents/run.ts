import { existsSync, mkdirSync } from "node:fs";
import { join, relative } from "node:path";
import type { Env } from "../core/environment.ts";
import type { FileData } from "../core/files.ts";
import { billed, type Failed, fail, INTERRUPTED, type Outcome, succeed } from "../core/outcome.ts";
import { locatedAt } from "../core/placeholders.ts";
import type { Answer } from "../core/trial.ts";
import { changedFiles, placeFiles } from "../workspace/files.ts";
import { type Ending, runProcess } from "../workspace/process.ts";
import { quoted, restoreAccess, type Sandbox } from "../workspace/sandbox/sandbox.ts";
import type { View } from "../workspace/sandbox/view.ts";
import {
  agentEnv,
  type TemporaryFolders,
  withStablePaths,
  withTemporaryFolders,
} from "../workspace/temporary-folders.ts";
import type { AgentEvent, Invocation } from "./adapter.ts";
import type { Agent } from "./agent.ts";
import { agentFailure, redact } from "./failures.ts";
import { OutputReader } from "./output-reader.ts";
import { refusedWrites } from "./refusals.ts";
import { type Installable, skillFiles } from "./skills.ts";
import { TranscriptRecorder } from "./transcript.ts";

const SHELL_USED = "shell-used";
/** The user and password in the address of a server or a proxy. */
const URL_LOGIN = /(?<=:\/\/)[^/\s]+(?=@)/;
/** A cloud's region is passed on beside its key, and a right answer may well name it. */
const NOT_SECRET = /_(?:REGION|LOCATION)$/;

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

export interface AgentRequest {
  kind: Invocation["kind"];
  prompt: string;
  files?: FileData[];
  skills?: Installable[];
  given?: Installable;
  sandbox?: Sandbox;
  /** Sees every event. Returning `true` ends the run early. */
  watch?(event: AgentEvent): boolean;
}

/** An early end has no text, and no count of tokens. */
const CUT_SHORT = { text: "", usage: { input: null, output: null, cached: null } };

/** Runs the agent once, in temporary folders of its own. */
export function runAgent(ready: ReadyAgent, request: AgentRequest): Promise<Outcome<Answer & { warnings: string[] }>> {
  const { agent, env, signal, timeoutMs } = ready;
  return withTemporaryFolders(async (folders) => {
    const invocation = prepare(ready, request, folders);
    const spec = agent.adapter.invoke(invocation);
    const settings = Object.entries(spec.files ?? {});
    placeFiles(
      folders.root,
      settings.map(([path, content]) => text(relative(folders.root, join(folders.home, path)), content)),
    );
    const processEnv = agentEnv(folders, env, spec.env);
    const logins = [agent.baseUrl, ...Object.values(processEnv)].map((value) => URL_LOGIN.exec(value ?? "")?.[0]);
    const keys = Object.entries(ready.credentials).filter(([name]) => !NOT_SECRET.test(name));
    const secrets = [...keys.map(([, value]) => value), ...logins];
    const clean = (content: string): string => redact(withStablePaths(content, folders), secrets);
    const recorder = new TranscriptRecorder(clean);
    let escaped = false;
    let turns = 0;
    const reader = new OutputReader(agent.adapter, invocation, (event) => {
      if (recorder.add(event)) return false;
      if (event.type === "turn") turns++;
      if (event.type === "command" && !existsSync(join(folders.root, SHELL_USED))) escaped = true;
      return escaped || request.watch?.(event) === true;
    });
    const ending = await runProcess({
      argv: [...agent.argv, ...spec.args],
      cwd: folders.workspace,
      env: processEnv,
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
    const { text: answer, usage } = reader.answer ?? CUT_SHORT;
    const { served } = reader;
    const warnings = reader.warnings.map(clean);
    const result = { text: clean(answer), files: [], usage, warnings, ...(served && { served }) };
    if (request.kind !== "answer") return succeed(result);
    // The agent may have removed the workspace itself.
    mkdirSync(folders.workspace, { recursive: true });
    restoreAccess(folders.workspace);
    const { files, deleted, omitted } = changedFiles(folders.workspace, request.files ?? []);
    const transcript = recorder.finish(answer);
    if (omitted.length > 0) warnings.push("An answer wrote files that were too many or too large to assess.");
    if (recorder.omitted > 0) warnings.push("An answer made too many tool calls to record them all.");
    warnings.push(...refusedWrites(agent.adapter, transcript));
    const written = files.map((file) => redactFile(file, secrets));
    if (redact(answer, secrets) !== answer || written.some(({ content }, index) => content !== files[index]?.content))
      warnings.push("An answer held one of your keys, and was assessed with [key] in its place.");
    const known = recorder.reported || !agent.adapter.transcriptOptional;
    return succeed({
      ...result,
      files: written,
      deleted,
      ...(known && { transcript }),
      ...(turns > 0 && { turns }),
    });
  });
}

function text(path: string, content: string, executable = false): FileData {
  return { path, content, encoding: "utf8", executable };
}

function redactFile(file: FileData, secrets: (string | undefined)[]): FileData {
  // Latin-1 keeps every other byte of a binary file as it is.
  const bytes = redact(Buffer.from(file.content, file.encoding).toString("latin1"), secrets);
  return { ...file, path: redact(file.path, secrets), content: Buffer.from(bytes, "latin1").toString(file.encoding) };
}

function prepare(
  { agent, credentials, view }: ReadyAgent,
  request: AgentRequest,
  folders: TemporaryFolders,
): Invocation {
  const { root, home, workspace, scratch } = folders;
  const { adapter, model, baseUrl } = agent;
  const skillsFolder = join(home, adapter.skillsFolder);
  const given = request.given ? locatedAt(request.given, join(skillsFolder, request.given.name)) : null;
  const skills = given
    ? [{ ...given, body: adapter.placeholders?.escape(given.body) ?? given.body }]
    : (request.skills ?? []);
  placeFiles(workspace, request.files ?? []);
  placeFiles(skillsFolder, skills.flatMap(skillFiles));
  if (request.sandbox) {
    const script = request.sandbox.script({
      workspace,
      scratch,
      readable: skills.length > 0 ? [skillsFolder] : [],
      filterFile: join(root, "seccomp"),
      variables: adapter.hookVariables,
    });
    placeFiles(root, [
      text("bin/bash", `#!/bin/sh\n: > ${quoted(join(root, SHELL_USED))}\n${script}`, true),
      text("bin/bash-c", `#!/bin/sh\nexec ${quoted(join(root, "bin/bash"))} -c "$1"\n`, true),
    ]);
  }
  return {
    kind: request.kind,
    prompt: request.prompt,
    home,
    workspace,
    scratch,
    skillsFolder,
    view,
    model,
    baseUrl,
    credentials,
    skills: skills.map(({ name, description }) => ({ name, description })),
    given,
    shell: request.sandbox ? join(root, "bin/bash") : null,
  };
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
