import type { FileData } from "../core/files.ts";
import type { TranscriptEntry } from "../core/measurement.ts";
import type { Message, Model, ModelRequest, ToolCall, ToolSpec } from "../core/model.ts";
import { type Outcome, succeed } from "../core/outcome.ts";
import { locatedAt, namesFolder } from "../core/placeholders.ts";
import { ANSWER_TURNS } from "../core/protocol.ts";
import type { Answer, AnswerTrial, ArmSkill } from "../core/trial.ts";
import { sum } from "../stats/moments.ts";
import { type Workspace, withWorkspace } from "../workspace/files.ts";
import { toolLoop, toolResults } from "./tool-loop.ts";

const MAX_LISTED_FILES = 200;

const WORDING = {
  system:
    "You are a helpful assistant. Do the user's task completely. Nobody can answer questions, so make " +
    "reasonable assumptions. Use a tool only when the task needs it; paths are relative to your working " +
    "directory. Your last message is the answer that the user sees.",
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

/** The skill's files keep the paths that its body uses for them, unless an input file is in the way. */
function placed({ skill, files }: AnswerTrial): ArmSkill | null {
  if (!skill) return null;
  const clashes = (a: string, b: string): boolean => `${a}/`.startsWith(`${b}/`) || `${b}/`.startsWith(`${a}/`);
  const blocked = (file: FileData): boolean => files.some(({ path }) => clashes(path, file.path));
  // A variable names one folder, so then they move together.
  const moved = namesFolder(skill.body) && skill.files.some(blocked);
  const located = locatedAt(skill, moved ? ".skill" : ".");
  const place = (file: FileData): FileData =>
    moved || blocked(file) ? { ...file, path: `.skill/${file.path}` } : file;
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
  const { system, skill, skillFiles: filesHeading } = WORDING;
  const instructions = given ? [skill, given.body, ...fileList(filesHeading, given.files)] : [];
  return {
    system: [system, ...instructions].join("\n\n"),
    messages: [{ role: "user", text: taskMessage(trial) }],
    ...(tools.length > 0 && { tools }),
  };
}

/** The model works in a private workspace until it answers in text. */
export function performAnswer(model: Model, tools: AgentTool[], trial: AnswerTrial): Promise<Outcome<Answer>> {
  const specs = tools.map(({ spec }) => spec);
  const given = placed(trial);
  return withWorkspace([...trial.files, ...(given?.files ?? [])], async (workspace) => {
    const outcome = await toolLoop(model, answerRequest(trial, given, specs), {
      run: trial.run,
      maxTurns: ANSWER_TURNS,
      async respond(reply, turn) {
        if (reply.toolCalls.length === 0 || turn === ANSWER_TURNS) return null;
        const texts: string[] = [];
        for (const call of reply.toolCalls) texts.push(await runTool(tools, call, workspace));
        if (turn === ANSWER_TURNS - 1) texts.push(`${texts.pop()}\n\n${WORDING.lastTurn}`);
        return toolResults(reply, texts);
      },
    });
    if (!outcome.ok) return outcome;
    const { messages, replies, last, usage } = outcome.value;
    const { files, deleted, omitted } = workspace.changes();
    const warnings = [
      last.finish === "length" && "An answer reached the model's output limit and was assessed as it stood.",
      last.toolCalls.length > 0 &&
        `An answer was still calling tools after ${ANSWER_TURNS} turns and was assessed as it stood.`,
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
