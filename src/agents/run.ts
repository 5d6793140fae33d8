import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import type { FileData } from "../core/files.ts";
import { isObject, tryParseJson } from "../core/json.ts";
import { type Failed, fail, INTERRUPTED, type Outcome, succeed } from "../core/outcome.ts";
import type { Answer } from "../core/trial.ts";
import { changedFiles, placeFiles } from "../core/workspace.ts";
import type { Scene, Step } from "./adapter.ts";
import type { Agent } from "./agent.ts";
import { agentFailure } from "./failures.ts";
import { type Ending, type Env, runProcess } from "./process.ts";
import { quoted, restoreAccess, type Sandbox } from "./sandbox/sandbox.ts";
import type { View } from "./sandbox/view.ts";
import { type Installable, skillFiles } from "./skills.ts";
import { type Stage, stageEnv, withStage } from "./stage.ts";

const MAX_OUTPUT_CHARACTERS = 64 * 2 ** 20;
const KEPT_CHARACTERS = 4000;
const SHELL_USED = "shell-used";

/** An agent that is signed in and ready for trials. */
export interface Performer {
  agent: Agent;
  credentials: Env;
  /** The user's, of which the agent gets next to nothing. */
  env: Env;
  signal: AbortSignal;
  timeoutMs: number;
  view: View | null;
}

export interface Job {
  kind: Scene["kind"];
  prompt: string;
  files?: FileData[];
  skills?: Installable[];
  given?: Installable;
  sandbox?: Sandbox;
  /** Sees every step. Returning `true` ends the run early. */
  watch?(step: Step): boolean;
}

/** An early end has no text, and no count of tokens. */
const CUT_SHORT = { text: "", usage: { input: null, output: null, cached: null } };

/** Runs the agent once, on a stage of its own. */
export function runAgent(performer: Performer, job: Job): Promise<Outcome<Required<Answer>>> {
  const { agent, env, signal, timeoutMs } = performer;
  return withStage(async (stage) => {
    const scene = setScene(performer, job, stage);
    const invocation = agent.adapter.invoke(scene);
    const settings = Object.entries(invocation.files ?? {});
    placeFiles(
      stage.root,
      settings.map(([path, content]) => text(relative(stage.root, join(stage.home, path)), content)),
    );
    const transcript = new Transcript(agent.adapter.reader(scene), (step) => {
      if (step.type === "command" && !existsSync(join(stage.root, SHELL_USED))) transcript.escaped = true;
      return transcript.escaped || job.watch?.(step) === true;
    });
    const ending = await runProcess({
      argv: [...agent.argv, ...invocation.args],
      cwd: stage.workspace,
      env: stageEnv(stage, env, invocation.env),
      ...{ input: invocation.input, timeoutMs, signal },
      onOutput: (output, stream) => transcript.add(output, stream),
    });
    const stopped = ending.how === "stopped" || (ending.how === "exited" && transcript.add("\n", "stdout"));
    const failure = failureOf(performer, transcript, stopped ? { how: "stopped" } : ending);
    if (failure) return failure;
    restoreAccess(stage.workspace);
    const collect = job.kind === "answer" && existsSync(stage.workspace);
    const { files, omitted } = collect ? changedFiles(stage.workspace, job.files ?? []) : { files: [], omitted: [] };
    const { text: answer, usage } = transcript.answer ?? CUT_SHORT;
    if (omitted.length > 0)
      transcript.warnings.push("An answer wrote files that were too many or too large to assess.");
    // The folders' names differ from trial to trial, and would make two equal answers look different.
    const steady = answer
      .replaceAll(`${stage.workspace}/`, "")
      .replaceAll(stage.workspace, ".")
      .replaceAll(stage.home, "~");
    return succeed({ text: steady, files, usage, warnings: transcript.warnings });
  });
}

function text(path: string, content: string, executable = false): FileData {
  return { path, content, encoding: "utf8", executable };
}

