import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { Column, Measurement, Provenance } from "../../src/core/measurement.ts";
import { IMPORTED_RUNNER, NO_JUDGE, RECORDED_JUDGE } from "../../src/core/profile.ts";
import type { Findable } from "../../src/experiments/bench/findings.ts";
import { criterionRows } from "../../src/score/criteria.ts";
import { Dash, Section, Table } from "../figures.tsx";
import { CaveatTag, PARTIAL } from "../labels.tsx";
import type { Route } from "../route.ts";
import { gridOf } from "./cells.ts";
import { EditDiff } from "./edit.tsx";
import { Findings } from "./findings.tsx";
import { TriggerEvidence } from "./triggers.tsx";
import { UpliftEvidence } from "./uplift.tsx";

interface EvidenceProps {
  measurement: Measurement;
  /** Its current figures. */
  skill: Findable;
  against: string;
  stale: Column[];
  route: Route;
}

/** All that one measurement holds. A skill's page and a run's report both show it. */
export function Evidence({ measurement, skill, against, stale, route }: EvidenceProps): VNode {
  const { uplift, trigger, caveats = [] } = measurement;
  const rows = useMemo(
    () => skill.criteria ?? skill.uplift?.checks ?? criterionRows(uplift?.tasks ?? []),
    [skill, uplift],
  );
  const tasks = useMemo(() => (uplift ? gridOf(uplift, rows) : []), [uplift, rows]);
  return (
    <>
      <Findings skill={skill} against={against} tasks={tasks} imported={uplift?.imported_from !== undefined} />
      {skill.edit?.diff && <EditDiff diff={skill.edit.diff} />}
      {uplift && (
        <UpliftEvidence
          column={uplift}
          tasks={tasks}
          caveats={caveats}
          against={against}
          stale={stale.includes("uplift")}
          route={route}
        />
      )}
      {trigger && (
        <TriggerEvidence
          measurement={measurement}
          column={trigger}
          changes={skill.trigger_changes}
          stale={stale.includes("trigger")}
        />
      )}
      {(uplift || trigger) && <ProvenanceTable measurement={measurement} />}
    </>
  );
}

export function Digest({ value }: { value: string }): VNode {
  return <code title={value}>{value.replace("sha256:", "").slice(0, 12)}</code>;
}

function ProvenanceTable({ measurement: { profile, uplift, trigger } }: { measurement: Measurement }): VNode {
  const row = (name: string, provenance: Provenance | null, judge?: string): VNode | null =>
    provenance && (
      <tr>
        <th scope="row">
          {name} {provenance.partial && <CaveatTag {...PARTIAL} />}
        </th>
        <td class="label">
          {profile.model} {judge && <small class="line">{judge}</small>}
        </td>
        <td class="tight">
          {profile.runner} {provenance.runner_version}
        </td>
        <td class="tight">{provenance.measured_at.slice(0, 16).replace("T", " ")} UTC</td>
        <td>
          {provenance.commit ? (
            <Digest value={provenance.commit} />
          ) : (
            <Dash reason={{ message: "The skill had no commit in git." }} />
          )}
          {provenance.dirty && <small class="line">with uncommitted edits</small>}
        </td>
        <td>
          <Digest value={provenance.skill_digest} />
        </td>
        <td>
          {profile.runner === IMPORTED_RUNNER ? (
            <Dash reason={{ message: "Another tool ran the trials." }} />
          ) : (
            <Digest value={provenance.lock_digest} />
          )}
        </td>
        <td class="number">{provenance.protocol_version}</td>
        <td class="number">{provenance.attempts}</td>
      </tr>
    );
  const judge =
    { [NO_JUDGE]: "no judge", [RECORDED_JUDGE]: "with its recorded grades" }[profile.judge] ??
    `judged by ${profile.judge === profile.model ? "itself" : profile.judge}`;
  return (
    <Section id="provenance" title="What was measured">
      <Table
        stacked
        label="Provenance"
        columns={["Figure", "Model", "Runner", "Date", "Commit", "Skill digest", "Tool lock", ">Protocol", ">Attempt"]}
      >
        {row(
          "Uplift",
          uplift,
          `${judge}${profile.grader ? ", by criterion" : ""}${uplift?.shell ? ", with a shell" : ""}`,
        )}
        {row("Trigger", trigger)}
      </Table>
    </Section>
  );
}
