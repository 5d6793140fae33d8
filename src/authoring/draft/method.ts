import { resolve } from "node:path";
import type { Emit } from "../../core/events.ts";
import type { AgentSkill } from "../../core/skill.ts";
import { plural } from "../../core/text.ts";
import { MODEL, singleRun } from "../../engine/experiment.ts";
import { planExperiments } from "../../engine/plan.ts";
import type { Session } from "../../engine/session.ts";
import type { ModelSource } from "../../engine/sources.ts";
import type { Library } from "../../library/library.ts";
import { type DraftOptions, drafterFor, keptItems, planDraft } from "./draft.ts";
import { type Examples, findExamples } from "./examples.ts";
import { draftParts, isSmall } from "./rounds.ts";

/** A draft with review has run numbers of its own, so that an interrupted one never passes for one finished without. */
const REVIEWED_RUNS = 50_000;

/** Settles whether a draft is reviewed, and on which examples. One that the store holds whole is not bought again. */
export async function withMethod(
  options: DraftOptions,
  skill: AgentSkill,
  library: Library,
  { session, source, emit = session.emit }: { session: Session; source: ModelSource; emit?: Emit },
): Promise<DraftOptions> {
  const notice = (message: string): void => emit({ type: "notice", message });
  const wanted = planDraft(skill, options);
  if (isSmall(source)) {
    const skipped = options.topUp ? "review its draft or follow a measurement" : "review its draft";
    notice(`The embedded model is too small to ${skipped}, and writes no checks.`);
    return { ...options, review: false };
  }
  const examples = options.topUp && wanted.tasks > 0 ? await examplesFor(skill, library, options, emit) : undefined;
  if (options.review === false) return { ...options, examples };
  const isStored = async (method: DraftOptions): Promise<boolean> => {
    const draft = singleRun(({ model }) => draftParts(drafterFor(skill, library, model(MODEL), method), wanted));
    return (await planExperiments(session, { models: { [MODEL]: source } }, [draft])).length === 0;
  };
  const reviewed = { ...options, examples, review: true, runOffset: REVIEWED_RUNS };
  const plain = { ...options, examples, review: false };
  if ((await isStored(reviewed)) || !(await isStored(plain))) return reviewed;
  const reviewedLater = { ...plain, review: true };
  if (options.review || (await isStored(reviewedLater))) return reviewedLater;
  notice(`A draft for ${skill.name} is stored, without review. \`draft --force --review\` has it reviewed.`);
  return plain;
}

async function examplesFor(
  skill: AgentSkill,
  library: Library,
  options: DraftOptions,
  emit: Emit,
): Promise<Examples | undefined> {
  const { tasks } = keptItems(skill, options);
  if (tasks.length === 0) return undefined;
  const notice = (message: string): void => emit({ type: "notice", message });
  const warn = (message: string): void => emit({ type: "warning", message });
  const found = await findExamples(skill, tasks, resolve(options.out ?? library.root), warn);
  if (found && found.tasks.length > 0) {
    notice(
      `The arms differed on ${plural(found.tasks.length, "task")} in ${found.measurement}: writing more like those.`,
    );
    return found;
  }
  notice(
    found
      ? `The arms differed on none of these tasks in ${found.measurement}, so the new ones follow no example.`
      : "The uplift is not measured, so the new tasks follow no example. After `skillgauge bench`, they would.",
  );
  return undefined;
}
