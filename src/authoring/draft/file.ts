import { existsSync, lstatSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { decodeForEditing } from "../../core/encoding.ts";
import { SkillgaugeError } from "../../core/errors.ts";
import { isInside, writeFileAtomic } from "../../core/files.ts";
import { isObject, type JsonObject } from "../../core/json.ts";
import type { AgentSkill } from "../../core/skill.ts";
import { jsonc } from "../../library/lazy.ts";
import { readDocument } from "../../library/parse/document.ts";
import { type Field, quietField } from "../../library/parse/field.ts";
import { formatOf, readPromptsJson } from "../../library/suites/formats.ts";
import type { Drafted } from "./rounds.ts";
import { PARTS } from "./wording.ts";

interface SuiteText {
  text: string;
  value: JsonObject;
}

const BLANK: SuiteText = { text: "{}\n", value: {} };

/** The skill's own suite file, from the library root. */
export function suiteFileOf(skill: AgentSkill): string {
  return posix.join(skill.id, "benchmarks/prompts.json");
}

/** What a draft will add to. It throws if adding would lose something, or write through a link to somewhere else. */
export function readSuiteText(skill: AgentSkill, force: boolean): SuiteText {
  const file = suiteFileOf(skill);
  const path = join(skill.directory, "benchmarks", "prompts.json");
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
  const parsed = readDocument(path);
  const value = parsed.ok ? parsed.value : undefined;
  if (isObject(value) && (formatOf(quietField(value)) ?? readPromptsJson) === readPromptsJson) {
    return { text: decodeForEditing(readFileSync(path), file), value };
  }
  if (force) return BLANK;
  throw new SkillgaugeError(
    "suite-exists",
    `${file} is not in the form {should_trigger, should_not_trigger, tasks}, so nothing can be added to it.`,
    "Move it to evals/evals.json, where it still counts, or replace it with --force.",
  );
}

/** Adds each drafted list, or with `replace` puts it in place of the old one. Comments and other keys stay. */
export function withDraft({ text, value }: SuiteText, drafted: Drafted, draftedBy: string, replace: boolean): string {
  const { applyEdits, modify } = jsonc();
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: !indent.startsWith("\t"), tabSize: indent.length };
  let edited = text;
  const set = (path: (string | number)[], item: unknown): void => {
    edited = applyEdits(edited, modify(edited, path, item, { formattingOptions }));
  };
  const find = (...keys: string[]): Field => quietField(value).get(...keys);
  set([find("drafted_by").key ?? "drafted_by"], draftedBy);
  for (const part of PARTS) {
    const items = part === "tasks" ? drafted.tasks : drafted[part].map(({ prompt }) => prompt);
    if (items.length === 0) continue;
    const { key = part, value: old } = find(part, `${part}_prompts`);
    if (replace || !old) set([key], items);
    else if (!Array.isArray(old)) set([key], [old, ...items]);
    else for (const item of items) set([key, -1], item);
  }
  return edited;
}

/** A copy outside the library is not read back, so one that differs may hold somebody's edits. */
export function writeCopy(path: string, text: string, force: boolean): void {
  if (!force && existsSync(path) && readFileSync(path, "utf8") !== text) {
    throw new SkillgaugeError(
      "suite-exists",
      `${path} already holds another suite.`,
      "Move it into the skill's benchmarks folder, or replace it with `skillgauge draft --force`.",
    );
  }
  writeFileAtomic(path, text);
}
