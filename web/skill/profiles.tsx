import type { VNode } from "preact";
import { BUILTIN_RUNNER, describeProfile } from "../../src/core/profile.ts";
import { Estimate, Section, Table, UpliftCell } from "../figures.tsx";
import { CaveatTag, caveatsOf } from "../labels.tsx";
import type { Ranking, Row } from "../rankings.ts";
import { skillHref } from "../route.ts";

/** The same skill under each runner, model and judge that measured it. */
export function Profiles({ rows, shown }: { rows: { ranking: Ranking; row: Row }[]; shown: Row }): VNode | null {
  const measured = rows.filter(({ row }) => row.measurement);
  if (measured.every(({ row }) => row === shown)) return null;
  return (
    <Section
      id="profiles"
      title="Across runners and models"
      lead="Each is ranked apart. Choose one to see its evidence on this page."
    >
      <Table
        stacked
        label="Profiles"
        columns={["Runner", "Model and judge", ">Skill Score", "Uplift", ">Trigger accuracy"]}
      >
        {measured.map(({ ranking, row }) => {
          const { metrics, measurement, unmeasured } = row;
          return (
            measurement && (
              <tr key={ranking.key} class={row === shown ? "current" : undefined}>
                <th scope="row">
                  {measurement.runner === BUILTIN_RUNNER ? "Built-in" : measurement.runner}{" "}
                  <small>{measurement.runner_version}</small>
                </th>
                <td class="label">
                  <a href={skillHref(row.id, { profile: ranking.key })} aria-current={row === shown}>
                    {describeProfile({ ...measurement, runner: BUILTIN_RUNNER })}
                  </a>{" "}
                  {caveatsOf(row).map((caveat) => (
                    <CaveatTag key={caveat.label} {...caveat} />
                  ))}
                </td>
                <td class="number">
                  <Estimate
                    value={metrics.skill_score}
                    interval={measurement.skill_score_interval}
                    reason={unmeasured.skill_score}
                  />
                </td>
                <td class="c-uplift">
                  <UpliftCell
                    value={metrics.quality_uplift}
                    interval={measurement.uplift_interval}
                    verdict={measurement.verdict}
                    suite={measurement.on_suite}
                    reason={unmeasured.quality_uplift}
                  />
                </td>
                <td class="number">
                  <Estimate
                    value={metrics.trigger_accuracy}
                    interval={measurement.trigger_interval}
                    reason={unmeasured.trigger_accuracy}
                  />
                </td>
              </tr>
            )
          );
        })}
      </Table>
    </Section>
  );
}
