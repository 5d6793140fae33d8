import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { selectedSkills } from "../../catalog/listed.ts";
import { describeDiagnostic } from "../../core/diagnostic.ts";
import { decodeForEditing, encodeLike } from "../../core/encoding.ts";
import { SkillgaugeError } from "../../core/errors.ts";
import { rewriteFile } from "../../core/files.ts";
import type { AgentSkill } from "../../core/skill.ts";
import { type Library, layoutOf, onlySkill } from "../../library/library.ts";
import { reviewSuite } from "../../library/lint/review/review.ts";
import { applySeverities } from "../../library/lint/rules.ts";
import { readDocument } from "../../library/parse/document.ts";
import { quietField } from "../../library/parse/field.ts";
import { nearestSkills } from "../../library/rivals.ts";
import { attempt, type Skipped, unloadable } from "./batch.ts";
import { removeKey } from "./json-edit.ts";
import { openTargets } from "./run.ts";

export interface Approval {
  schema_version: 1;
  /** `warnings` counts the review's findings, which approval does not hide. */
  approved: { skill: string; drafted_by: string; warnings: number }[];
  /** The ids of those that have no draft. */
  unchanged: string[];
  skipped: Skipped[];
}

/** `draft --approve`: records that a maintainer has read these drafts, by removing `drafted_by`. No measurement goes stale. */
export async function approveDrafts(targets: string[], { out }: { out?: string }): Promise<Approval> {
  const { library, sole } = await openTargets(targets, { out });
  const skills = sole === undefined ? selectedSkills(library) : [onlySkill(library, sole)];
  const approval: Approval = {
    schema_version: 1,
    approved: [],
    unchanged: [],
    skipped: sole === undefined ? unloadable(library) : [],
  };
  for (const skill of skills) {
    const unreadable = skill.diagnostics.find(({ code }) => code === "suite-unreadable");
    const draftedBy = skill.suite?.draftedBy;
    if (unreadable)
      approval.skipped.push({ skill: skill.id, code: unreadable.code, message: describeDiagnostic(unreadable) });
    else if (!draftedBy) approval.unchanged.push(skill.id);
    else {
      const outcome = await attempt(async () => approve(skill, library));
      if (outcome.ok) approval.approved.push({ skill: skill.id, drafted_by: draftedBy, warnings: outcome.value });
      else approval.skipped.push({ skill: skill.id, ...outcome.failure });
    }
  }
  return approval;
}

/** Gives the number of warnings that the suite has in review. */
function approve(skill: AgentSkill, library: Library): number {
  const { tree } = layoutOf(library, skill);
  const edits = (skill.suite?.files ?? []).flatMap((file) => {
    const path = file === skill.suiteCopy ? resolve(library.root, file) : tree.realFile(file);
    const parsed = path === null ? undefined : readDocument(path);
    const mark = parsed?.ok ? quietField(parsed.value).get("drafted_by") : undefined;
    if (path === null || !mark?.present) return [];
    const bytes = readFileSync(path);
    const text = decodeForEditing(bytes, file);
    const edited = removeKey(text, String(mark.key));
    if (edited === text) throw notJson(file);
    return [{ path, data: encodeLike(bytes, edited) }];
  });
  if (edits.length === 0) throw notJson("Its suite");
  for (const { path, data } of edits) rewriteFile(path, data);
  const faults = reviewSuite(skill, () => nearestSkills(library, skill));
  return applySeverities(faults, library.config.severities).filter(({ severity }) => severity !== "note").length;
}

function notJson(what: string): SkillgaugeError {
  return new SkillgaugeError("cannot-edit", `${what} is not one JSON object.`, 'Remove "drafted_by" from it yourself.');
}
