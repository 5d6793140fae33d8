import { fail, type Outcome, succeed } from "../../core/outcome.ts";
import { plural } from "../../core/text.ts";
import type { Session } from "../../engine/session.ts";
import type { ModelSource } from "../../engine/sources.ts";
import type { Crew } from "../../experiments/bench/crew.ts";
import { Scheduler } from "../../experiments/bench/scheduler.ts";
import { controlTrigger } from "../../experiments/controls.ts";
import { rivalsOf } from "../../library/listing.ts";
import { draftPrompts } from "../draft/draft.ts";
import { neighboursOf } from "./guards.ts";
import { fewestOnASide, type Practice, splitPractice, withholder } from "./practice.ts";
import type { Findings } from "./report.ts";
import { compare, type Score, score, type Tester, type Version } from "./scoring.ts";
import { search } from "./search.ts";

/** With fewer on a side, one prompt decides between the candidates. */
const ADVISED_VALIDATION = 5;

export interface Run {
  prompts: number;
  rounds: number;
  candidates: number;
  runs: number;
  original: Version;
  session: Session;
  crew: Crew;
  /** The model and not the writer drafts, since a drafter is shown the prompts that it has written so far. */
  drafter: ModelSource;
  writer: ModelSource;
  supplied: Practice | null;
}

export function sizesOf(practice: Practice | null): Omit<Findings["prompts"], "file" | "test"> {
  const { training, validation, dropped = [] } = practice ?? {};
  return { training: training?.length ?? null, validation: validation?.length ?? null, dropped };
}

/** The control, the practice prompts, the search and the test. It stops at the first result that an error leaves open. */
export async function investigate(run: Run, findings: Findings): Promise<Outcome<null>> {
  const { original, session, crew, runs } = run;
  const scheduler = new Scheduler(await crew.connect(["trigger"]), crew, session);
  const model = await session.connect(run.writer);
  const tester = { perform: scheduler.perform, runs };
  try {
    const failure = await controlTrigger(tester.perform, crew.profile.model);
    if (failure) return { ok: false, failure };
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
    const found = await search({ ...run, practice, tester, writer, emit: session.emit }, findings);
    if (!found.ok) return found;
    if ("code" in found.value) {
      const test = { code: "not-run", message: "There is no winner to test." };
      findings.unmeasured = { winner: found.value, test };
      return succeed(null);
    }
    findings.winner = found.value.skill.description;
    session.emit({ type: "notice", message: "Testing the original and the winner on the suite." });
    const before = await scoreOnSuite(tester, original);
    if (!before.ok) return before;
    const after = await scoreOnSuite(tester, found.value);
    if (!after.ok) return after;
    findings.test = compare(before.value, after.value, runs);
    return succeed(null);
  } finally {
    scheduler.rethrow();
  }
}

async function draftPractice({ original, session, drafter, prompts }: Run): Promise<Outcome<Practice>> {
  session.emit({ type: "notice", message: `Drafting ${plural(2 * prompts, "practice prompt")}.` });
  const drafted = await draftPrompts(original.skill, original.library, await session.connect(drafter), prompts);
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
