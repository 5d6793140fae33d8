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

export interface DraftedSkill extends Omit<Draft, "path" | "skill"> {
  skill: string;
  file: string;
  drafted_by: string;
  /** The measurement with knowledge of which some of the suite's tasks were written. */
  informed_by: string | null;
}

export type DraftRun = { schema_version: 1 } & DraftedSkill & Pick<Spending, "calls">;

/** `sole` is the target, if there is one and it means one skill. A skill's own folder does, whatever is nested in it. */
export async function openTargets(
  targets: string[],
  { out }: { out?: string },
): Promise<{ library: Library; sole?: string }> {
  const library = await loadLibrary(targets, { out });
  const ids = [...library.selected];
  if (ids.length === 0)
    throw new SkillgaugeError(
      "no-skills",
      `${targets.join(", ") || "This folder"} holds no SKILL.md.`,
      "Name a skill's folder, or one above it.",
    );
  const [target = ".", ...others] = targets;
  const isOne =
    others.length === 0 && (ids.length === 1 || ids.some((id) => resolve(library.root, id) === resolve(target)));
  return { library, sole: isOne ? target : undefined };
}

export function draftedSkill({ path: file, skill, ...result }: Draft, model: string): DraftedSkill {
  return { skill: skill.id, file, drafted_by: model, informed_by: skill.suite?.informedBy ?? null, ...result };
}

/** `skillgauge draft` on one skill. */
export async function runDraft(loaded: Library, target: string, options: DraftRunOptions): Promise<DraftRun> {
  const library = await libraryFor(loaded, target, options);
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
    return { schema_version: 1, ...draftedSkill(draft, source.id), calls: session.spending.calls };
  });
}

/** A draft under `--out` is added to. Where it lacks nothing, the command is a repeat, which starts from the library. */
async function libraryFor(library: Library, target: string, options: DraftRunOptions): Promise<Library> {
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
