import type { FileData } from "../core/files.ts";
import type { CriterionGrade } from "../core/measurement.ts";
import { childPath, type Tree } from "../library/discover/tree.ts";
import type { ArmName } from "../library/discover/workspaces.ts";
import { readDocument } from "../library/parse/document.ts";
import { type Field, quietField } from "../library/parse/field.ts";

/** Something that was found and not imported. */
export interface Skip {
  file: string;
  code: string;
  message: string;
}

/** The folders that are being read. Every path is from the tree's root, and no link is followed. */
export interface Source {
  tree: Tree;
  skipped: Skip[];
}

/** What a workspace's files say of a run, besides its grades. Each layout records some of it. */
export interface RunFacts {
  id?: string;
  name?: string;
  prompt?: string;
  /** The name or path of the skill. */
  skill?: string;
  model?: string;
  date?: string;
  inputTokens?: number;
  outputTokens?: number;
  seconds?: number;
  /** The files that the arm was given with the skill. */
  skillFiles?: string[];
  /** The answer, where the JSON itself holds it. */
  text?: string;
}

/** One graded run of one arm, as another tool recorded it. */
export interface RecordedRun extends ArmName, RunFacts {
  /** The file that holds its grades. */
  file: string;
  /** The folder that holds its task and the others. */
  folder: string;
  /** Its task's name in that folder. */
  task: string;
  /** The skill that the whole iteration is said to be for, which may be a title for several. */
  benchmarkSkill?: string;
  grades: CriterionGrade[];
  /** The files that hold its answer, to be read only if it is imported. */
  outputs: { path: string; name: string }[];
}

export interface RecordedAnswer {
  text: string;
  files: FileData[];
  transcript?: string;
}

export function skip({ skipped }: Pick<Source, "skipped">, file: string, code: string, message: string): undefined {
  skipped.push({ file, code, message });
}

/** A JSON file's content. One that cannot be read is named as skipped. */
export function readJson(source: Source, path: string): Field | undefined {
  const parsed = readDocument(source.tree.absolute(path));
  if (parsed.ok) return quietField(parsed.value);
  return skip(source, path, "unreadable", `${parsed.line > 1 ? `Line ${parsed.line}: ` : ""}${parsed.message}`);
}

/** The first of these keys that holds text or a number. A template's `<placeholder>` is neither. */
export function textAt(field: Field, ...keys: string[]): string | undefined {
  return keys
    .map((key) => field.get(key).text()?.trim())
    .find((text) => text && !/^(<[\w/-]*>|unknown|n\/a|none|null)$/i.test(text));
}

function secondsOf(field: Field): number | undefined {
  const { value } = field.get("executor_duration_seconds", "total_duration_seconds", "duration_seconds");
  const { value: milliseconds } = field.get("duration_ms");
  const seconds = typeof value === "number" ? value : typeof milliseconds === "number" ? milliseconds / 1000 : 0;
  // Tools write 0 for a time that they did not take.
  return seconds > 0 && Number.isFinite(seconds) ? seconds : undefined;
}

export function factsOf(field: Field): RunFacts {
  const tokens = (key: string): number | undefined =>
    [field, field.get("usage"), field.get("execution_metrics").get("token_counts")]
      .map((holder) => holder.get(key).count())
      .find((count) => Number.isSafeInteger(count));
  const skillFiles = field.get("skill_files").list();
  const answer = field.get("raw_output", "response", "output", "answer").value;
  const facts: RunFacts = {
    id: textAt(field, "eval_id"),
    name: textAt(field, "eval_name"),
    prompt: textAt(field, "prompt"),
    skill: textAt(field, "skill", "skill_name", "skill_path"),
    model: textAt(field, "executor_model", "model"),
    date: textAt(field, "start_time", "executor_start", "timestamp"),
    inputTokens: tokens("input_tokens"),
    outputTokens: tokens("output_tokens"),
    seconds: secondsOf(field),
    skillFiles: skillFiles.length > 0 ? skillFiles.flatMap((file) => file.text() ?? []) : undefined,
    text: typeof answer === "string" ? answer : undefined,
  };
  return Object.fromEntries(Object.entries(facts).filter(([, value]) => value !== undefined));
}

/** The facts in those of a folder's files that are there. A later file's win. */
export function factsIn(source: Source, folder: string, names: string[]): RunFacts {
  const { files } = source.tree.folder(folder);
  const documents = names.flatMap((name) => (files.includes(name) && readJson(source, childPath(folder, name))) || []);
  return Object.assign({}, ...documents.map(factsOf));
}
