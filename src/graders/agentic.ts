import type { AgenticAttempt } from "../core/agentic.ts";
import { canonicalJson, isObject } from "../core/json.ts";
import { type Pairing, pairUp } from "../tools/scoring/match.ts";
import { type AgenticRecord, act, filesOf, type PosedTask } from "../tools/scoring/posed-task.ts";
import { scoreAgentic } from "../tools/scoring/score.ts";
import { type Action, plansOf } from "../tools/scoring/task.ts";
import type { SkillOutput } from "../tools/skill.ts";
import { withWorkspace } from "../workspace/files.ts";

/** Scores a model's actions against a task's accepted plans. */
export async function gradeActions(posed: PosedTask, record: AgenticRecord): Promise<AgenticAttempt> {
  const { task, registry } = posed;
  const { actions, outputs } = record;
  const score = scoreAgentic({ response: actions ? { actions } : "", task, registry });
  return {
    replies: record.replies,
    cut_off: record.cutOff,
    actions: actions?.map((action, index) => ({ ...action, error: outputs[index]?.error })) ?? null,
    hallucinated: actions?.filter(({ skill }) => skill !== "" && !registry.has(skill)).length ?? 0,
    validity: score.validity,
    planning: score.planning,
    skill_correctness: score.skillCorrectness,
    constraint_adherence: score.constraintAdherence,
    overall: score.overall,
    success: task.functions ? null : await succeeded(posed, record),
  };
}

/**
 * Whether the model's actions achieved what an accepted plan does, by whatever route: the same files and, where the
 * plan changes none, each of its results.
 */
async function succeeded(posed: PosedTask, { actions, outputs, files }: AgenticRecord): Promise<boolean> {
  if (!actions) return false;
  const obtained = new Set(outputs.map(canonicalJson));
  for (const plan of plansOf(posed.task)) {
    if (plan.length === 0 && actions.length > 0) continue;
    const expected: SkillOutput[] = [];
    const written = await withWorkspace({ files: filesOf(posed.task) }, async (workspace) => {
      for (const pairing of pairUp(plan, actions, posed.task.compare))
        expected.push(await act(posed, inModelsWords(pairing), workspace.directory()));
      return workspace.changes().files;
    });
    if (canonicalJson(written) !== canonicalJson(files)) continue;
    if (files.length > 0 || expected.every((output) => obtained.has(canonicalJson(output)))) return true;
  }
  return false;
}

/** The expected action with each accepted value as the model wrote it, so that the outcomes can be compared exactly. */
function inModelsWords({ expected, action, matched }: Pairing): Action {
  const given = Object.entries(isObject(action?.input) ? action.input : {}).filter(([name]) => matched.includes(name));
  return { skill: expected.skill, input: { ...expected.input, ...Object.fromEntries(given) } };
}
