import type { AgenticMode, AgenticResult } from "../../core/agentic.ts";
import { compareText, figure, plural } from "../../core/text.ts";
import type { AgenticReport, ModelOutcome } from "../../experiments/agentic/agentic.ts";
import { agenticFigures } from "../../score/agentic.ts";
import { table } from "../table.ts";
import { NEWLINE, note, print, printJson, style } from "../terminal.ts";
import { figureColumns, modelTable, rankingTitle } from "./models.ts";

const NO_ACTION_HINTS: Record<AgenticMode, string> = {
  plan: "Its replies are in the result's file.",
  native: "If its server ignores tools, use --mode plan.",
};

export function printAgentic(
  report: AgenticReport,
  flags: { mode: AgenticMode; json?: boolean; dryRun?: boolean },
): void {
  const { taskSet, spending } = report;
  const score = ({ result }: ModelOutcome): number => result?.figures.score ?? -1;
  const models = report.models.toSorted((a, b) => score(b) - score(a) || compareText(a.model, b.model));
  const total = taskSet.tasks.length;
  for (const { model, errors } of models) {
    for (const { message, tasks } of errors) {
      note(`${style("red", "error:")} ${model}, on ${tasks.length} of ${plural(total, "task")}: ${message}`);
    }
  }
  if (flags.json) {
    const task_set = { name: taskSet.name, digest: taskSet.digest };
    printJson({ schema_version: 1, task_set, mode: flags.mode, tasks: total, models: models.map(asJson), ...spending });
    return;
  }
  print(style("bold", rankingTitle(taskSet.name, total, flags.mode)));
  if (flags.dryRun) {
    for (const { model, plannedCalls } of models) print(`${model}: at most ${plural(plannedCalls, "call")}`);
    return;
  }
  print(table(...modelTable(models.map(({ model, result }) => [model, result?.figures]))));
  const results = models.flatMap(({ result }) => result ?? []);
  const notes = [...new Set(models.flatMap(notesOn))];
  print([...byTag(results), "", ...notes].join(NEWLINE));
  const { calls } = spending;
  print(`Calls: ${calls.made} made, ${calls.reused} reused, ${calls.failed} failed.`);
  if (models.some(({ file }) => file)) print("Results are in measurements/_models/; `skillgauge catalog` ranks them.");
}

function asJson({ model, result, file, errors, plannedCalls }: ModelOutcome): object {
  const reason = errors[0] ?? { code: "dry-run", message: "A dry run makes no call." };
  const figures = result?.figures ?? {
    score: null,
    interval: null,
    validity: null,
    planning: null,
    skill_correctness: null,
    constraint_adherence: null,
    task_success: null,
    task_success_interval: null,
    hallucination_rate: null,
    hallucination_rate_interval: null,
    unparsed_tasks: null,
    cut_off_tasks: null,
    unmeasured: { score: { code: reason.code, message: reason.message } },
  };
  return { model, ...figures, runs: result?.runs ?? null, file, planned_calls: plannedCalls, errors };
}

/** Each model's score on the tasks with each tag, if the tasks have tags. */
function byTag(results: AgenticResult[]): string[] {
  const tags = [...new Set(results[0]?.tasks.flatMap((task) => task.tags))].sort(compareText);
  const rows = tags.map((tag) => {
    const tagged = results.map(({ tasks }) => tasks.filter((task) => task.tags.includes(tag)));
    return [tag, String(tagged[0]?.length), ...tagged.map((tasks) => figure(agenticFigures(tasks).score))];
  });
  return rows.length === 0
    ? []
    : ["", table(figureColumns("Tag", ["Tasks", ...results.map(({ model }) => model)]), rows)];
}

function notesOn({ model, result }: ModelOutcome): string[] {
  if (result === null) return [`${model} has no score. Run the same command again: the replies so far are kept.`];
  const { unparsed_tasks: unparsed, cut_off_tasks: cutOff, unmeasured } = result.figures;
  return [
    ...(unparsed > 0 ? [`${model} gave no readable plan on ${plural(unparsed, "task")}, which scores 0.`] : []),
    ...(cutOff > 0 ? [`${model} ran into its output limit on ${plural(cutOff, "task")}.`] : []),
    ...(unmeasured.task_success ? [`Success is not measured. ${unmeasured.task_success.message}`] : []),
    ...(unmeasured.hallucination_rate ? [`${model} proposed no action at all. ${NO_ACTION_HINTS[result.mode]}`] : []),
  ];
}
