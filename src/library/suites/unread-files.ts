// Files among a library's evals that look like suites, and that no reader took.

import type { Diagnostic } from "../../core/diagnostic.ts";
import type { AgentSkill } from "../../core/skill.ts";
import { CASE_FILE, TABLE_NAME } from "../discover/discover.ts";
import type { Hider } from "../discover/ignored.ts";
import { isWithin, lineage, type Tree } from "../discover/tree.ts";
import { reporter } from "../lint/rules.ts";
import type { Field } from "../parse/field.ts";
import { CRITERIA, GRADERS, PROMPT } from "./fields.ts";
import { NO_HEADER, quietly, type SuiteFile } from "./files.ts";
import { ANY_LABEL } from "./formats/evals.ts";
import { inputPaths } from "./inputs.ts";

export const UNKNOWN_FORMAT = {
  message: "This file is in no suite format that skillgauge knows.",
  fix: "Write it as {should_trigger: […], should_not_trigger: […], tasks: [{prompt, criteria}]}.",
};

const ASKS = ["prompt", "query", "question", "instruction", "user_message", "turns"];
const RECORDED_NAME = /result|report|benchmark|output|(^|[-_./])(runs?|logs?)[-_./]/i;
const NEVER_A_SUITE = /grading|metadata|transcript|history|schema/i;
const RESULT_KEYS = ["passed", "pass", "score", "output", "response", "result", "results", "triggered", "trigger_rate"];

function holds(field: Field, test: (field: Field) => boolean, depth = 3): boolean {
  return test(field) || (depth > 0 && field.children().some((child) => holds(child, test, depth - 1)));
}

function asks(field: Field): boolean {
  const { value } = field.get(...ASKS);
  return typeof value === "string" || Array.isArray(value);
}

function isGraded(field: Field): boolean {
  return field.has(...CRITERIA, ...GRADERS, ...ANY_LABEL, "ground_truth");
}

export function looksLikeSuite(file: SuiteFile): boolean {
  const { name, path, parsed, area, declared, stray } = file;
  const inner = path.slice(area?.length ?? path.length - name.length);
  if (NEVER_A_SUITE.test(inner)) return false;
  const top = quietly(file);
  const isAmongEvals = declared || (area === null ? stray === true : /eval\w*$/.test(area));
  const isCase = (field: Field): boolean =>
    isGraded(field) && (asks(field) || (isAmongEvals && typeof field.get(...PROMPT).value === "string"));
  // "report-writing.json" may be a suite, so a name alone does not make a file a record of a run.
  if (RECORDED_NAME.test(inner)) return holds(top, isCase) && !holds(top, (field) => field.has(...RESULT_KEYS), 5);
  if (TABLE_NAME.test(name))
    return (
      /trigger/i.test(name) || ((area !== null || isAmongEvals) && (parsed !== NO_HEADER || /prompts/i.test(name)))
    );
  if (!isAmongEvals) return holds(top, isCase);
  if (!parsed.ok) return /eval|prompt|case|scenario|task|quer/i.test(name);
  return CASE_FILE.test(name) || holds(top, (field) => asks(field) || isCase(field));
}

const UNLISTED = {
  message: "No suite lists it.",
  fix: "List it in a suite, or move it to the top of this evals folder.",
};
const OTHER_CASE = {
  message: "Its name, or its folder's, is not in lower case.",
  fix: "Rename it, as in evals/evals.json, or task.md with criteria.json.",
};

interface Library {
  tree: Tree;
  ignored: Hider;
  skills: AgentSkill[];
  /** The folders of suites that have no owner, and so never opened their other files. */
  unmatched: Set<string>;
  /** The skills of the suites in each folder. */
  owners: Map<string, Set<AgentSkill>>;
  ownersOf(file: SuiteFile): AgentSkill[];
}

export function nameUnreadFiles(library: Library, files: SuiteFile[], ofLibrary: Diagnostic[]): void {
  const { tree, ignored, skills, unmatched, owners, ownersOf } = library;
  const read = new Set([
    ...inputPaths(tree),
    ...skills.flatMap(({ suite, diagnostics }) => [...(suite?.files ?? []), ...diagnostics.map(({ file }) => file)]),
  ]);
  for (const file of files) {
    const { path, parsed, home, stray, folder, name, area, declared } = file;
    if (read.has(path)) continue;
    const above = lineage(folder.path).slice(1);
    const near = above.flatMap(
      (each) => (area !== null && each !== area && isWithin(area, each) && owners.get(each)) || [],
    );
    const [skill, other] = near[0] ? [...near[0]] : ownersOf(file);
    if (ignored.hides(path, skill?.file ?? path) || above.some((each) => unmatched.has(each))) continue;
    const isOtherCase = stray && (area === null || (CASE_FILE.test(name) && name !== name.toLowerCase()));
    const isUnlisted = stray || (near.length > 0 && !declared);
    const { message, fix } = isOtherCase ? OTHER_CASE : !parsed.ok ? parsed : isUnlisted ? UNLISTED : UNKNOWN_FORMAT;
    const owner = other && home === null ? undefined : skill;
    const found: Diagnostic[] = [];
    const report = reporter(found, owner?.id ?? null, path);
    report(
      "suite-unrecognised",
      parsed.ok ? 1 : parsed.line,
      `This looks like a suite, and is not read. ${message}`,
      fix,
    );
    if (owner) owner.diagnostics = owner.diagnostics.concat(found.map((it) => ({ ...it, cuts: true })));
    else ofLibrary.push(...found);
  }
}
