import type { FileData } from "../core/files.ts";
import type { TranscriptEntry } from "../core/measurement.ts";
import type { Message, Model, ModelRequest, ToolCall, ToolSpec } from "../core/model.ts";
import { type Outcome, succeed } from "../core/outcome.ts";
import { ANSWER_TURNS } from "../core/protocol.ts";
import { isConversation } from "../core/skill.ts";
import { type Answer, type AnswerTrial, type ArmSkill, LIMIT_WARNINGS } from "../core/trial.ts";
import { sum } from "../stats/moments.ts";
import { type Workspace, withWorkspace } from "../workspace/files.ts";
import { excludeFromGit, placed, removeSkillFiles } from "./skill-files.ts";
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
  const given = trial.skill && placed(trial.skill, start.value);
  const own = given?.files ?? [];
  return withWorkspace({ folder, files: [...inputs, ...own] }, async (workspace) => {
    if (folder) excludeFromGit(workspace.directory(), own);
    const answer = await converse(trial, given, workspace, participants);
    if (!answer.ok || !trial.inspection) return answer;
    removeSkillFiles(workspace.directory(), own, answer.value.files);
    const inspected = await commands.inspect(trial, workspace.directory(), start.value);
    return inspected.ok ? succeed({ ...answer.value, inspected: inspected.value }) : inspected;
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
