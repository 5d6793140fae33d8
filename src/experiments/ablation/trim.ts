import type { Reason } from "../../core/measurement.ts";
import type { CriterionRow } from "../../core/on-suite.ts";
import { type Outcome, succeed } from "../../core/outcome.ts";
import { excerpt } from "../../core/text.ts";
import type { ArmSkill } from "../../core/trial.ts";
import { criterionRows } from "../../score/criteria.ts";
import { taskIdOf } from "../../score/criteria-words.ts";
import { type Difference, suiteVerdict } from "../../stats/on-suite.ts";
import type { Lead } from "./arms.ts";
import { fileNaming, removable, without } from "./cut.ts";
import { type Group, namesOf, tokensOf } from "./groups.ts";
import type { Part } from "./parts.ts";

/** A joint removal that was measured. */
export interface Attempt {
  cut: Part[];
  /** The cut skill's lead over the full one. */
  lead: Difference;
  /** `same` or `better` if it held; otherwise the result that rules it out. */
  verdict: ReturnType<typeof suiteVerdict>;
  /** The criteria that passed in every run without the cut, and in none with it. Any one rules it out too. */
  lost: CriterionRow[];
}

export interface Trim {
  held: Attempt | null;
  attempts: Attempt[];
  /** The spare and harmful parts that are not in the cut, and why. */
  kept: { heading: string; code: string; message: string }[];
}

interface TrimDesign {
  full: ArmSkill;
  harmful: Group[];
  spare: Group[];
  margin: number;
  /** The first cut's lead over each of the others, on fresh runs. */
  measure(cuts: Part[][]): Promise<Outcome<Lead[]>>;
}

const REFUSALS = {
  worse: { code: "joint-worse", message: "The cut came out worse with it, so it may cover for a part that goes." },
  inconclusive: { code: "joint-inconclusive", message: "The cut was inconclusive with it. More runs may settle that." },
  empty: { code: "whole-body", message: "It is all that would be left of the body." },
};

function refusalOf({ verdict, lost: [row, ...more] }: Attempt): Reason | undefined {
  if (verdict === "worse" || verdict === "inconclusive") return REFUSALS[verdict];
  if (!row) return undefined;
  const others = more.length > 0 ? `, as did ${more.length} more` : "";
  const message = `With it cut, “${excerpt(row.text, 60)}” failed in every run of task ${taskIdOf(row)}${others}.`;
  return { code: "criterion-lost", message };
}

/** Tries removing every candidate. If that does not hold, it adds one at a time: harmful first, then the largest. */
export async function findTrim(design: TrimDesign): Promise<Outcome<Trim>> {
  const { full, harmful, spare } = design;
  // Files come last, because one can go only after the sections that name it.
  const order = (a: Group, b: Group): number =>
    Number(a[0].kind === "file") - Number(b[0].kind === "file") ||
    Number(spare.includes(a)) - Number(spare.includes(b)) ||
    tokensOf(b) - tokensOf(a);
  const candidates = [...harmful, ...spare].sort(order);
  const attempts = new Map<string, Attempt>();
  const refused = new Map<Part, Reason>();
  let held: Attempt | null = null;
  let wanted: Part[] = [];
  for (const added of [candidates.flat(), ...candidates]) {
    const cut = removable(full, [...wanted, ...added]);
    let refusal: Reason | undefined;
    if (cut.length > 0 && full.body !== "" && without(full, cut).body === "") refusal = REFUSALS.empty;
    else if (cut.length > 0) {
      const key = JSON.stringify(namesOf(cut).sort());
      const known = attempts.get(key);
      const outcome = known ? succeed(known) : await attempt(cut, design);
      if (!outcome.ok) return outcome;
      attempts.set(key, outcome.value);
      refusal = refusalOf(outcome.value);
      if (!refusal) held = outcome.value;
    }
    for (const part of added) refusal ? refused.set(part, refusal) : refused.delete(part);
    if (!refusal) wanted = [...wanted, ...added];
    if (wanted.length === candidates.flat().length) break;
  }
  const cut = held?.cut ?? [];
  const rest = without(full, cut);
  const kept = candidates
    .flat()
    .filter((part) => !cut.includes(part))
    .map((part) => {
      const refusal = refused.get(part);
      const named = (): string =>
        `${fileNaming(rest, part.name)} still names it. Remove the file and that mention by hand.`;
      return { heading: part.name, ...(refusal ?? { code: "still-named", message: named() }) };
    });
  return succeed({ held, attempts: [...attempts.values()], kept });
}

/** What removing a harmful part gains could hide what the rest loses, so the cut must also match that removal alone. */
async function attempt(cut: Part[], { harmful, margin, measure }: TrimDesign): Promise<Outcome<Attempt>> {
  const gains = cut.filter((part) => harmful.some((group) => group.includes(part)));
  const outcome = await measure([cut, [], ...(gains.length > 0 && gains.length < cut.length ? [gains] : [])]);
  if (!outcome.ok) return outcome;
  const [lead] = outcome.value as [Lead, ...Lead[]];
  const verdicts = outcome.value.map((each) => suiteVerdict(each, margin));
  const against = (["worse", "inconclusive"] as const).find((verdict) => verdicts.includes(verdict));
  // A mean hides the loss of what one task needs, or of what a harmful neighbour's gain makes up for.
  const lost = criterionRows(lead.tasks).filter(
    ({ with_skill: trimmed, baseline: whole }) => trimmed.passed === 0 && whole.passed === whole.runs,
  );
  return succeed({ cut, lead, lost, verdict: against ?? suiteVerdict(lead, margin) });
}
