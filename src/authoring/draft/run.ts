import { resolve } from "node:path";
import { SkillgaugeError } from "../../core/errors.ts";
import type { Spending } from "../../core/model.ts";
import type { AgentSkill } from "../../core/skill.ts";
import { plural } from "../../core/text.ts";
import { openModel } from "../../engine/executor.ts";
import { type SessionOptions, withSession } from "../../engine/session.ts";
import { chooseModel, type ModelFlags } from "../../engine/sources.ts";
import { type Library, loadLibrary, onlySkill } from "../../library/library.ts";
import { type Draft, type DraftOptions, draftSuite, planDraft } from "./draft.ts";
import { withMethod } from "./method.ts";
import { callsFor, totalOf } from "./rounds.ts";

export type DraftRunOptions = DraftOptions & SessionOptions & ModelFlags;

export interface DraftRun
  extends Pick<Draft, "wanted" | "added" | "checks" | "dropped" | "unreviewed" | "diagnostics">,
    Pick<Spending, "calls"> {
  schema_version: 1;
  skill: string;
  file: string;
  drafted_by: string;
  /** The measurement with knowledge of which some of the suite's tasks were written. */
  informed_by: string | null;
}

/** `skillgauge draft`: from a path, an id or a name to a written suite. */
export async function runDraft(target: string, options: DraftRunOptions): Promise<DraftRun> {
  const library = await libraryFor(target, options);
  const skill = onlySkill(library, target);
  const wanted = planDraft(skill, options);
  if (totalOf(wanted) === 0) throw nothingToDraft(skill);
  const out = resolve(options.out ?? library.root);
  const job = { command: "draft", skill: skill.id, wanted, model: options.model };
  return withSession({ out, job, isFinished: () => true }, options, async (session): Promise<DraftRun> => {
    const source = await session.resolve(chooseModel(options, library.config.profile));
    const method = await withMethod(options, skill, library, { session, source });
    const { least, most } = callsFor(wanted, source, method.review);
    session.notice(`Drafting for ${skill.name} with ${source.id}: about ${plural(least, "call")}, ${most} at most.`);
    const draft = await draftSuite(skill, library, await openModel(session, source, most), method);
    if (!draft) throw nothingToDraft(skill);
    const { path: file, skill: updated, ...result } = draft;
    const origin = { drafted_by: source.id, informed_by: updated.suite?.informedBy ?? null };
    return { schema_version: 1, skill: skill.id, file, ...origin, ...result, calls: session.spending.calls };
  });
}

/** A draft under `--out` is added to. Where it lacks nothing, the command is a repeat, which starts from the library. */
async function libraryFor(target: string, options: DraftRunOptions): Promise<Library> {
  const library = await loadLibrary(target, { out: options.out });
  const skill = onlySkill(library, target);
  const isRepeat = skill.suiteCopy !== undefined && !options.topUp && totalOf(planDraft(skill, options)) === 0;
  return isRepeat ? loadLibrary(target) : library;
}

function nothingToDraft({ name, suite }: AgentSkill): SkillgaugeError {
  if (!suite) return new SkillgaugeError("nothing-to-draft", "Nothing was asked for.", "Raise --tasks or --prompts.");
  const size = `${plural(suite.prompts.length, "trigger prompt")} and ${plural(suite.tasks.length, "task")}`;
  return new SkillgaugeError(
    "nothing-to-draft",
    `${name} already has ${size}, in ${suite.files[0]}${suite.files.length > 1 ? " and other files" : ""}.`,
    "Add to them with --top-up and a higher --tasks or --prompts, or replace benchmarks/prompts.json with --force.",
  );
}
