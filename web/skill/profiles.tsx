import type { VNode } from "preact";
import { BUILTIN_RUNNER, describeProfile, IMPORTED_RUNNER } from "../../src/core/profile.ts";
import { Estimate, Message, Notice, Section, Table, UpliftCell } from "../figures.tsx";
import { CaveatTag, caveatsOf, NoEffectTag } from "../labels.tsx";
import { measuredUnder, profileName, type Ranking, type Rankings, type Row } from "../rankings.ts";
import { skillHref } from "../route.ts";
import { benchCommand } from "./commands.ts";

/** Links to a skill under each profile that has measured it. */
export function ProfileLinks({ id, rankings }: { id: string; rankings: Rankings }): VNode {
  return (
    <>
      {measuredUnder(rankings, id).map((other, index) => (
        <span key={other.key}>
          {index > 0 && "; "}
          <a href={skillHref(id, { profile: other.key })}>{profileName(other, rankings)}</a>
        </span>
      ))}
    </>
  );
}

export function MeasuredElsewhere({
  row,
  ranking,
  rankings,
}: {
  row: Row;
  ranking: Ranking;
  rankings: Rankings;
}): VNode | null {
  if (row.measurement || measuredUnder(rankings, row.id).length === 0) return null;
  return (
    <Notice title={`Not measured on ${profileName(ranking, rankings)}.`}>
      It was measured on <ProfileLinks id={row.id} rankings={rankings} />.{" "}
      {ranking.profile?.runner !== IMPORTED_RUNNER && (
        <Message text={`To add this model, run ${benchCommand(row.id, ranking.profile)}.`} />
      )}
    </Notice>
  );
}

/** The same skill under each runner, model and judge that measured it. */
export function Profiles({ rankings, shown }: { rankings: Rankings; shown: Row }): VNode | null {
  const measured = rankings.flatMap((ranking) => {
    const row = ranking.rowOf(shown.id);
    return row?.measurement ? { ranking, row } : [];
  });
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
                <th scope="row" class="nowrap">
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
                  {metrics.skill_score !== null && <NoEffectTag result={measurement} />}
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
