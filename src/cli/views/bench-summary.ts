// A run of many skills: a row for each, and the totals.

import { groupBy } from "../../core/lists.ts";
import { INTERRUPTED } from "../../core/outcome.ts";
import { BUILTIN_RUNNER } from "../../core/profile.ts";
import { figure, plural } from "../../core/text.ts";
import { isIncomplete } from "../../experiments/bench/gate.ts";
import { METRIC, notMeasured } from "../../experiments/bench/not-measured.ts";
import { type BenchReport, type SkillReport, UNFIT } from "../../experiments/bench/report.ts";
import { CAVEATS, caveatLine } from "../../score/caveats/kinds.ts";
import { exactF1 } from "../../score/figures.ts";
import { doubtsOf, namer, someNames } from "../../score/name-words.ts";
import { type BothVerdicts, needOf } from "../../score/need-words.ts";
import { THRESHOLDS } from "../../score/tiers.ts";
import { verdictLabel } from "../../score/verdict-words.ts";
import { withInterval } from "../../score/words.ts";
import { right, table } from "../table.ts";
import { NEWLINE, style } from "../terminal.ts";
import { byMessage, needTotals, scoreCell, TO_RETIRE, withoutLines } from "./library.ts";

const REASONS_SHOWN = 10;

export function verdictsOf({ uplift, on_suite }: SkillReport): BothVerdicts {
  return { verdict: uplift?.verdict ?? null, on_suite };
}

export function triggerCell({ trigger, trigger_change: change }: SkillReport): string {
  const shift = change === null ? "" : `, ${change >= 0 ? "+" : ""}${figure(change)}`;
  return withInterval(trigger?.f1, trigger?.interval) + shift;
}

export function verdictCell({ uplift, on_suite: suite, caveats }: SkillReport, against: string): string[] {
  const verdict = uplift ? [verdictLabel(uplift.verdict, against === "self" ? null : suite)] : [];
  return [...verdict, ...caveats.map(({ code }) => code)];
}

/** Ctrl-C left it with no figure, which the notes say once for all of them. */
function isInterrupted({ uplift, trigger, errors }: SkillReport): boolean {
  return !uplift && !trigger && errors.some(({ code }) => code === INTERRUPTED.failure.code);
}

export function summaryTable(skills: SkillReport[], report: BenchReport): string {
  const [nameOf, { against }] = [namer(report.skills), report];
  const unreached = new Set(report.not_reached);
  const isScored = against === "none";
  const rows = skills
    .filter((skill) => !unreached.has(skill.id) && !isInterrupted(skill))
    .sort((a, b) => (b.skill_score ?? -1) - (a.skill_score ?? -1))
    .map((skill) => [
      nameOf(skill.id),
      ...(isScored ? [scoreCell(skill.skill_score, verdictsOf(skill))] : []),
      withInterval(skill.uplift?.win_rate, skill.uplift?.interval),
      triggerCell(skill),
      [
        ...verdictCell(skill, against),
        ...(skill.partial ? ["partial"] : []),
        ...(skill.name === null ? [style("red", "does not load")] : []),
        ...(isIncomplete(skill) ? [style("red", "incomplete")] : []),
      ].join(", "),
    ]);
  if (rows.length === 0) return "";
  return table(
    ["Skill", ...[...(isScored ? ["Score"] : []), "Uplift (95%)", "Trigger F1 (95%)"].map(right), "Verdict"],
    rows,
  );
}

/** What the run came to, in a few lines. */
export function totalLines({ skills, against }: BenchReport): string[] {
  const nameOf = namer(skills);
  const results = skills.map((skill) => ({
    name: nameOf(skill.id),
    result: verdictsOf(skill),
    doubts: doubtsOf(skill.caveats, skill.partial),
  }));
  if (against === "self") return [`${plural(skills.length, "skill")}, each against itself: any difference is noise.`];
  const misfiring = skills
    .filter(({ trigger }) => trigger && exactF1(trigger) < THRESHOLDS.f1)
    .map(({ id }) => nameOf(id));
  return [
    needTotals(results.map(({ result }) => result)),
    ...(against === "none" ? withoutLines(results) : []),
    ...(misfiring.length > 0
      ? [`Trigger F1 is under ${THRESHOLDS.f1} for ${plural(misfiring.length, "skill")}: ${someNames(misfiring)}.`]
      : []),
  ];
}

