import type { Catalog } from "../../catalog/schema.ts";
import type { AgenticAttempt, AgenticEvidence } from "../../core/agentic.ts";
import { packagePath } from "../../core/package.ts";
import { compareText } from "../../core/text.ts";
import { agenticFigures } from "../../score/agentic.ts";
import { agenticFile, readAgenticResult } from "../../store/agentic.ts";
import type { Task } from "../../tools/scoring/task-schema.ts";
import type { FailedTask, ModelsDetail } from "./data.ts";

/** The evidence behind each of the catalog's rankings of models. */
export async function modelDetails({ models }: Catalog, out: string): Promise<ModelsDetail["rankings"]> {
  if (models.length === 0) return [];
  // Older results hold neither the expected calls nor the size of the whole set. The shipped tasks give both.
  const { readTasks } = await import("../../experiments/agentic/task-file.ts");
  const shipped = readTasks(packagePath("tasks/tool-use.yaml"));
  const rankings = models.map(({ entries, mode, task_set }) => {
    const results = entries.map(({ model }) => {
      const read = readAgenticResult(out, agenticFile({ model, mode, task_set }));
      return read && "result" in read ? read.result : undefined;
    });
    return { results, tasks: results.find(Boolean)?.tasks ?? [] };
  });
  const sets = [shipped, ...rankings.map(({ tasks }) => tasks)].sort((a, b) => b.length - a.length);
  return rankings.map(({ results, tasks }) => {
    const whole = sets.find((set) => set.length > tasks.length && tasks.every((task, at) => isSame(task, set[at])));
    const tags = [...new Set(tasks.flatMap((task) => task.tags))].sort(compareText);
    return {
      cut_from: results.find((result) => result?.cut_from)?.cut_from ?? whole?.length ?? null,
      kinds: (results.every(Boolean) ? tags : []).map((tag) => ({
        tag,
        tasks: tasks.filter((task) => task.tags.includes(tag)).length,
        figures: results.map((result) => {
          const { score, interval } = agenticFigures(result?.tasks.filter((task) => task.tags.includes(tag)) ?? []);
          return { score, interval };
        }),
      })),
      failed: results.map(
        (result) =>
          result?.tasks.flatMap((task) => failureOf(task, shipped) ?? []).sort((a, b) => a.score - b.score) ?? null,
      ),
    };
  });
}

function isSame(task: AgenticEvidence, other: Pick<Task, "id" | "task"> | undefined): boolean {
  return task.id === other?.id && task.task === other.task;
}

function failureOf(evidence: AgenticEvidence, shipped: Task[]): FailedTask | undefined {
  const { runs, ...task } = evidence;
  const isWrong = ({ overall, success }: AgenticAttempt): boolean => overall < 1 - 1e-9 || success === false;
  const wrong = runs.filter(isWrong).sort((a, b) => a.overall - b.overall);
  const plan = shipped.find((other) => isSame(evidence, other))?.expected_actions;
  return (
    wrong[0] && {
      ...task,
      expected: task.expected ?? plan?.map(({ skill, input }) => ({ skill, input })),
      score: agenticFigures([evidence]).score,
      failed_runs: wrong.length,
      worst: wrong[0],
    }
  );
}
