import { existsSync, realpathSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import { digestOf } from "../../core/digest.ts";
import { isInside } from "../../core/files.ts";
import type { AgentSkill } from "../../core/skill.ts";
import type { Tree } from "../discover/tree.ts";
import { reporter } from "../lint/rules.ts";
import { readDocument } from "../parse/document.ts";
import { quietField } from "../parse/field.ts";
import type { Parsed } from "../parse/parsed.ts";

/** A suite that `draft --out` wrote outside the skill's folder. */
export interface SuiteCopy {
  /** From the library root. */
  path: string;
  parsed: Parsed;
}

/** The skill's own suite file, from the library root. */
export function suiteFileOf({ id }: Pick<AgentSkill, "id">): string {
  return posix.join(id, "benchmarks/prompts.json");
}

/** What a copy records, as `based_on`, of the skill's own suite file. `undefined` when there is none. */
export function ownSuiteDigest(tree: Tree, skill: AgentSkill): string | undefined {
  const path = tree.realFile(suiteFileOf(skill));
  return path === null ? undefined : contentDigest(readDocument(path));
}

function contentDigest(parsed: Parsed): string {
  return digestOf(parsed.ok ? parsed.value : parsed.message);
}

/** The copy of a skill's suite under the output folder, if that is not the library's root. */
export function findCopy(tree: Tree, skill: AgentSkill, out: string): SuiteCopy | undefined {
  const path = join(out, suiteFileOf(skill));
  if (!existsSync(path)) return undefined;
  const [folder, real] = [realpathSync.native(out), realpathSync.native(path)];
  if (folder === tree.root || !isInside(folder, real) || !statSync(real).isFile()) return undefined;
  return { path: tree.relative(real), parsed: readDocument(real) };
}

/** A copy replaces the skill's own file only while that is unchanged, so that it never hides an author's edit. */
export function replacesOwn(tree: Tree, skill: AgentSkill, { path, parsed }: SuiteCopy): boolean {
  const own = ownSuiteDigest(tree, skill);
  if (!parsed.ok || own === undefined || quietField(parsed.value).get("based_on").value === own) return true;
  if (contentDigest(parsed) !== own) {
    const message = `This draft is not used, because it was not made from ${suiteFileOf(skill)} as that is now.`;
    const fix = "Move what you want to keep into that file, and delete this one.";
    reporter(skill.diagnostics, skill.id, path)("suite-ignored", 1, message, fix);
  }
  return false;
}
