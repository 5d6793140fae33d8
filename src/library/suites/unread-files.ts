// Files among a library's evals that look like suites, and that no reader took.

import type { Diagnostic } from "../../core/diagnostic.ts";
import type { AgentSkill } from "../../core/skill.ts";
import { TABLE_NAME } from "../discover/discover.ts";
import type { Hider } from "../discover/ignored.ts";
import { lineage, type Tree } from "../discover/tree.ts";
import { reporter } from "../lint/rules.ts";
import type { Field } from "../parse/field.ts";
import { quietly, type SuiteFile } from "./files.ts";
import { inputPaths } from "./inputs.ts";

export const UNKNOWN_FORMAT = {
  message: "This file is in no suite format that skillgauge knows.",
  fix: "Write it as {should_trigger: […], should_not_trigger: […], tasks: [{prompt, criteria}]}.",
};

const ASKS = ["prompt", "query", "question", "instruction", "user_message", "turns"];
const RECORDED =
  /result|report|grading|benchmark|output|metadata|transcript|history|schema|(^|[-_./])(runs?|logs?)[-_./]/i;

function asks(field: Field, depth: number): boolean {
  const { value } = field.get(...ASKS);
  return (
    typeof value === "string" ||
    Array.isArray(value) ||
    (depth > 0 && field.children().some((it) => asks(it, depth - 1)))
  );
}

export function looksLikeSuite(file: SuiteFile): boolean {
  const { name, path, parsed, area, declared } = file;
  if (RECORDED.test(path.slice(area?.length ?? path.length - name.length))) return false;
  if (TABLE_NAME.test(name))
    return /trigger/i.test(name) || (area !== null && /prompts|evals?\b|cases|queries/i.test(name));
  if (!declared && !/eval\w*$/.test(area ?? "")) return false;
  if (!parsed.ok) return /eval|prompt|case|scenario|task|quer/i.test(name);
  return name === "task.md" || asks(quietly(file), 3);
}

/** `unmatched` are the folders of suites that have no owner, and so never opened their other files. */
export function nameUnreadFiles(
  { tree, ignored, skills, unmatched }: { tree: Tree; ignored: Hider; skills: AgentSkill[]; unmatched: Set<string> },
  files: SuiteFile[],
  ofLibrary: Diagnostic[],
): void {
  const read = new Set([...inputPaths(tree), ...skills.flatMap(({ suite }) => suite?.files ?? [])]);
  const byId = new Map(skills.map((skill) => [skill.id, skill]));
  for (const { path, parsed, home, stray, folder } of files) {
    const skill = byId.get(home ?? "");
    if (read.has(path) || ignored.hides(path, skill?.file ?? path)) continue;
    if (
      lineage(folder.path)
        .slice(1)
        .some((above) => unmatched.has(above))
    )
      continue;
    const found: Diagnostic[] = [];
    const unlisted = {
      message: "No suite lists it.",
      fix: "List it in a suite, or move it to the top of this evals folder.",
    };
    const { message, fix } = !parsed.ok ? parsed : stray ? unlisted : UNKNOWN_FORMAT;
    const report = reporter(found, skill?.id ?? null, path);
    report(
      "suite-unrecognised",
      parsed.ok ? 1 : parsed.line,
      `This looks like a suite, and is not read. ${message}`,
      fix,
    );
    if (skill) skill.diagnostics = skill.diagnostics.concat(found.map((it) => ({ ...it, cuts: true })));
    else ofLibrary.push(...found);
  }
}
