import type { FileData } from "../../core/files.ts";
import { canonicalJson, isObject } from "../../core/json.ts";
import { type Pairing, pairUp } from "../../tools/scoring/match.ts";
import { type Action, plansOf } from "../../tools/scoring/task.ts";
import type { SkillOutput } from "../../tools/skill.ts";
import { withWorkspace } from "../../workspace/files.ts";
import type { PosedTask } from "./task-set.ts";

export type Act = (action: Action) => Promise<SkillOutput>;

/** What a sequence of actions did. */
interface Execution {
  steps: { action: Action; output: SkillOutput }[];
  /** The files made or changed. */
  files: FileData[];
}

/** Gives `work` a fresh workspace for the task, in which only the allowed tools run. */
export function inWorkspace<T>(posed: PosedTask, work: (act: Act) => Promise<T>): Promise<Execution & { result: T }> {
  const { task, registry } = posed;
  const given = Object.entries(task.files).map(([path, content]): FileData => ({ path, content, encoding: "utf8" }));
  return withWorkspace(given, async (workspace) => {
    const steps: Execution["steps"] = [];
    const result = await work(async (action) => {
      const { skill, input } = action;
      const output: SkillOutput =
        registry.has(skill) && !task.available_skills.includes(skill)
          ? { success: false, error: `${skill} is not allowed in this task.` }
          : // The run id is fixed, because a tool could put it in a request that is stored by content.
            await registry.run(skill, input, { workingDirectory: workspace.directory(), runId: "agentic" });
      steps.push({ action, output });
      return output;
    });
    return { result, steps, files: workspace.changes().files };
  });
}

/**
 * Whether the model's actions achieved what an accepted plan does, by whatever route: the same files and, where the
 * plan changes none, each of its results.
 */
export async function succeeded(posed: PosedTask, { steps, files }: Execution): Promise<boolean> {
  const actions = steps.map(({ action }) => action);
  const obtained = new Set(steps.map(({ output }) => canonicalJson(output)));
  for (const plan of plansOf(posed.task)) {
    if (plan.length === 0 && actions.length > 0) continue;
    const reference = await inWorkspace(posed, async (act) => {
      for (const pairing of pairUp(plan, actions, posed.task.compare)) await act(inModelsWords(pairing));
    });
    if (canonicalJson(reference.files) !== canonicalJson(files)) continue;
    if (files.length > 0 || reference.steps.every(({ output }) => obtained.has(canonicalJson(output)))) return true;
  }
  return false;
}

/** The expected action with each accepted value as the model wrote it, so that the outcomes can be compared exactly. */
function inModelsWords({ expected, action, matched }: Pairing): Action {
  const given = Object.entries(isObject(action?.input) ? action.input : {}).filter(([name]) => matched.includes(name));
  return { skill: expected.skill, input: { ...expected.input, ...Object.fromEntries(given) } };
}