function setScene({ agent, credentials, view }: Performer, job: Job, stage: Stage): Scene {
  const { root, home, workspace, scratch } = stage;
  const { adapter, model, baseUrl } = agent;
  const skillsFolder = join(home, adapter.skillsFolder);
  const skills = job.given ? [job.given] : (job.skills ?? []);
  placeFiles(workspace, job.files ?? []);
  placeFiles(skillsFolder, skills.flatMap(skillFiles));
  if (job.sandbox) {
    const script = job.sandbox.script({
      ...{ workspace, scratch, readable: skills.length > 0 ? [skillsFolder] : [] },
      ...{ filterFile: join(root, "seccomp"), variables: adapter.hookVariables },
    });
    placeFiles(root, [
      text("bin/bash", `#!/bin/sh\n: > ${quoted(join(root, SHELL_USED))}\n${script}`, true),
      text("bin/bash-c", `#!/bin/sh\nexec ${quoted(join(root, "bin/bash"))} -c "$1"\n`, true),
    ]);
  }
  return {
    ...{
      kind: job.kind,
      prompt: job.prompt,
      home,
      workspace,
      scratch,
      skillsFolder,
      view,
      model,
      baseUrl,
      credentials,
    },
    skills: skills.map(({ name, description }) => ({ name, description })),
    given: job.given ?? null,
    shell: job.sandbox ? join(root, "bin/bash") : null,
  };
}

/** Reads an agent's output as it arrives. */
class Transcript {
  readonly warnings: string[] = [];
  answer: Extract<Step, { type: "answer" }> | undefined;
  fault: Extract<Step, { type: "fault" }> | undefined;
  /** A command ran, and not through the sandbox's shell. */
  escaped = false;
  understood = false;
  /** The end of each stream, to quote. */
  readonly tail = { stdout: "", stderr: "" };
  readonly #read: ReturnType<Agent["adapter"]["reader"]>;
  readonly #watch: (step: Step) => boolean;
  #pending = "";
  #size = 0;

  constructor(read: ReturnType<Agent["adapter"]["reader"]>, watch: (step: Step) => boolean) {
    this.#read = read;
    this.#watch = watch;
  }

  /** Whether there is no need to read on. */
  add(output: string, stream: "stdout" | "stderr"): boolean {
    this.tail[stream] = (this.tail[stream] + output).slice(-KEPT_CHARACTERS);
    this.#size += output.length;
    if (this.#size > MAX_OUTPUT_CHARACTERS) return this.#take({ type: "fault", message: "It printed over 64 MB." });
    if (stream === "stderr") return false;
    const [first = "", ...rest] = output.split("\n");
    const lines = [this.#pending + first, ...rest];
    this.#pending = lines.pop() ?? "";
    return lines.some((line) => {
      const event = tryParseJson(line);
      return isObject(event) && this.#read(event).some((step) => this.#take(step));
    });
  }

  #take(step: Step): boolean {
    this.understood = true;
    if (step.type === "fault") this.fault = step;
    else if (step.type === "warning") this.warnings.push(step.message);
    else if (step.type === "answer") this.answer = step;
    else if (step.type === "turn") this.answer = undefined;
    return step.type === "fault" || this.#watch(step);
  }
}

function failureOf(
  { agent, credentials, timeoutMs }: Performer,
  transcript: Transcript,
  ending: Ending,
): Failed | null {
  const { title } = agent.adapter;
  const { fault, tail, answer, understood } = transcript;
  const report = (message: string, code: string, what: string, kind?: string): Failed =>
    agentFailure(agent, credentials, { message, code: kind, otherwise: { code, what } });
  if (transcript.escaped) {
    const message = `${title} ${agent.version} ran a command outside the sandbox, so no more trials are run. Use a version that docs/agents.md lists.`;
    return fail("no-sandbox", message, { fatal: true });
  }
  if (fault) return report(fault.message, "agent-error", "failed", fault.code);
  const lastWords = tail.stderr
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
      return report(lastWords, "timeout", `did not finish in ${timeoutMs / 1000} s (--timeout)`);
    case "exited":
      if (ending.code !== 0)
        return report(
          lastWords,
          "agent-crashed",
          ending.signal ? `was ended by ${ending.signal}` : `exited with code ${ending.code}`,
        );
      if (answer) return null;
      return understood
        ? report(lastWords, "agent-error", "ended without an answer")
        : report(tail.stdout.trim() || "There was none.", "", "", "unknown-format");
  }
}
