// What a skill's report says after its verdicts, in the order in which an author needs it. The terminal, Markdown and
// the page all use it, so it needs nothing of Node's.

import { groupBy } from "../../core/lists.ts";
import type { CriterionRow } from "../../core/on-suite.ts";
import { DASH, excerpt, figure, plural } from "../../core/text.ts";
import { madeWorse, passesIn, stillFailing, taskIdOf } from "../../score/criteria-words.ts";
import { SIDES } from "../../score/scores.ts";
import type { TriggerMiss } from "../../score/votes.ts";
import { armNames, dollars, isVersion } from "../../score/words.ts";
import type { SkillReport } from "./report.ts";

/** The part of a report that a stored measurement can supply too. */
export type Findable = Pick<
  SkillReport,
  "id" | "uplift" | "trigger" | "criteria" | "on_suite" | "effort" | "edit" | "trigger_changes"
>;

export interface Finding {
  text: string;
  /** The judge's reason. */
  reason?: string;
  /** What it is about: one criterion in each task that has it, or a whole task. */
  rows?: CriterionRow[];
  task_id?: string;
}

export interface FindingGroup {
  title: string;
  findings: Finding[];
  /** How many a short report shows. */
  most: number;
}

const MOST = { faults: 5, gains: 3 };
const TASKS_TO_ADD = 5;

function rowsOf({ criteria, uplift }: Findable): CriterionRow[] {
  return criteria ?? uplift?.checks ?? [];
}

function withEffect(skill: Findable, effect: CriterionRow["effect"]): CriterionRow[] {
  return rowsOf(skill).filter((row) => row.effect === effect);
}

function quote(prompt: string): string {
  return `"${excerpt(prompt, 100)}"`;
}

function group(title: string, findings: Finding[], most = MOST.faults): FindingGroup[] {
  return findings.length === 0 ? [] : [{ title, findings, most }];
}

/** A text that tasks share is one finding. */
function ofRows(rows: CriterionRow[], withReason = true): Finding[] {
  return [...groupBy(rows, ({ text }) => text)].map(([text, own]) => ({
    text: `${excerpt(text, 100)} (${passesIn(own)})`,
    reason: withReason ? own.find(({ reason }) => reason)?.reason : undefined,
    rows: own,
  }));
}

function ofMiss({ prompt, should_trigger: wanted, rivals }: TriggerMiss): Finding {
  const taken = rivals.length > 0 ? `; ${rivals.join(", ")} did` : "";
  return { text: wanted ? `Did not fire on ${quote(prompt)}${taken}` : `Fired wrongly on ${quote(prompt)}` };
}

/** What got worse, what still fails, and what was gained. */
export function allFindings(skill: Findable, against: string): FindingGroup[] {
  const { uplift, trigger, trigger_changes: changes } = skill;
  // Two draws of one skill differ by noise alone.
  if (against === "self") return [];
  const { broken = [], fixed = [] } = changes ?? {};
  const [subject, arm] = [isVersion(against) ? "The edit" : "The skill", armNames(against).with_skill];
  const lost = (uplift?.decided_by === "judge" ? uplift.lost : []).map(({ task_id: id, prompt, reason }) => ({
    text: `Task ${id}: ${quote(prompt)}`,
    reason: excerpt(reason, 400),
    task_id: id,
  }));
  const misses = (trigger?.misses ?? []).filter((miss) => !broken.some(({ prompt }) => prompt === miss.prompt));
  const mended = fixed.map(({ prompt, should_trigger: wanted }) => ({
    text: `${wanted ? "Now fires" : "No longer fires"} on ${quote(prompt)}`,
  }));
  return [
    ...group(`${subject} made these worse:`, ofRows(madeWorse(rowsOf(skill)))),
    ...group(`Lost tasks (to the judge, the answer with ${arm} was A):`, lost),
    ...group("Trigger prompts that the edit broke:", broken.map(ofMiss), Number.POSITIVE_INFINITY),
    ...group(`Still failing with ${arm}:`, ofRows(stillFailing(rowsOf(skill)))),
    ...group(`Trigger prompts that ${changes ? "still go" : "went"} wrong:`, misses.map(ofMiss)),
    ...group("Gained:", ofRows(withEffect(skill, "gained"), false), MOST.gains),
    ...group("Trigger prompts that the edit fixed:", mended, Number.POSITIVE_INFINITY),
  ];
}

/** The first of each group's findings. */
export function findingGroups(skill: Findable, against: string): FindingGroup[] {
  return allFindings(skill, against).map(({ title, findings, most }) => {
    const more = { text: `${findings.length - most} more, which --json lists` };
    return { title, most, findings: findings.length > most + 1 ? [...findings.slice(0, most), more] : findings };
  });
}

