import type { AgenticFigures, AgenticMode } from "../../core/agentic.ts";
import { figure, plural } from "../../core/text.ts";
import { withInterval } from "../../score/words.ts";
import type { TableColumn } from "../table.ts";
import { right } from "../table.ts";

export function rankingTitle(taskSet: string, tasks: number, mode: AgenticMode): string {
  return `Models on ${taskSet}: ${plural(tasks, "task")}, ${mode} mode`;
}

export function figureColumns(first: string, figures: string[]): TableColumn[] {
  return [{ title: first }, ...figures.map(right)];
}

/** Models with their figures, which one that could not be measured lacks. */
export function modelTable(models: [string, AgenticFigures | undefined][]): [TableColumn[], string[][]] {
  const titles = [
    "Score (95%)",
    "Validity",
    "Planning",
    "Correctness",
    "Constraints",
    "Success (95%)",
    "Hallucination",
  ];
  const rows = models.map(([model, figures]) => [
    model,
    withInterval(figures?.score, figures?.interval),
    ...[figures?.validity, figures?.planning, figures?.skill_correctness, figures?.constraint_adherence].map(figure),
    withInterval(figures?.task_success, figures?.task_success_interval),
    figure(figures?.hallucination_rate),
  ]);
  return [figureColumns("Model", titles), rows];
}
