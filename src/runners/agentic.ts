import type { AgenticMode } from "../core/agentic.ts";
import type { Model } from "../core/model.ts";
import { type Outcome, succeed } from "../core/outcome.ts";
import type { Registry } from "../tools/registry.ts";
import { type AgenticRecord, act, filesOf, pose } from "../tools/scoring/posed-task.ts";
import { type Action, actionsIn } from "../tools/scoring/task.ts";
import type { Task } from "../tools/scoring/task-schema.ts";
import type { SkillOutput } from "../tools/skill.ts";
import { withWorkspace } from "../workspace/files.ts";
import { openingRequest, turnLimit, WORDING } from "./agentic-protocol.ts";
import { toolLoop, toolResults } from "./tool-loop.ts";

export interface AgenticTrial {
  kind: "agentic";
  run: number;
  mode: AgenticMode;
  task: Task;
}

/** The model proposes actions, as a plan or as tool calls, and sees their results. */
export function performAgentic(
  model: Model,
  locked: Registry,
  { run, mode, task }: AgenticTrial,
): Promise<Outcome<AgenticRecord>> {
  const posed = pose(task, locked);
  return withWorkspace({ files: filesOf(task) }, async (workspace) => {
    let actions = null as Action[] | null;
    const outputs: SkillOutput[] = [];
    const outcome = await toolLoop(model, openingRequest(posed, mode), {
      run,
      maxTurns: turnLimit(task, mode),
      async respond(reply) {
        const next =
          mode === "plan" ? actionsIn(reply.text) : reply.toolCalls.map(({ name, input }) => ({ skill: name, input }));
        if (next) actions = [...(actions ?? []), ...next];
        if (!next?.length || task.functions) return null;
        for (const action of next) outputs.push(await act(posed, action, workspace.directory()));
        const texts = outputs.slice(-next.length).map((output) => JSON.stringify(output));
        return mode === "plan"
          ? { role: "user", text: [WORDING.results, ...texts, "", WORDING.next].join("\n") }
          : toolResults(reply, texts);
      },
    });
    if (!outcome.ok) return outcome;
    const { replies, usage } = outcome.value;
    return succeed({
      replies: replies.map(({ text }) => text),
      cutOff: replies.some(({ finish }) => finish === "length"),
      actions,
      outputs,
      files: workspace.changes().files,
      usage,
    });
  });
}
