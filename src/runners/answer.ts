import type { FileData } from "../core/files.ts";
import {
  addUsage,
  asMessage,
  type Message,
  type Model,
  type ModelRequest,
  NO_USAGE,
  type ToolCall,
  type ToolSpec,
} from "../core/model.ts";
import { type Outcome, succeed } from "../core/outcome.ts";
import { ANSWER_TURNS, WORDING } from "../core/protocol.ts";
import type { Answer, AnswerTrial } from "../core/trial.ts";
import { type Workspace, withWorkspace } from "../workspace/files.ts";
import { replyFailure } from "./reply.ts";

const MAX_LISTED_FILES = 200;

/** A tool as the agent loop holds it. `run` gives the text that the model reads, whether it worked or not. */
export interface AgentTool {
  spec: ToolSpec;
  run(input: unknown, workspace: Workspace): Promise<string>;
}

/** The skill's files keep the paths that its body uses for them, unless an input file is in the way. */
function skillFiles({ skill, files }: AnswerTrial): FileData[] {
  const clashes = (a: string, b: string): boolean => `${a}/`.startsWith(`${b}/`) || `${b}/`.startsWith(`${a}/`);
  return (skill?.files ?? []).map((file) =>
    files.some(({ path }) => clashes(path, file.path)) ? { ...file, path: `.skill/${file.path}` } : file,
  );
}

function fileList(heading: string, files: FileData[]): string[] {
  if (files.length === 0) return [];
  const lines = files.slice(0, MAX_LISTED_FILES).map(({ path }) => `- ${path}`);
  if (files.length > lines.length) lines.push(`- and ${files.length - lines.length} more`);
  return [[heading, ...lines].join("\n")];
}

/** The user's message, which is the same under every runner. */
export function taskMessage({ prompt, files }: AnswerTrial): string {
  return [prompt, ...fileList(WORDING.answer.inputFiles, files)].join("\n\n");
}

function answerRequest(trial: AnswerTrial, tools: ToolSpec[]): ModelRequest {
  const { system, skill, skillFiles: filesHeading } = WORDING.answer;
  const instructions = trial.skill ? [skill, trial.skill.body, ...fileList(filesHeading, skillFiles(trial))] : [];
  return {
    system: [system, ...instructions].join("\n\n"),
    messages: [{ role: "user", text: taskMessage(trial) }],
    ...(tools.length > 0 && { tools }),
  };
}

/** The agent loop: the model works in a private workspace until it answers in text. */
export function performAnswer(model: Model, tools: AgentTool[], trial: AnswerTrial): Promise<Outcome<Answer>> {
  const request = answerRequest(
    trial,
    tools.map(({ spec }) => spec),
  );
  return withWorkspace([...trial.files, ...skillFiles(trial)], async (workspace) => {
    let messages: Message[] = request.messages;
    let usage = NO_USAGE;
    for (let turn = 1; ; turn++) {
      const outcome = await model.generate(
        { ...request, messages },
        { run: trial.run, usable: (reply) => !replyFailure(model, reply) },
      );
      if (!outcome.ok) return outcome;
      const reply = outcome.value;
      const failure = replyFailure(model, reply);
      if (failure) return failure;
      usage = addUsage(usage, reply.usage);
      if (reply.toolCalls.length === 0 || turn === ANSWER_TURNS) {
        const { files, omitted } = workspace.changes();
        const warnings = [
          ...(reply.finish === "length"
            ? ["An answer reached the model's output limit and was assessed as it stood."]
            : []),
          ...(reply.toolCalls.length > 0
            ? [`An answer was still calling tools after ${ANSWER_TURNS} turns and was assessed as it stood.`]
            : []),
          ...(omitted.length > 0 ? ["An answer wrote files that were too many or too large to assess."] : []),
        ];
        return succeed({ text: reply.text, files, usage, warnings });
      }
      const results = [];
      for (const call of reply.toolCalls) {
        const text = await runTool(tools, call, workspace);
        const last = turn === ANSWER_TURNS - 1 && call === reply.toolCalls.at(-1);
        results.push({ id: call.id, name: call.name, text: last ? `${text}\n\n${WORDING.answer.lastTurn}` : text });
      }
      messages = [...messages, asMessage(reply), { role: "tool", results }];
    }
  });
}

async function runTool(tools: AgentTool[], { name, input }: ToolCall, workspace: Workspace): Promise<string> {
  const tool = tools.find(({ spec }) => spec.name === name);
  return tool ? tool.run(input, workspace) : `Error: there is no tool called ${name}.`;
}
