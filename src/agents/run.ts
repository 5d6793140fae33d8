import { join } from "node:path";
import type { FileData } from "../core/files.ts";
import type { CriterionGrade } from "../core/measurement.ts";
import { billed, fail, type Outcome, succeed } from "../core/outcome.ts";
import { locatedAt } from "../core/placeholders.ts";
import type { Mock } from "../core/skill.ts";
import { type Answer, CALLS_UNKNOWN } from "../core/trial.ts";
import { changedFiles, fillWorkspace, placeFiles } from "../workspace/files.ts";
import { quoted, type Sandbox } from "../workspace/sandbox/sandbox.ts";
import {
  ambientEnv,
  type TemporaryFolders,
  withStablePaths,
  withTemporaryFolders,
} from "../workspace/temporary-folders.ts";
import type { Invocation } from "./adapter.ts";
import { type ConversationRules, converse } from "./conversation.ts";
import { redact } from "./failures.ts";
import { type ReadyAgent, SHELL_USED } from "./launch.ts";
import type { MockServer } from "./mock-server.ts";
import { refusedWrites } from "./refusals.ts";
import { type Installable, skillFiles } from "./skills.ts";
import { TranscriptRecorder } from "./transcript.ts";

export type { ReadyAgent };

/** The user and password in the address of a server or a proxy. */
const URL_LOGIN = /(?<=:\/\/)[^/\s]+(?=@)/;
/** A cloud's region is passed on beside its key, and a right answer may well name it. */
const NOT_SECRET = /_(?:REGION|LOCATION)$/;

export interface AgentRequest extends ConversationRules {
  kind: Invocation["kind"];
  prompt: string;
  files?: FileData[];
  /** Where the task's set-up ran. */
  folder?: string;
  mocks?: Mock[];
  skills?: Installable[];
  given?: Installable;
  sandbox?: Sandbox;
  /** Runs checks in the finished workspace. */
  inspect?(workspace: string, written: FileData[]): Promise<Outcome<CriterionGrade[]>>;
}

type AgentAnswer = Outcome<Answer & { warnings: string[] }>;

/** Runs the agent through one trial, in temporary folders of its own. */
export async function runAgent(ready: ReadyAgent, request: AgentRequest): Promise<AgentAnswer> {
  const mocks = request.mocks && (await (await import("./mock-server.ts")).serveMocks(request.mocks));
  return withTemporaryFolders((folders) => runIn(folders, ready, request, mocks)).finally(() => mocks?.close());
}

async function runIn(
  folders: TemporaryFolders,
  ready: ReadyAgent,
  request: AgentRequest,
  mocks: MockServer | undefined,
): Promise<AgentAnswer> {
  const { agent, env, credentials } = ready;
  const { folder, files: inputs = [] } = request;
  const addresses = [agent.baseUrl, ...Object.values(ambientEnv(env)), ...Object.values(credentials)];
  const keys = Object.entries(credentials).filter(([name]) => !NOT_SECRET.test(name));
  const secrets = [...keys.map(([, value]) => value), ...addresses.map((value) => URL_LOGIN.exec(value ?? "")?.[0])];
  const clean = (content: string): string => redact(withStablePaths(content, folders), secrets);
  const recorder = new TranscriptRecorder(clean);
  fillWorkspace(folders.workspace, { folder, files: inputs });
  const invocation = { ...prepare(ready, request, folders), mocks: mocks?.url ?? null };
  const outcome = await converse(ready, folders, invocation, recorder, request);
  if (!outcome.ok) return outcome;
  const { text: answer, usage, served, turns, seconds } = outcome.value;
  const warnings = outcome.value.warnings.map(clean);
  const result = { text: clean(answer), files: [], usage, warnings, ...(served && { served }) };
  if (request.kind !== "answer") return succeed(result);
  if (mocks?.used === false) {
    const message = `${agent.adapter.title} never connected to the task's mocks. docs/agents.md says how it should.`;
    return billed(fail("mocks-unused", message), usage);
  }
  const { files, deleted, omitted } = changedFiles(folders.workspace, { folder, files: inputs });
  const transcript = recorder.finish(answer);
  if (omitted.length > 0) warnings.push("An answer wrote files that were too many or too large to assess.");
  if (recorder.omitted > 0) warnings.push("An answer made too many tool calls to record them all.");
  warnings.push(...refusedWrites(agent.adapter, transcript));
  const written = files.map((file) => redactFile(file, secrets));
  if (redact(answer, secrets) !== answer || written.some(({ content }, index) => content !== files[index]?.content))
    warnings.push("An answer held one of your keys, and was assessed with [key] in its place.");
  const inspected = await request.inspect?.(folders.workspace, files);
  if (inspected?.ok === false) return billed(inspected, usage);
  const known = recorder.reported || !agent.adapter.transcriptOptional;
  if (!known && request.user) warnings.push(CALLS_UNKNOWN);
  return succeed({
    ...result,
    files: written,
    deleted,
    ...(omitted.length > 0 && { omitted }),
    ...((known || request.user) && { transcript }),
    ...(turns > 0 && { turns }),
    seconds: Math.round(1000 * seconds) / 1000,
    ...(inspected && {
      inspected: inspected.value.map((it) => ({ ...it, reasoning: it.reasoning && clean(it.reasoning) })),
    }),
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
): Omit<Invocation, "mocks"> {
  const { root, home, workspace, scratch } = folders;
  const { adapter, model, baseUrl } = agent;
  const skillsFolder = join(home, adapter.skillsFolder);
  const given = request.given ? locatedAt(request.given, join(skillsFolder, request.given.name)) : null;
  const skills = given
    ? [{ ...given, body: adapter.placeholders?.escape(given.body) ?? given.body }]
    : (request.skills ?? []);
  placeFiles(skillsFolder, skills.flatMap(skillFiles));
  if (request.sandbox) {
    const script = request.sandbox.script({
      workspace,
      scratch,
      alias: request.folder,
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
    history: request.user ? [] : null,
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
