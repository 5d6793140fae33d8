import type { VNode } from "preact";
import type { Measurement, PromptEvidence, TriggerColumn } from "../../src/core/measurement.ts";
import { figure, plural } from "../../src/core/text.ts";
import type { TriggerChanges } from "../../src/experiments/bench/report.ts";
import { promptFired, triggerMisses } from "../../src/score/votes.ts";
import { Message, Section, Table } from "../figures.tsx";
import { reclaimStep } from "../skill/commands.ts";
import { ColumnNotices } from "./notices.tsx";

interface Props {
  column: TriggerColumn;
  /** In a comparison of two versions. */
  changes: TriggerChanges | null;
}

export function TriggerEvidence({
  measurement,
  column,
  changes,
  stale,
}: Props & { measurement: Measurement; stale: boolean }): VNode {
  const {
    true_positives: hits,
    false_negatives: missed,
    false_positives: stray,
    true_negatives: quiet,
  } = column.figures;
  const { precision, recall } = column.figures;
  const notable = column.prompts.filter((prompt) => !isRight(prompt, column) || changeOf(prompt, changes));
  const right = column.prompts.filter((prompt) => !notable.includes(prompt));
  const takers = [...new Set(triggerMisses(column).flatMap((miss) => (miss.should_trigger ? miss.rivals : [])))];
  const label = changes ? "Prompts that went wrong or changed" : "Prompts that went wrong";
  const rates =
    precision === null
      ? "Nothing fired, so there is no precision."
      : `Precision ${figure(precision)}, recall ${figure(recall)}.`;
  return (
    <Section
      id="triggers"
      title="When it fires"
      lead={`It fired on ${hits} of ${plural(hits + missed, "prompt")} meant for it, and on ${stray} of ${stray + quiet} that were not. ${rates}`}
    >
      <ColumnNotices what="results" stale={stale} warnings={column.warnings} />
      {notable.length > 0 && <Prompts label={label} prompts={notable} column={column} changes={changes} />}
      {takers.length > 0 && !stale && (
        <p class="footnote">
          <Message text={reclaimStep(measurement.skill, takers, measurement.profile)} />
        </p>
      )}
      {right.length > 0 && (
        <details class="more">
          <summary>{plural(right.length, "prompt")} that went as intended</summary>
          <Prompts label="Prompts that went as intended" prompts={right} column={column} changes={changes} />
        </details>
      )}
      <p class="footnote">
        The model chose from names and descriptions alone. Listed beside this skill: {column.rivals.join(", ")}.
      </p>
    </Section>
  );
}

function isRight(prompt: PromptEvidence, column: TriggerColumn): boolean {
  return promptFired(prompt.runs, column.runs) === prompt.should_trigger;
}

function changeOf({ prompt }: PromptEvidence, changes: TriggerChanges | null): keyof TriggerChanges | undefined {
  return (["broken", "fixed"] as const).find((kind) => changes?.[kind].some((miss) => miss.prompt === prompt));
}

function Prompts({ label, prompts, column, changes }: Props & { label: string; prompts: PromptEvidence[] }): VNode {
  return (
    <Table stacked label={label} columns={["Result", "Prompt", ">Runs fired", "Rivals that fired"]}>
      {prompts.map((evidence, index) => {
        const { prompt, should_trigger, runs } = evidence;
        const [wrong, change] = [!isRight(evidence, column), changeOf(evidence, changes)];
        const [wanted, unwanted] = wrong ? ["missed", "false alarm"] : ["fired", "kept quiet"];
        const done = runs.filter((run) => run !== null);
        return (
          <tr key={index}>
            <td class="tight">
              <span class={`tag ${wrong ? "loss" : "win"}`}>{should_trigger ? wanted : unwanted}</span>
              {change && <b class="change">{change} by the edit</b>}
            </td>
            <td class="wide" dir="auto">
              {prompt}
            </td>
            <td class="number">
              {done.filter(({ fired }) => fired).length} of {done.length}
            </td>
            <td class="label">
              {[...new Set(done.flatMap(({ rivals }) => rivals))].join(", ") || <small>none</small>}
            </td>
          </tr>
        );
      })}
    </Table>
  );
}
