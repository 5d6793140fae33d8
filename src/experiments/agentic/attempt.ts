import type { AgenticAttempt, AgenticMode } from "../../core/agentic.ts";
import { asMessage, type Message, type Model, type ModelReply } from "../../core/model.ts";
import { type Outcome, succeed } from "../../core/outcome.ts";
import { replyFailure } from "../../runners/reply.ts";
import { scoreAgentic } from "../../tools/scoring/score.ts";
import { type Action, actionsIn } from "../../tools/scoring/task.ts";
import type { SkillOutput } from "../../tools/skill.ts";
import { type Act, inWorkspace, succeeded } from "./execution.ts";
import { openingRequest, turnLimit, WORDING } from "./protocol.ts";
import type { PosedTask } from "./task-set.ts";

interface Trial {
  model: Model;
  posed: PosedTask;
  mode: AgenticMode;
  run: number;
}

interface Conversation {
  replies: ModelReply[];
  /** Of all turns. `null` when the first reply held no plan. */
  actions: Action[] | null;
}

/** One run of one task: the conversation, its score and its outcome. A failure of the service is never scored. */
export async function attemptTask(trial: Trial): Promise<Outcome<AgenticAttempt>> {
  const { task, registry } = trial.posed;
  const { result, ...execution } = await inWorkspace(trial.posed, (act) =>
    converse(trial, task.functions ? null : act),
  );
  if (!result.ok) return result;
  const { replies, actions } = result.value;
  const score = scoreAgentic({ response: actions ? { actions } : "", task, registry });
  return succeed({
    replies: replies.map(({ text }) => text),
    cut_off: replies.some(({ finish }) => finish === "length"),
    actions: actions?.map((action, index) => ({ ...action, error: execution.steps[index]?.output.error })) ?? null,
    hallucinated: actions?.filter(({ skill }) => skill !== "" && !registry.has(skill)).length ?? 0,
    validity: score.validity,
    planning: score.planning,
    skill_correctness: score.skillCorrectness,
    constraint_adherence: score.constraintAdherence,
    overall: score.overall,
    success: task.functions ? null : actions !== null && (await succeeded(trial.posed, execution)),
  });
}

async function converse({ model, posed, mode, run }: Trial, act: Act | null): Promise<Outcome<Conversation>> {
  const request = openingRequest(posed, mode);
  const messages = [...request.messages];
  const replies: ModelReply[] = [];
  const actions: Action[] = [];
  const usable = (reply: ModelReply): boolean => replyFailure(model, reply) === null;
  while (replies.length < turnLimit(posed.task, mode)) {
    const outcome = await model.generate({ ...request, messages: [...messages] }, { run, usable });
    if (!outcome.ok) return outcome;
    const reply = outcome.value;
    const fault = replyFailure(model, reply);
    if (fault) return fault;
    replies.push(reply);
    const next =
      mode === "plan" ? actionsIn(reply.text) : reply.toolCalls.map(({ name, input }) => ({ skill: name, input }));
    if (next === null && replies.length === 1) return succeed({ replies, actions: null });
    actions.push(...(next ?? []));
    if (next === null || next.length === 0 || act === null) break;
    const outputs: SkillOutput[] = [];
    for (const action of next) outputs.push(await act(action));
    messages.push(...feedback(mode, reply, outputs));
  }
  return succeed({ replies, actions });
}

function feedback(mode: AgenticMode, reply: ModelReply, outputs: SkillOutput[]): Message[] {
  const texts = outputs.map((output) => JSON.stringify(output));
  if (mode === "plan") {
    return [asMessage(reply), { role: "user", text: [WORDING.results, ...texts, "", WORDING.next].join("\n") }];
  }
  const results = reply.toolCalls.map(({ id, name }, index) => ({ id, name, text: texts[index] ?? "" }));
  return [asMessage(reply), { role: "tool", results }];
}
