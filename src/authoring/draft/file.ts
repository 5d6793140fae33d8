import { existsSync, lstatSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join, posix, resolve } from "node:path";
import { decodeForEditing } from "../../core/encoding.ts";
import { SkillgaugeError } from "../../core/errors.ts";
import { isInside, writeFileAtomic } from "../../core/files.ts";
import { canonicalJson, isObject, type JsonObject } from "../../core/json.ts";
import type { AgentSkill } from "../../core/skill.ts";
import { jsonc } from "../../library/lazy.ts";
import { layoutOf } from "../../library/library.ts";
import { readDocument } from "../../library/parse/document.ts";
import { type Field, quietField } from "../../library/parse/field.ts";
import { ownSuiteDigest, suiteFileOf } from "../../library/suites/copies.ts";
import { formatOf } from "../../library/suites/formats/index.ts";
import { own as ownFormat } from "../../library/suites/formats/own.ts";
import { appendItems, removeKey, setKey } from "./json-edit.ts";
import type { Drafted } from "./rounds.ts";
import { PARTS, type Proposal } from "./wording.ts";

interface SuiteText {
  text: string;
  value: JsonObject;
}

const BLANK: SuiteText = { text: "{}\n", value: {} };

/** The file that a draft adds to, from the library root. */
export function draftFileOf(skill: AgentSkill): string {
  return skill.suiteCopy ?? suiteFileOf(skill);
}

/** What a draft will add to. It throws if adding would lose something, or write through a link to somewhere else. */
export function readSuiteText(skill: AgentSkill, force: boolean): SuiteText {
  const file = draftFileOf(skill);
  const path = skill.suiteCopy
    ? resolve(layoutOf(null, skill).tree.root, file)
    : join(skill.directory, "benchmarks", "prompts.json");
  for (const place of [dirname(path), path]) {
    if (!lstatSync(place, { throwIfNoEntry: false })?.isSymbolicLink()) continue;
    if (place !== path && existsSync(place) && isInside(skill.directory, realpathSync.native(place))) continue;
    throw new SkillgaugeError(
      "suite-linked",
      `${place === path ? file : posix.dirname(file)} is a link, and a draft is written only inside the skill's folder.`,
      "Replace the link with what it points to.",
    );
  }
  if (!existsSync(path)) return BLANK;
  const value = parsedValue(path);
  if (isObject(value) && (formatOf(quietField(value)) ?? ownFormat) === ownFormat) {
    return { text: decodeForEditing(readFileSync(path), file), value };
  }
  if (force) return BLANK;
  throw new SkillgaugeError(
    "suite-exists",
    `${file} is not in the form {should_trigger, should_not_trigger, tasks}, so nothing can be added to it.`,
    "Move it to evals/evals.json, where it still counts, or replace it with --force.",
  );
}

function parsedValue(path: string): unknown {
  const parsed = readDocument(path);
  return parsed.ok ? parsed.value : null;
}

/** Adds each drafted list, or with `replace` puts it in place of the old one. The rest of the text stays as it is. */
export function withDraft(
  { text, value }: SuiteText,
  drafted: Drafted,
  { draftedBy, informedBy, replace }: { draftedBy: string; informedBy?: string; replace: boolean },
): string {
  const find = (...keys: string[]): Field => quietField(value).get(...keys);
  let edited = setKey(text, String(find("drafted_by").key), draftedBy);
  const informed = find("informed_by");
  if (drafted.tasks.length > 0 && informedBy) edited = setKey(edited, String(informed.key), informedBy);
  else if (drafted.tasks.length > 0 && replace && informed.present) edited = removeKey(edited, String(informed.key));
  for (const part of PARTS) {
    const items = drafted[part].map((item) => (part === "tasks" ? asWritten(item) : item.prompt));
    if (items.length === 0) continue;
    const { key, value: old } = find(part, `${part}_prompts`);
    if (!replace && Array.isArray(old)) edited = appendItems(edited, String(key), items);
    else edited = setKey(edited, String(key), replace || !old ? items : [old, ...items]);
  }
  return edited;
}

function asWritten({ prompt, criteria, checks = [] }: Proposal): object {
  return { prompt, criteria, ...(checks.length > 0 && { checks }) };
}

/** Writes the suite outside the library. A copy there that was not read, and differs, may hold somebody's edits. */
export function writeCopy(skill: AgentSkill, path: string, draft: string, force: boolean): void {
  const own = ownSuiteDigest(layoutOf(null, skill).tree, skill);
  const text = own === undefined ? draft : setKey(draft, "based_on", own);
  const holds = (other: string): boolean => canonicalJson(parsedValue(path)) === canonicalJson(jsonc().parse(other));
  if (!force && !skill.suiteCopy && existsSync(path) && !holds(text) && !holds(draft)) {
    throw new SkillgaugeError(
      "suite-exists",
      `${path} already holds another suite.`,
      "Move it into the skill's benchmarks folder, or replace it with `skillgauge draft --force`.",
    );
  }
  writeFileAtomic(path, text);
}
