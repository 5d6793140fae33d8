import type { Emit } from "../../core/events.ts";
import type { Reason, TriggerFigures } from "../../core/measurement.ts";
import { type Outcome, succeed } from "../../core/outcome.ts";
import { rivalsOf } from "../../library/listing.ts";
import { exactF1 } from "../../score/figures.ts";
import { findLoss, flawIn } from "./guards.ts";
import type { Practice } from "./practice.ts";
import { type Score, score, type Tester, type Version, withDescription } from "./scoring.ts";
import { type Lesson, type Writer, writeCandidate } from "./writer.ts";

export interface Entry {
  description: string;
  training: TriggerFigures | null;
  validation: TriggerFigures | null;
}

export interface Candidate extends Entry {
  round: number;
  /** `open` when an error ended the run before it was decided. */
  status: "chosen" | "outscored" | "rejected" | "open";
  /** Why it was not chosen, and so why a figure of it is `null`. */
  reason: Reason | null;
}

/** Filled in as the search goes, so that what was measured outlasts an error. */
export interface Results {
  original: Entry;
  candidates: Candidate[];
}

export interface Search extends Tester {
  original: Version;
  practice: Practice;
  writer: Writer;
  rounds: number;
  /** In each round. */
  candidates: number;
  emit: Emit;
}

const OPEN: Reason = { code: "open", message: "The run ended before it was decided." };

function f1(figures: TriggerFigures | null): number {
  return figures ? exactF1(figures) : 0;
}

/** The best candidate that beats the original and costs no neighbour a prompt, or the reason why there is none. */
export async function search(setup: Search, results: Results): Promise<Outcome<Version | Reason>> {
  const { original, practice, emit } = setup;
  // Every candidate meets the original's rivals, so none can gain by wording that swaps them for easier ones.
  const rivals = rivalsOf(original.library, original.skill);
  const steps = { done: 0, total: 2 * (1 + setup.rounds * setup.candidates) };
  const measure: Measure = async (entry, set) => {
    const outcome = await score(setup, practice[set], withDescription(original, entry.description).skill, rivals);
    if (outcome.ok) entry[set] = outcome.value.figures;
    emit({ type: "progress", done: ++steps.done, total: steps.total });
    return outcome;
  };

  const bar = await measure(results.original, "validation");
  if (!bar.ok) return bar;
  if (f1(bar.value.figures) === 100) {
    const message =
      "It already gets every validation prompt right. To go further, draft more with --prompts or give harder ones with --train.";
    return succeed({ code: "nothing-to-gain", message });
  }
  const written = await writeRounds(setup, results, measure);
  if (!written.ok) return written;
  for (const candidate of undecided(results)) {
    const outcome = await measure(candidate, "validation");
    if (!outcome.ok) return outcome;
    if (f1(candidate.validation) <= f1(bar.value.figures))
      dismiss(candidate, "outscored", { code: "no-better", message: "It is no better on the validation prompts." });
  }
  return choose(setup, undecided(results));
}

type Measure = (entry: Entry, set: "training" | "validation") => Promise<Outcome<Score>>;

function undecided({ candidates }: Results): Candidate[] {
  return candidates.filter(({ status }) => status === "open");
}

function dismiss(candidate: Candidate, status: "outscored" | "rejected", reason: Reason): void {
  Object.assign(candidate, { status, reason });
}

/** Each round builds on the best so far by training F1 alone: nothing of the validation prompts steers the writer. */
async function writeRounds(setup: Search, results: Results, measure: Measure): Promise<Outcome<null>> {
  const { original, writer, rounds, candidates, emit } = setup;
  const start = await measure(results.original, "training");
  if (!start.ok) return start;
  let best: Lesson & Score = { description: original.skill.description, ...start.value };
  const seen = new Set([best.description.replace(/\s+/g, " ")]);
  for (let round = 1; round <= rounds && (round === 1 || f1(best.figures) < 100); round++) {
    emit({ type: "notice", message: `Round ${round} of ${rounds}: the best training F1 is ${best.figures.f1}.` });
    const lesson = best;
    const replies = await Promise.all(
      Array.from({ length: candidates }, (_, index) =>
        writeCandidate(writer, lesson, (round - 1) * candidates + index),
      ),
    );
    for (const reply of replies) {
      if (!reply.ok) return reply;
      const description = reply.value;
      const candidate: Candidate = {
        round,
        description,
        training: null,
        validation: null,
        status: "open",
        reason: OPEN,
      };
      results.candidates.push(candidate);
      const flaw = seen.has(description)
        ? { code: "repeat", message: "It repeats an earlier description." }
        : flawIn(withDescription(original, description), original);
      seen.add(description);
      if (flaw) {
        dismiss(candidate, "rejected", flaw);
        continue;
      }
      const trained = await measure(candidate, "training");
      if (!trained.ok) return trained;
      if (f1(candidate.training) > f1(best.figures)) best = { description, ...trained.value };
      if (f1(candidate.training) < f1(start.value.figures))
        dismiss(candidate, "outscored", { code: "worse-in-training", message: "It is worse on the training prompts." });
    }
  }
  return succeed(null);
}

async function choose(setup: Search, finalists: Candidate[]): Promise<Outcome<Version | Reason>> {
  const { original, emit } = setup;
  const ranked = finalists.toSorted(
    (a, b) =>
      f1(b.validation) - f1(a.validation) ||
      f1(b.training) - f1(a.training) ||
      a.description.length - b.description.length,
  );
  if (ranked.length > 0) emit({ type: "notice", message: "Checking that no neighbour loses prompts." });
  for (const [place, candidate] of ranked.entries()) {
    const version = withDescription(original, candidate.description);
    const loss = await findLoss(setup, original, version);
    if (!loss.ok) return loss;
    if (loss.value) {
      dismiss(candidate, "rejected", loss.value);
      continue;
    }
    Object.assign(candidate, { status: "chosen", reason: null });
    for (const other of ranked.slice(place + 1))
      dismiss(other, "outscored", { code: "runner-up", message: "Another candidate ranks higher." });
    return succeed(version);
  }
  const message =
    ranked.length > 0
      ? "Each candidate that beat it on the validation prompts cost a neighbour some of its own."
      : "No candidate beat it on the validation prompts.";
  return succeed({ code: "no-winner", message });
}
