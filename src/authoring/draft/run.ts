import { resolve } from "node:path";
import { SkillgaugeError } from "../../core/errors.ts";
import type { Spending } from "../../core/model.ts";
import type { AgentSkill } from "../../core/skill.ts";
import { plural } from "../../core/text.ts";
import { openModel } from "../../engine/executor.ts";
import { type SessionOptions, withSession } from "../../engine/session.ts";
import { chooseModel, type ModelFlags } from "../../engine/sources.ts";
import { loadLibrary, onlySkill } from "../../library/library.ts";
import { type Draft, type DraftOptions, draftSuite, planDraft } from "./draft.ts";
import { callsFor, totalOf } from "./rounds.ts";

export type DraftRunOptions = DraftOptions & SessionOptions & ModelFlags;

export interface DraftRun extends Pick<Draft, "wanted" | "added" | "diagnostics">, Pick<Spending, "calls"> {
  schema_version: 1;
  skill: string;
  file: string;
  drafted_by: string;
}

/** `skillgauge draft`: from a path, an id or a name to a written suite. */
export async function runDraft(target: string, options: DraftRunOptions): Promise<DraftRun> {
  const library = await loadLibrary(target);
  const skill = onlySkill(library, target);
  const wanted = planDraft(skill, options);
  if (totalOf(wanted) === 0) throw nothingToDraft(skill);
  const out = resolve(options.out ?? library.root);
  const job = { command: "draft", skill: skill.id, wanted, model: options.model };
  return withSession({ out, job, isFinished: () => true }, options, async (session): Promise<DraftRun> => {
    const source = await session.resolve(chooseModel(options, library.config.profile));
    const { least, most } = callsFor(wanted, source);
    session.notice(`Drafting for ${skill.name} with ${source.id}: about ${plural(least, "call")}, ${most} at most.`);
    const draft = await draftSuite(skill, library, await openModel(session, source, most), options);
    if (!draft) throw nothingToDraft(skill);
    const { path: file, added, diagnostics } = draft;
    const { calls } = session.spending;
    return { schema_version: 1, skill: skill.id, file, drafted_by: source.id, wanted, added, diagnostics, calls };
  });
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
