import type { FileData } from "../core/files.ts";
import type { TranscriptEntry } from "../core/measurement.ts";
import type { Message, Model, ModelRequest, ToolCall, ToolSpec } from "../core/model.ts";
import { type Outcome, succeed } from "../core/outcome.ts";
import { locatedAt, namesFolder } from "../core/placeholders.ts";
import { ANSWER_TURNS } from "../core/protocol.ts";
import { isConversation } from "../core/skill.ts";
import { type Answer, type AnswerTrial, type ArmSkill, LIMIT_WARNINGS } from "../core/trial.ts";
import { sum } from "../stats/moments.ts";
import { clearPath, type Workspace, withWorkspace } from "../workspace/files.ts";
import { withPrepared } from "./prepared.ts";
import type { SuiteCommands } from "./suite-commands.ts";
import { toolLoop, toolResults } from "./tool-loop.ts";
import { userOf } from "./user.ts";

const MAX_LISTED_FILES = 200;

const WORDING = {
  role: "You are a helpful assistant. Do the user's task completely.",
  alone: "Nobody can answer questions, so make reasonable assumptions.",
  tools:
    "Use a tool only when the task needs it; paths are relative to your working directory. Your last message is the " +
    "answer that the user sees.",
  skill: "Follow these instructions where they apply:",
  skillFiles: "Files that go with these instructions, to read when you need them:",
  inputFiles: "Files in the working directory:",
  lastTurn: "That was the last tool call available. Give your final answer now.",
};

/** A tool as the tool loop holds it. `run` gives the text that the model reads, whether it worked or not. */
export interface AgentTool {
  spec: ToolSpec;
  run(input: unknown, workspace: Workspace): Promise<string>;
}

/** Who takes part in a trial, and with what. */
interface Participants {
  model: Model;
  /** Plays the task's user. */
  player: Model;
  tools: AgentTool[];
  commands: SuiteCommands;
}

const SKILL_FOLDER = ".skill";
const UNTRACKED: FileData = { path: `${SKILL_FOLDER}/.gitignore`, content: "*\n", encoding: "utf8" };

/**
 * The skill's files keep the paths that its body uses for them, unless an input file is in the way, or the task's own
 * commands could take them for the arm's work.
 */
function placed({ skill, files, setup, inspection }: AnswerTrial): ArmSkill | null {
  if (!skill) return null;
  const clashes = (a: string, b: string): boolean => `${a}/`.startsWith(`${b}/`) || `${b}/`.startsWith(`${a}/`);
  const blocked = (file: FileData): boolean => files.some(({ path }) => clashes(path, file.path));
  // A variable names one folder, so then they move together.
  const moved = Boolean(setup ?? inspection) || (namesFolder(skill.body) && skill.files.some(blocked));
  const located = locatedAt(skill, moved ? SKILL_FOLDER : ".");
  const place = (file: FileData): FileData =>
    moved || blocked(file) ? { ...file, path: `${SKILL_FOLDER}/${file.path}` } : file;
  return { ...located, files: located.files.map(place) };
}

function fileList(heading: string, files: FileData[]): string[] {
  if (files.length === 0) return [];
  const lines = files.slice(0, MAX_LISTED_FILES).map(({ path }) => `- ${path}`);
  if (files.length > lines.length) lines.push(`- and ${files.length - lines.length} more`);
  return [[heading, ...lines].join("\n")];
}

/** The user's message, which is the same under every runner. */
export function taskMessage({ prompt, files }: AnswerTrial): string {
  return [prompt, ...fileList(WORDING.inputFiles, files)].join("\n\n");
}

function answerRequest(trial: AnswerTrial, given: ArmSkill | null, tools: ToolSpec[]): ModelRequest {
  const { role, alone, skill, skillFiles: filesHeading } = WORDING;
  const system = [role, ...(isConversation(trial) ? [] : [alone]), WORDING.tools].join(" ");
  const instructions = given ? [skill, given.body, ...fileList(filesHeading, given.files)] : [];
  return {
    system: [system, ...instructions].join("\n\n"),
    messages: [{ role: "user", text: taskMessage(trial) }],
    ...(tools.length > 0 && { tools }),
  };
}

