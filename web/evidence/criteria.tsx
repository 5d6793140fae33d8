import type { VNode } from "preact";
import type { CriterionRow } from "../../src/core/on-suite.ts";
import { byEffect, criteriaTally, type EffectGroup } from "../../src/score/criteria-words.ts";
import { baselineName } from "../../src/score/words.ts";
import { Section, Table } from "../figures.tsx";
import { hrefWith } from "../route.ts";

const TONES: Record<string, string> = { gained: "win", lost: "loss", "both-fail": "caveat" };
/** More rows than this would push the answers out of sight. */
const MOST_OPEN = 12;

/** What the skill did to each graded criterion and check. */
export function CriteriaTable({
  criteria,
  against,
}: {
  criteria: CriterionRow[] | null | undefined;
  against: string;
}): VNode | null {
  if (!criteria?.length) return null;
  const groups = byEffect(criteria);
  const rows = groups.flatMap((group) =>
    group.rows.map((row) => <Row key={criteria.indexOf(row)} row={row} group={group} />),
  );
  const columns = [
    "Criterion",
    "Task",
    ">With the skill",
    against === "none" ? ">Without it" : `>With ${baselineName(against)}`,
    "Effect",
  ];
  return (
    <Section
      id="criteria"
      title="Criterion by criterion"
      lead={`${criteriaTally(groups)}. Gained or lost means that the share of runs that passed differs by half or more.`}
    >
      <Table stacked label="Criteria" columns={columns}>
        {rows.slice(0, MOST_OPEN)}
      </Table>
      {rows.length > MOST_OPEN && (
        <details class="more">
          <summary>{rows.length - MOST_OPEN} more</summary>
          <Table stacked label="More criteria" columns={columns}>
            {rows.slice(MOST_OPEN)}
          </Table>
        </details>
      )}
    </Section>
  );
}

function Row({ row, group }: { row: CriterionRow; group: EffectGroup }): VNode {
  return (
    <tr>
      <th scope="row" dir="auto">
        {row.text}
      </th>
      <td class="tight">
        <a href={hrefWith({ at: `task-${row.task + 1}` })}>Task {row.task + 1}</a>
      </td>
      {[row.with_skill, row.baseline].map(({ passed, runs }, arm) => (
        <td key={arm} class="number tight">
          {passed} of {runs}
        </td>
      ))}
      <td class="tight">
        <span class={`tag ${TONES[group.effect ?? ""] ?? "tie"}`}>{group.name}</span>
      </td>
    </tr>
  );
}
