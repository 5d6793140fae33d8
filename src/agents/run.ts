import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import type { Env } from "../core/environment.ts";
import type { FileData } from "../core/files.ts";
import { type Failed, fail, INTERRUPTED, type Outcome, succeed } from "../core/outcome.ts";
import type { Answer } from "../core/trial.ts";
import { changedFiles, placeFiles } from "../workspace/files.ts";
import { type Ending, runProcess } from "../workspace/process.ts";
import { quoted, restoreAccess, type Sandbox } from "../workspace/sandbox/sandbox.ts";
import type { View } from "../workspace/sandbox/view.ts";
import { type Stage, stageEnv, withStage } from "../workspace/temporary-folders.ts";
import type { Scene, Step } from "./adapter.ts";
import type { Agent } from "./agent.ts";
import { agentFailure } from "./failures.ts";
import { type Installable, skillFiles } from "./skills.ts";
import { Transcript } from "./transcript.ts";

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
export function runAgent(performer: Performer, job: Job): Promise<Outcome<Answer & { warnings: string[] }>> {
  const { agent, env, signal, timeoutMs } = performer;
  return withStage(async (stage) => {
    const scene = setScene(performer, job, stage);
    const invocation = agent.adapter.invoke(scene);
    const settings = Object.entries(invocation.files ?? {});
    placeFiles(
      stage.root,
      settings.map(([path, content]) => text(relative(stage.root, join(stage.home, path)), content)),
    );
    let escaped = false;
    const transcript = new Transcript(agent.adapter, scene, (step) => {
      if (step.type === "command" && !existsSync(join(stage.root, SHELL_USED))) escaped = true;
      return escaped || job.watch?.(step) === true;
    });
    const ending = await runProcess({
      argv: [...agent.argv, ...invocation.args],
      cwd: stage.workspace,
      env: stageEnv(stage, env, invocation.env),
      input: invocation.input,
      timeoutMs,
      signal,
      onOutput: (output, stream) => transcript.add(output, stream),
    });
    const stopped = ending.how === "stopped" || (ending.how === "exited" && transcript.add("\n", "stdout"));
    if (escaped) {
      const message = `${agent.adapter.title} ${agent.version} ran a command outside the sandbox. Use a version that docs/agents.md lists.`;
      return fail("no-sandbox", message, { fatal: true });
    }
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

function failureOf(
  { agent, credentials, timeoutMs }: Performer,
  transcript: Transcript,
  ending: Ending,
): Failed | null {
  const { title } = agent.adapter;
  const { fault, tail, answer, understood } = transcript;
  const report = (message: string, code: string, what: string, kind?: string): Failed =>
    agentFailure(agent, credentials, { message, code: kind, otherwise: { code, what } });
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