/** The model works in a private workspace until it answers in text, and the user has no more to say. */
export async function performAnswer(trial: AnswerTrial, participants: Participants): Promise<Outcome<Answer>> {
  const { commands } = participants;
  const start = await commands.start(trial);
  if (!start.ok) return start;
  const { folder, files: inputs } = start.value;
  const given = placed(trial);
  const own = given?.files.length ? [...given.files, ...((trial.setup ?? trial.inspection) ? [UNTRACKED] : [])] : [];
  return withWorkspace({ folder, files: [...inputs, ...own] }, async (workspace) => {
    const outcome = withPrepared(await converse(trial, given, workspace, participants), trial, start.value);
    if (!outcome.ok) return outcome;
    // The other arm has none of the skill's files to delete.
    const deleted = outcome.value.deleted?.filter((path) => !own.some((file) => file.path === path));
    const answer = { ...outcome.value, deleted };
    if (!trial.inspection) return succeed(answer);
    if (own.length > 0) clearPath(workspace.directory(), SKILL_FOLDER);
    const inspected = await commands.inspect(trial, workspace.directory(), start.value, answer.files);
    return inspected.ok ? succeed({ ...answer, inspected: inspected.value }) : inspected;
  });
}

async function converse(
  trial: AnswerTrial,
  given: ArmSkill | null,
  workspace: Workspace,
  { model, player, tools }: Participants,
): Promise<Outcome<Answer>> {
  const { run, maxTurns = ANSWER_TURNS + (trial.replies?.length ?? 0) } = trial;
  const user = userOf(trial, player);
  let next = succeed<string | null>(null);
  const specs = tools.map(({ spec }) => spec);
  const outcome = await toolLoop(model, answerRequest(trial, given, specs), {
    run,
    maxTurns,
    async respond(reply, turn) {
      if (reply.toolCalls.length === 0) {
        next = await user(reply.text);
        return next.ok && next.value !== null ? { role: "user", text: next.value } : null;
      }
      if (turn === maxTurns) return null;
      const texts: string[] = [];
      for (const call of reply.toolCalls) texts.push(await runTool(tools, call, workspace));
      if (turn === maxTurns - 1) texts.push(`${texts.pop()}\n\n${WORDING.lastTurn}`);
      return toolResults(reply, texts);
    },
  });
  if (!outcome.ok) return outcome;
  if (!next.ok) return next;
  const { messages, replies, last, usage } = outcome.value;
  const { files, deleted, omitted } = workspace.changes();
  const isCalling = last.toolCalls.length > 0;
  const warnings = [
    last.finish === "length" && LIMIT_WARNINGS.output,
    (isCalling || next.value !== null) &&
      LIMIT_WARNINGS.turns(isCalling ? "calling tools" : "in conversation", maxTurns),
    omitted.length > 0 && "An answer wrote files that were too many or too large to assess.",
  ].filter((warning) => warning !== false);
  const { text, served, answeredOn } = last;
  const times = replies.flatMap(({ seconds }) => seconds ?? []);
  return succeed({
    text,
    served,
    answeredOn,
    ...(times.length === replies.length && { seconds: Math.round(1000 * sum(times)) / 1000 }),
    turns: replies.length,
    files,
    deleted,
    ...(omitted.length > 0 && { omitted }),
    transcript: messages.flatMap(entriesOf),
    usage,
    warnings,
  });
}

function entriesOf(message: Message): TranscriptEntry[] {
  const { role } = message;
  if (role === "tool") return message.results.map(({ name, text }) => ({ role, tool: name, text }));
  const calls = role === "assistant" ? message.toolCalls : [];
  return [
    ...(message.text === "" ? [] : [{ role, text: message.text }]),
    ...calls.map(({ name, input }) => ({ role, tool: name, text: JSON.stringify(input ?? null) })),
  ];
}

async function runTool(tools: AgentTool[], { name, input }: ToolCall, workspace: Workspace): Promise<string> {
  const tool = tools.find(({ spec }) => spec.name === name);
  return tool ? tool.run(input, workspace) : `Error: there is no tool called ${name}.`;
}