/** What in the suite and the skill is idle, and what an answer takes in each arm. */
export function closingLines(skill: Findable, against: string): string[] {
  const { uplift, effort } = skill;
  if (!uplift) return [];
  const [names, rows, idle] = [armNames(against), rowsOf(skill).length, withEffect(skill, "both-pass").length];
  const { decided_by: decider, undiscriminating: tied, unopened_files: unopened } = uplift;
  const whole = (value: number | null): string => (value === null ? DASH : String(Math.round(value)));
  const arms = SIDES.map((side) => {
    const { input_tokens: input, output_tokens: output, checks_passed: checks, cost_usd: cost } = uplift[side];
    const passed = decider === "criteria" ? skill.on_suite?.[side] : checks;
    const { turns = null, seconds = null } = effort?.[side] ?? {};
    const unknown = Object.entries({ tokens: input ?? output, turns, time: seconds }).flatMap(([name, value]) =>
      value === null ? name : [],
    );
    const parts = [
      typeof passed === "number" && `${figure(passed)}% of ${decider === "criteria" ? "criteria" : "checks"} passed`,
      (input ?? output) !== null && `${whole(input)} tokens in, ${whole(output)} out`,
      turns !== null && `${figure(turns)} turns`,
      seconds !== null && `${figure(seconds)} s`,
      cost && dollars(cost),
      unknown.length > 0 && `${new Intl.ListFormat("en-GB").format(unknown)} not recorded`,
    ];
    return `Mean answer with ${names[side]}: ${parts.filter(Boolean).join(", ")}`;
  });
  const kind = decider === "criteria" ? "criteria" : "checks";
  return [
    idle > 0 &&
      `${idle} of ${rows} ${kind} pass with ${names.baseline} too${against === "none" ? ", so they test nothing" : ""}.`,
    decider === "judge" && tied.length > 0 && `${plural(tied.length, "task")} told the arms apart in no run.`,
    unopened?.length && `No trial opened ${excerpt(unopened.join(", "), 300)}.`,
    ...arms,
    decider === "judge" &&
      `The judge's two orders disagreed in ${uplift.splits} of ${plural(uplift.compared_runs, "run")}.`,
  ].filter((line) => typeof line === "string");
}

/** Which versions a comparison was of. */
export function editLines({ edit }: Findable, against: string): string[] {
  if (!edit) return [];
  const old = edit.commit ? `commit ${edit.commit.slice(0, 10)} (${against})` : against;
  const same =
    edit.diff === ""
      ? "The skill is unchanged, so both arms gave the same answers."
      : "The body and the files are unchanged, so both arms were given the same instructions.";
  return [`New is the working copy, and old is ${old}.`, ...(edit.body_unchanged ? [same] : [])];
}

export const AFTER_IMPORT = "Next: edit the skill for whatever still fails, and measure it with `skillgauge bench`.";

/** The one thing most worth doing next, if the run shows any. `file` is the suite that `--suite` named. */
export function nextStep(skill: Findable, against: string, file?: string): string | undefined {
  const { id, uplift, trigger, on_suite: suite, trigger_changes: changes } = skill;
  if (against === "self" || !(uplift || trigger)) return undefined;
  const [worst] = [...madeWorse(rowsOf(skill)), ...stillFailing(rowsOf(skill))];
  const task = (uplift?.decided_by === "judge" && uplift.lost[0]?.task_id) || (worst && taskIdOf(worst));
  if (file !== undefined && !task)
    return `Next: move ${file} into the skill's evals/ folder, to keep its measurements.`;
  if (changes?.broken.length) return `Next: mend the description, by hand or with \`skillgauge tune ${id}\`.`;
  if (task)
    return `Next: edit the skill for task ${task}, try it with --task ${task}, then compare with --against git:HEAD.`;
  if (trigger?.misses.length) return `Next: \`skillgauge tune ${id}\` looks for a description that fires rightly.`;
  if (!uplift || skill.edit?.body_unchanged) return undefined;
  if (uplift.decided_by === "judge")
    return "Next: --grader criteria says which criteria still fail, from the same answers.";
  if (uplift.partial && against === "none") return "Next: run the whole suite, with three runs or more.";
  const tasks = uplift.wins + uplift.ties + uplift.losses;
  if (suite?.verdict === "better") return `Next: \`skillgauge ablate ${id}\` finds which sections do the work.`;
  return suite?.verdict === "same" && isVersion(against)
    ? "Next: keep the edit if you prefer it, and measure it without --against."
    : `Next: add tasks that the model fails without the skill, by hand or with \`skillgauge draft ${id} --top-up --tasks ${tasks + TASKS_TO_ADD}\`.`;
}
