import type { VNode } from "preact";
import type { PromptEvidence, TriggerColumn } from "../../src/core/measurement.ts";
import { figure, plural } from "../../src/core/text.ts";
import { promptFired } from "../../src/score/votes.ts";
import { Section, Table } from "../figures.tsx";
import { ColumnNotices } from "./notices.tsx";

export function TriggerEvidence({ column, stale }: { column: TriggerColumn; stale: boolean }): VNode {
  const {
    true_positives: hits,
    false_negatives: missed,
    false_positives: stray,
    true_negatives: quiet,
  } = column.figures;
  const { precision, recall } = column.figures;
  const right = column.prompts.filter((prompt) => promptFired(prompt.runs, column.runs) === prompt.should_trigger);
  const wrong = column.prompts.filter((prompt) => !right.includes(prompt));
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
      {wrong.length > 0 && <Prompts label="Prompts that went wrong" prompts={wrong} wrong={true} />}
      {right.length > 0 && (
        <details class="more">
          <summary>{plural(right.length, "prompt")} that went as intended</summary>
          <Prompts label="Prompts that went as intended" prompts={right} wrong={false} />
        </details>
      )}
      <p class="footnote">
        The model chose from names and descriptions alone. Listed beside this skill: {column.rivals.join(", ")}.
      </p>
    </Section>
  );
}

function Prompts({ label, prompts, wrong }: { label: string; prompts: PromptEvidence[]; wrong: boolean }): VNode {
  const [wanted, unwanted] = wrong ? ["missed", "false alarm"] : ["fired", "kept quiet"];
  return (
    <Table stacked label={label} columns={["Result", "Prompt", ">Runs fired", "Rivals that fired"]}>
      {prompts.map(({ prompt, should_trigger, runs }, index) => {
        const done = runs.filter((run) => run !== null);
        return (
          <tr key={index}>
            <td class="tight">
              <span class={`tag ${wrong ? "loss" : "win"}`}>{should_trigger ? wanted : unwanted}</span>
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
