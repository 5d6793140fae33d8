import type { Reason } from "../../core/measurement.ts";
import { type Failure, failuresIn, type Outcome, succeed } from "../../core/outcome.ts";
import type { AgentSkill } from "../../core/skill.ts";
import { estimateTokens, plural } from "../../core/text.ts";
import type { Executor } from "../../engine/executor.ts";
import type { Session } from "../../engine/session.ts";
import { suiteFigures } from "../../score/on-suite.ts";
import { round1, roundBounds } from "../../stats/round.ts";
import { graderControl } from "../grading.ts";
import type { UpliftExperiment } from "../uplift.ts";
import { type Design, failuresOf, freshExperiment, type Lead, leadsOf, removalsExperiment } from "./arms.ts";
import { fileNaming, without } from "./cut.ts";
import { type Group, namesOf, tokensOf } from "./groups.ts";
import type { Part } from "./parts.ts";
import type { Findings, SectionRow, Trimmed } from "./report.ts";
import { type Attempt, findTrim } from "./trim.ts";
import { sectionVerdicts } from "./verdicts.ts";
import { diffOf } from "./write.ts";

const ONE_RUN: Reason = { code: "one-run", message: "One run of each task gives no interval. Use --runs 2 or more." };
const NO_CANDIDATE: Reason = { code: "nothing-to-cut", message: "No part came out spare or harmful." };
const NONE_HELD: Reason = { code: "no-cut-held", message: "Each spare or harmful part has to stay." };

/** Runs the grader's control, the single removals, and then the joint ones. */
export async function measureAblation(
  design: Design,
  skill: AgentSkill,
  executor: Executor,
  session: Session,
): Promise<Findings> {
  const control = await executor.run(graderControl(design.graders));
  if (!control.ok) return { ...unmeasuredFindings(design, control.failure), errors: [reasonOf(control.failure)] };
  const errors = new Map<string, Reason>();
  const warnings = new Set<string>();
  const run = async (experiment: UpliftExperiment): Promise<Outcome<Lead>[]> => {
    await executor.prepare(await executor.plan([experiment]));
    const estimate = await executor.run(experiment);
    const leads = leadsOf(estimate);
    for (const failure of [...failuresOf(estimate), ...failuresIn(leads)]) errors.set(failure.code, reasonOf(failure));
    for (const warning of estimate.warnings) warnings.add(warning);
    return leads;
  };
  const measure = async (cuts: Part[][]): Promise<Outcome<Lead[]>> => {
    session.notice(`Measuring the cut of ${plural(cuts[0]?.length ?? 0, "part")} on fresh runs.`);
    const leads = await run(freshExperiment(design, cuts));
    return leads.find((lead) => !lead.ok) ?? succeed(leads.flatMap((lead) => (lead.ok ? [lead.value] : [])));
  };

  const leads = await run(removalsExperiment(design));
  const sections = sectionRows(design, leads);
  const called = (verdict: string): Group[] => design.groups.filter((_, at) => sections[at]?.verdict === verdict);
  const trim =
    leads.find((lead) => !lead.ok) ??
    (await findTrim({ ...design, harmful: called("harmful"), spare: called("spare"), measure }));
  const { held = null, attempts = [], kept = [] } = trim.ok ? trim.value : {};
  const inOrder = (cut: Part[]): Part[] => design.groups.flat().filter((part) => cut.includes(part));
  const reason = trim.ok ? (kept.length > 0 ? NONE_HELD : NO_CANDIDATE) : reasonOf(trim.failure);
  return {
    sections,
    trimmed: held && trimmedOf({ ...held, cut: inOrder(held.cut) }, design, skill),
    attempts: attempts.map(({ cut, verdict, lost }) => ({ removed: namesOf(inOrder(cut)), verdict, lost })),
    kept,
    caveats: design.caveatsOf(
      leads.flatMap((lead, at) => (lead.ok ? { ...lead.value, lacks: sections[at]?.heading ?? "" } : [])),
    ),
    unmeasured: held ? {} : { trimmed: reason },
    errors: [...errors.values()],
    warnings: [...warnings, ...orphanWarnings(design, held?.cut ?? [])],
  };
}

/** For a run that measured nothing. */
export function unmeasuredFindings(design: Design, failure: Failure): Findings {
  const sections = sectionRows(design, Array(design.groups.length).fill({ ok: false, failure }));
  const unmeasured = { trimmed: reasonOf(failure) };
  return { sections, trimmed: null, attempts: [], kept: [], caveats: [], unmeasured, errors: [], warnings: [] };
}

/** The built-in runner lists a skill's files, so a trial cannot show the loss of the only pointer to one. */
function orphanWarnings({ full, groups }: Design, cut: Part[]): string[] {
  const rest = without(full, cut);
  return namesOf(groups.flat().filter((part) => part.kind === "file" && !cut.includes(part)))
    .filter((path) => fileNaming(full, path) && !fileNaming(rest, path))
    .map(
      (path) => `The cut removes the last mention of ${path}, which stays. Name it elsewhere, so that agents find it.`,
    );
}

function reasonOf({ code, message }: Failure): Reason {
  return { code, message };
}

function sectionRows({ groups, runs, decider, margin }: Design, outcomes: Outcome<Lead>[]): SectionRow[] {
  const leads = outcomes.map((outcome) => (outcome.ok ? outcome.value : null));
  const verdicts = sectionVerdicts(leads, margin);
  const [cause] = failuresIn(outcomes).map(reasonOf);
  const published = (p: number | null): number | null => (p === null ? null : Number(p.toPrecision(3)));
  return groups.map((group, at) => {
    const [{ kind, lines }] = group;
    const lead = leads[at] ?? null;
    const { verdict = null, adjusted = null } = verdicts[at] ?? {};
    const figures = lead && suiteFigures({ tasks: lead.tasks, runs, decided_by: decider }, margin);
    return {
      heading: namesOf(group).join(" + "),
      kind,
      members: namesOf(group),
      line: lines && lines[0] + 1,
      tokens: tokensOf(group),
      points: lead && round1(lead.points),
      interval: lead?.interval ? roundBounds(lead.interval) : null,
      p_value: published(lead?.p ?? null),
      adjusted_p_value: published(adjusted),
      verdict,
      runs_needed: figures?.on_suite?.runs_needed ?? null,
      criteria: figures?.criteria?.filter(({ effect }) => effect === "gained" || effect === "lost") ?? null,
      unmeasured: {
        ...(!lead && { points: cause }),
        ...(!lead?.interval && { interval: lead ? ONE_RUN : cause }),
        ...(adjusted === null && { adjusted_p_value: cause }),
        ...(verdict === null && { verdict: cause }),
      },
    };
  });
}

function trimmedOf({ cut, lead, verdict }: Attempt, { full }: Design, skill: AgentSkill): Trimmed {
  return {
    removed: namesOf(cut),
    tokens_saved: tokensOf(cut),
    verdict,
    points: round1(lead.points),
    interval: lead.interval && roundBounds(lead.interval),
    context_tokens: Math.max(1, estimateTokens(without(full, cut).body)),
    diff: diffOf(skill, full, cut),
  };
}
