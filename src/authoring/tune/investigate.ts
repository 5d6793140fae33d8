import type { Profile } from "../../core/measurement.ts";
import { fail, type Outcome, succeed } from "../../core/outcome.ts";
import { plural } from "../../core/text.ts";
import { MODEL } from "../../engine/experiment.ts";
import type { Session } from "../../engine/session.ts";
import { triggerControl } from "../../experiments/trigger.ts";
import { rivalsOf } from "../../library/listing.ts";
import { draftPrompts } from "../draft/draft.ts";
import { neighboursOf } from "./guards.ts";
import { fewestOnASide, type Practice, splitPractice, withholder } from "./practice.ts";
import type { Findings } from "./report.ts";
import { compare, type Score, score, type Tester, type Version } from "./scoring.ts";
import { type Search, search } from "./search.ts";

/** With fewer on a side, one prompt decides between the candidates. */
const ADVISED_VALIDATION = 5;

export const WRITER = "writer";

/** Its executor has the model, and the `WRITER` of the candidates. */
export interface Run extends Omit<Search, "practice" | "writer" | "emit"> {
  prompts: number;
  session: Session;
  profile: Profile;
  supplied: Practice | null;
}

export function sizesOf(practice: Practice | null): Omit<Findings["prompts"], "file" | "test"> {
  const { training, validation, dropped = [] } = practice ?? {};
  return { training: training?.length ?? null, validation: validation?.length ?? null, dropped };
}

/** The control, the practice prompts, the search and the test. It stops at the first result that an error leaves open. */
export async function investigate(run: Run, findings: Findings): Promise<Outcome<null>> {
  const { original, session, executor, runs } = run;
  const model = executor.context.model(WRITER);
  const control = await executor.run(triggerControl(run.profile.model));
  if (!control.ok) return control;
  const drafted = run.supplied ? succeed(run.supplied) : await draftPractice(run);
  if (!drafted.ok) return drafted;
  const practice = drafted.value;
  Object.assign(findings.prompts, sizesOf(practice));
  if (fewestOnASide(practice.validation) < ADVISED_VALIDATION) {
    const message = `With under ${ADVISED_VALIDATION} validation prompts on a side, chance may pick the winner.`;
    session.emit({ type: "warning", message });
  }
  const withhold = withholder(original, practice);
  const writer = { model, skill: original.skill, neighbours: neighboursOf(original), withhold, runs };
  const found = await search({ ...run, practice, writer, emit: session.emit }, findings);
  if (!found.ok) return found;
  if ("code" in found.value) {
    const test = { code: "not-run", message: "There is no winner to test." };
    findings.unmeasured = { winner: found.value, test };
    return succeed(null);
  }
  findings.winner = found.value.skill.description;
  session.notice("Testing the original and the winner on the suite.");
  const before = await scoreOnSuite(run, original);
  if (!before.ok) return before;
  const after = await scoreOnSuite(run, found.value);
  if (!after.ok) return after;
  findings.test = compare(before.value, after.value, runs);
  return succeed(null);
}

async function draftPractice({ original, session, executor, prompts }: Run): Promise<Outcome<Practice>> {
  // The model and not the writer drafts, since a drafter is shown the prompts that it has written so far.
  const drafter = executor.context.model(MODEL);
  session.notice(`Drafting ${plural(2 * prompts, "practice prompt")}.`);
  const drafted = await draftPrompts(original.skill, original.library, drafter, prompts);
  if (!drafted.ok) return drafted;
  const practice = splitPractice(drafted.value, original);
  return fewestOnASide(practice.training) > 0
    ? succeed(practice)
    : fail("too-few-prompts", `${drafter.id} drafted too few usable prompts. Give your own with --train FILE.`);
}

/** The very trials that `bench` runs for this version, so that it gives the same F1 from the stored replies. */
function scoreOnSuite(tester: Tester, { library, skill }: Version): Promise<Outcome<Score>> {
  return score(tester, skill.suite?.prompts ?? [], skill, rivalsOf(library, skill));
}