/** All that qualifies the table, each kind once. */
export function summaryNotes(skills: SkillReport[], report: BenchReport, triggerOnly = false): string[] {
  const [nameOf, unreached] = [namer(report.skills), new Set(report.not_reached)];
  const reasons = byMessage(
    skills
      .filter(({ id }) => !unreached.has(id))
      .flatMap((skill) => {
        const asked = (["uplift", "trigger"] as const).filter(
          (column) => skill.unmeasured[METRIC[column]]?.code !== "not-run" && (!triggerOnly || column === "trigger"),
        );
        const unscored = skill.unmeasured.skill_score;
        const small = unscored?.code === "suite-too-small" && !triggerOnly ? [unscored.message] : [];
        return [...notMeasured(skill, asked), ...small].map((message) => ({ name: nameOf(skill.id), message }));
      }),
  );
  const caveats = groupBy(
    skills.flatMap((skill) => skill.caveats),
    ({ code }) => code,
  );
  const warned = skills.filter(
    (skill) => !unreached.has(skill.id) && skill.warnings.length + (isIncomplete(skill) ? 0 : skill.errors.length) > 0,
  );
  return [
    ...reasons.slice(0, REASONS_SHOWN),
    ...(reasons.length > REASONS_SHOWN ? [`…and ${plural(reasons.length - REASONS_SHOWN, "more reason")}.`] : []),
    ...Object.entries(CAVEATS).flatMap(([code, { meaning }]) =>
      caveats.has(code)
        ? `${caveatLine({ code, message: meaning })} (${plural(caveats.get(code)?.length ?? 0, "skill")})`
        : [],
    ),
    ...byMessage(
      warned.map(({ id }) => ({ name: nameOf(id), message: "warnings or failed trials, which --verbose shows." })),
    ),
  ];
}

/** Every one of them is named. */
export function notReachedLines({ skills, not_reached: ids }: BenchReport): string[] {
  if (ids.length === 0) return [];
  const cap = skills.flatMap(({ errors }) => errors).find(({ stage }) => stage === "plan")?.code;
  return [`Not reached under --${cap}, ${plural(ids.length, "skill")}: ${ids.map(namer(skills)).join(", ")}.`];
}

export function summarySteps(report: BenchReport, flags: { verbose?: boolean; fresh?: boolean; out?: string }): string {
  const { skills, plan, against, status, profile, not_reached: unreached } = report;
  const measured = new Set(skills.filter(({ uplift, trigger }) => uplift || trigger).map(({ id }) => id));
  const hasDrafts = plan.skills.some(({ id, to_draft }) => to_draft && measured.has(id));
  const elsewhere = flags.out === undefined ? "" : ` --out ${flags.out}`;
  const runner = profile.runner === BUILTIN_RUNNER ? "" : ` --runner ${profile.runner}`;
  const catalog = `skillgauge catalog${runner} --model ${profile.model}${elsewhere}`;
  const isUnfit = skills.some(({ errors }) => errors.some(({ stage, code }) => stage === "control" && UNFIT.has(code)));
  const next = isUnfit
    ? "Next: change the model or the judge that failed its control, as said above."
    : status !== "complete"
      ? `Next: run the same command again to go on${unreached.length > 0 ? ", or raise the cap" : ""}.`
      : skills.some((skill) => ["no-effect", "harmful"].includes(needOf(verdictsOf(skill)) ?? ""))
        ? `Next: \`${catalog} ${TO_RETIRE}\` lists those to consider retiring.`
        : `Next: \`${catalog}\` ranks the library.`;
  const details = `For each skill's findings, add --verbose or --open${flags.fresh ? " in place of --fresh" : ""}: stored replies are reused.`;
  return [
    ...(hasDrafts
      ? [`Drafted suites count towards no tier: read them, then run \`skillgauge draft --approve${elsewhere}\`.`]
      : []),
    ...(flags.verbose || measured.size === 0 ? [] : [details]),
    ...(against === "none" || status !== "complete" ? [next] : []),
  ].join(NEWLINE);
}
