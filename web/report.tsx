import type { VNode } from "preact";
import { describeProfile } from "../src/core/profile.ts";
import { figure, plural } from "../src/core/text.ts";
import { editLines } from "../src/experiments/bench/findings.ts";
import type { BenchReport, SkillReport } from "../src/experiments/bench/report.ts";
import type { ReportBoot } from "../src/publish/site/data.ts";
import { caveatLine } from "../src/score/caveats/kinds.ts";
import { armNames, baselineName, spendLine } from "../src/score/words.ts";
import { useArrival } from "./arrival.ts";
import { Evidence } from "./evidence/evidence.tsx";
import { ScoreCard, VerdictCard } from "./evidence/summary.tsx";
import { Estimate, Message, Notice, Table, UpliftCell } from "./figures.tsx";
import { CaveatTag, labelOf, NoEffectTag, PARTIAL } from "./labels.tsx";
import { Method } from "./method.tsx";
import { href, type Route, skillHref, skillIdOf, useRoute } from "./route.ts";
import { NotFound, Shell, start } from "./shell.tsx";

const GATE_TAGS = { passed: "win", failed: "loss", incomplete: "caveat" };

function Report({ boot }: { boot: ReportBoot }): VNode {
  const route = useRoute();
  const { skills } = boot.report;
  const id = route.path === "/" && skills.length === 1 ? skills[0]?.id : skillIdOf(route);
  const skill = skills.find((candidate) => candidate.id === id);
  const page = (): VNode => {
    if (skill) return <Skill key={skill.id} boot={boot} skill={skill} route={route} />;
    if (route.path === "/") return <Overview report={boot.report} route={route} />;
    return route.path === "/method" ? (
      <Method route={route} errorRates={boot.error_rates} />
    ) : (
      <NotFound route={route} />
    );
  };
  return (
    <Shell
      title="skillgauge report"
      route={route}
      pages={{ "/": "Results", "/method": "Method" }}
      footer={<p>{spendLine(boot.report)}</p>}
    >
      {page()}
    </Shell>
  );
}

function RunNotices({ report: { status, against }, skill }: { report: BenchReport; skill?: SkillReport }): VNode {
  return (
    <>
      {status !== "complete" && (
        <Notice title={`${status}.`}>The run did not finish. Each missing figure gives its reason.</Notice>
      )}
      {against !== "none" && (
        <Notice title="A comparison.">
          {skill && editLines(skill, against).join(" ")} Uplift here is against{" "}
          {skill?.edit ? armNames(against).baseline : baselineName(against)}, and is not the skill's published figure.
        </Notice>
      )}
    </>
  );
}

function Overview({ report, route }: { report: BenchReport; route: Route }): VNode {
  const { skills, gate } = report;
  useArrival(route, "skillgauge report");
  return (
    <>
      <div class="title">
        <h1>{gate ? `Gate ${gate.status}` : `${plural(skills.length, "skill")} in this run`}</h1>
        <p class="lead">
          {skills.length === 0
            ? "No skill has changed, so nothing was measured."
            : `Run on ${describeProfile(report.profile)}. Open a skill to read its evidence.`}
        </p>
      </div>
      <RunNotices report={report} />
      {skills.length > 0 && (
        <Table
          stacked
          label="Skills"
          columns={["Skill", ">Skill Score", "Uplift", ">Trigger accuracy", ...(gate ? ["Gate"] : [])]}
        >
          {skills.map(({ id, partial, uplift, trigger, unmeasured, ...skill }) => {
            const status = gate?.skills.find((item) => item.id === id)?.status;
            return (
              <tr key={id}>
                <th scope="row">
                  <a href={skillHref(id)}>{id}</a> {partial && <CaveatTag {...PARTIAL} />}{" "}
                  {skill.caveats.map((caveat) => (
                    <CaveatTag key={caveat.code} {...labelOf(caveat)} />
                  ))}
                </th>
                <td class="number">
                  <Estimate
                    value={skill.skill_score}
                    interval={skill.skill_score_interval}
                    reason={unmeasured.skill_score}
                  />
                  {skill.skill_score !== null && (
                    <NoEffectTag result={{ verdict: uplift?.verdict ?? null, on_suite: skill.on_suite }} />
                  )}
                </td>
                <td class="c-uplift">
                  <UpliftCell
                    value={uplift?.win_rate}
                    interval={uplift?.interval}
                    verdict={uplift?.verdict}
                    suite={report.against === "self" ? null : skill.on_suite}
                    reason={unmeasured.quality_uplift}
                  />
                </td>
                <td class="number">
                  <Estimate value={trigger?.f1} interval={trigger?.interval} reason={unmeasured.trigger_accuracy} />
                </td>
                {gate && <td>{status && <span class={`tag ${GATE_TAGS[status]}`}>{status}</span>}</td>}
              </tr>
            );
          })}
        </Table>
      )}
    </>
  );
}

function Skill({
  boot: { report, evidence },
  skill,
  route,
}: {
  boot: ReportBoot;
  skill: SkillReport;
  route: Route;
}): VNode {
  const { id, trigger, trigger_before: before } = skill;
  useArrival(route, `${skill.name ?? id} · skillgauge report`);
  const measurement = evidence.find((item) => item.skill === id);
  const gate = report.gate?.skills.find((item) => item.id === id);
  const shownBelow = [skill.trigger, skill.uplift].flatMap((column) => column?.warnings ?? []);
  const caveats = skill.caveats.map(caveatLine);
  const notices = [
    ...(skill.partial ? [["Partial.", PARTIAL.meaning]] : []),
    ...(before && trigger
      ? [["Trigger accuracy", `was ${figure(before.f1)} before the edit, and is ${figure(trigger.f1)} now.`]]
      : []),
    ...skill.errors.map(({ count, message }) => [`${plural(count, "trial")} failed.`, message]),
    ...skill.warnings.filter((warning) => !shownBelow.includes(warning)).map((warning) => ["Warning.", warning]),
  ];
  return (
    <>
      <div class="title">
        <p class="crumbs">
          {report.skills.length > 1 && (
            <>
              <a href={href("/")}>Results</a> /{" "}
            </>
          )}
          <code>{id}</code>
        </p>
        <h1>{skill.name ?? id}</h1>
        <p class="lead">Run on {describeProfile(report.profile)}.</p>
      </div>
      <RunNotices report={report} skill={skill} />
      {gate && (
        <Notice title={`Gate ${gate.status}.`} tone={GATE_TAGS[gate.status]}>
          <Message text={gate.findings.filter((finding) => !caveats.includes(finding)).join(" ")} />
        </Notice>
      )}
      {skill.caveats.map(labelOf).map(({ label, meaning, bars }) => (
        <Notice key={label} title={`${label}.`} tone={bars ? "loss" : undefined}>
          <Message text={meaning} />
        </Notice>
      ))}
      {notices.map(([title = "", text = ""], index) => (
        <Notice key={index} title={title}>
          <Message text={text} />
        </Notice>
      ))}
      <div class="pair run">
        <VerdictCard result={skill} against={report.against} />
        <ScoreCard result={skill} />
      </div>
      {measurement && (
        <Evidence measurement={measurement} skill={skill} against={report.against} stale={[]} route={route} />
      )}
    </>
  );
}

start(Report);
