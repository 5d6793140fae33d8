import { z } from "zod";
import { agenticFiguresSchema, agenticResultSchema } from "../core/agentic.ts";
import type { Diagnostic } from "../core/diagnostic.ts";
import { compareText } from "../core/text.ts";
import { agenticFigures } from "../score/agentic.ts";
import { readAgenticResults } from "../store/agentic.ts";

const entrySchema = agenticResultSchema
  .pick({ model: true, measured_at: true, lock_digest: true, attempts: true, runs: true })
  .extend(agenticFiguresSchema.shape);

/** `models` in catalog.json: one ranking for each task set, mode and protocol, since only those figures compare. */
export const modelLeaderboardSchema = z.array(
  agenticResultSchema
    .pick({ task_set: true, mode: true, protocol_version: true })
    .extend({ tasks: z.int().positive(), entries: z.array(entrySchema) }),
);

type ModelLeaderboard = z.infer<typeof modelLeaderboardSchema>;

/** Ranks the results of `agentic` under `out`, from their evidence. One that cannot be read goes to `onProblem`. */
export function modelLeaderboard(out: string, onProblem?: (problem: Diagnostic) => void): ModelLeaderboard {
  const rankings = new Map<string, ModelLeaderboard[number]>();
  for (const read of readAgenticResults(out)) {
    if ("problem" in read) {
      onProblem?.(read.problem);
      continue;
    }
    const { task_set, mode, protocol_version, tasks, model, measured_at, lock_digest, attempts, runs } = read.result;
    const key = [task_set.digest, mode, protocol_version].join(" ");
    const ranking = rankings.get(key) ?? { task_set, mode, protocol_version, tasks: tasks.length, entries: [] };
    ranking.entries.push({ model, measured_at, lock_digest, attempts, runs, ...agenticFigures(tasks) });
    rankings.set(key, ranking);
  }
  for (const { entries } of rankings.values())
    entries.sort((a, b) => b.score - a.score || compareText(a.model, b.model));
  return [...rankings]
    .sort(([keyA, a], [keyB, b]) => compareText(a.task_set.name, b.task_set.name) || compareText(keyA, keyB))
    .map(([, ranking]) => ranking);
}
