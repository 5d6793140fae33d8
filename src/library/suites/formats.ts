import { posix } from "node:path";
import type { FileData } from "../../core/files.ts";
import { isObject } from "../../core/json.ts";
import type { Source, Suite } from "../../core/skill.ts";
import { toLf } from "../../core/text.ts";
import { isKnownVersion } from "../config.ts";
import { childPath, parentPath } from "../discover/tree.ts";
import type { Field } from "../parse/field.ts";
import { addCriteria, addExpected, addGraders, type GraderContext, type Grading, unsupported } from "./graders.ts";
import { distinctFiles, type Inputs } from "./inputs.ts";
import type { SuiteSize } from "./size.ts";

/** What a format's reader adds to, and how it reaches the files around it. */
export interface SuiteContext extends Omit<GraderContext, "ignoreCase"> {
  suite: Suite;
  inputs: Inputs;
  size: SuiteSize;
  /** The suite file's folder, and the folders that its input paths may start from. */
  folder: string;
  bases: string[];
  /** Opens the suite's other files that match a glob from its folder, or reports at `field` that there is none. */
  openAll(glob: string, field?: Field): Field[];
}

export type SuiteFormat = (top: Field, context: SuiteContext) => void;

const PROMPT = ["prompt", "query", "input", "task", "question"];
const POSITIVES = ["should_trigger", "should_trigger_prompts"];
const NEGATIVES = ["should_not_trigger", "should_not_trigger_prompts"];
const CASE_LISTS = ["evals", "queries", "test_cases", "cases", "tests"];
const CRITERIA = ["criteria", "rubric", "expected_behavior", "success_criteria", "expected_output"];
const GRADERS = ["checks", "assertions", "expectations", "graders"];
const ANNOTATION = /^[$_/]|^(id|name|description|skill|skillname|comment|notes?|version)$/;

/**
 * The reader for a document, by its content. `undefined` if it is no suite. Unless its name has `declared` it one, its
 * cases must also say how they are assessed: test folders hold other data.
 */
export function formatOf(top: Field, declared = true): SuiteFormat | undefined {
  const isCase = (item: Field): boolean =>
    typeof item.get(...PROMPT).value === "string" && (declared || isAssessed(item));
  const holdsCases = (list: Field): boolean => Array.isArray(list.value) && list.list().some(isCase);
  if (Array.isArray(top.value)) return holdsCases(top) ? readCases : undefined;
  const tasks = top.get("tasks");
  if (Array.isArray(tasks.value) && tasks.value.some(isTaskGlob)) return readWaza;
  if (isCase(top)) return readOneCase;
  if (top.get(...POSITIVES, ...NEGATIVES).present || holdsCases(tasks)) return readPromptsJson;
  if (holdsCases(top.get("scenarios", "stimuli"))) return readScenarios;
  return holdsCases(top.get(...CASE_LISTS)) || Array.isArray(top.get("evals").value) ? readCases : undefined;
}

function isTaskGlob(value: unknown): boolean {
  const glob = isObject(value) ? value.include : value;
  return typeof glob === "string" && /^\S+(\.ya?ml|\*)$/.test(glob);
}

function isAssessed(item: Field): boolean {
  return item.get(...CRITERIA, ...GRADERS, "should_trigger").present;
}

function sourceOf(field: Field): Source {
  // Finding a line in JSON takes a second, slower parse, which most runs never need.
  return {
    file: field.origin.file,
    get line() {
      return field.line;
    },
  };
}

function promptOf(item: Field, ...keys: string[]): string | undefined {
  const field = isObject(item.value) ? item.get(...keys, ...PROMPT) : item;
  const prompt = field.text()?.trim();
  if (prompt) return toLf(prompt);
  if (typeof field.value !== "object" || !field.present) {
    item.report("suite-ignored", `${item.label} has no prompt, and is left out.`, "Give it a prompt, or remove it.");
  }
  return undefined;
}

interface Case extends Grading {
  files: FileData[];
  /** It is a task even with nothing to assess it by. */
  isTask: boolean;
  tools?: string[] | null;
}

/** A case that should not load the skill is no task, and neither is one that only says that it should. */
function addCase(item: Field, prompt: string | undefined, found: Case, { suite }: SuiteContext): void {
  if (prompt === undefined) return;
  const { activation, criteria, checks, files, tools = null, isTask } = found;
  const source = sourceOf(item);
  if (activation !== undefined) suite.prompts.push({ prompt, shouldTrigger: activation, source });
  if (activation === false || (activation && !isTask && criteria.length + checks.length === 0)) return;
  const { value } = item.get("id");
  const id = typeof value === "string" || typeof value === "number" ? String(value).trim() : "";
  suite.tasks.push({ ...(id && { id }), prompt, criteria, files: distinctFiles(files), checks, tools, source });
}

function readCase(item: Field, context: SuiteContext, ignoreCase = false): Case {
  const found: Case = { criteria: [], checks: [], files: [], isTask: false };
  found.activation = item.get("should_trigger", "expect_activation").flag();
  for (const key of CRITERIA) addCriteria(item.get(key), found);
  for (const key of GRADERS) addGraders(item.get(key), found, { ...context, ignoreCase });
  found.files = context.inputs.read(item.get("files", "input_files"), context.bases);
  return found;
}

function refuseKeys(field: Field, keys: Record<string, string>): void {
  for (const [key, what] of Object.entries(keys)) {
    const found = field.get(key);
    if (found.present && !(Array.isArray(found.value) && found.value.length === 0)) unsupported(found, what);
  }
}

const COMMAND = "A set-up command, which skillgauge never runs,";
const UNSUPPORTED_KEYS = {
  commands: COMMAND,
  scaffold_script: COMMAND,
  hooks: COMMAND,
  git: "A git checkout as input",
  history_file: "An earlier conversation",
  turns: "A conversation of several turns",
  follow_up_prompts: "A conversation of several turns",
  append_system_prompt: "An addition to the system prompt",
  expect_tools: "A condition on the agent's tool calls",
  reject_tools: "A condition on the agent's tool calls",
  constraints: "A condition on the agent's tool calls or turns",
};

function ignoreOthers(field: Field, keys: string[], unlisted: string[]): void {
  for (const other of field.others(...keys, ...unlisted)) {
    if (ANNOTATION.test(String(other.key).replace(/(?<=.)_/g, ""))) continue;
    other.report(
      "suite-ignored",
      `${other.label} is not a key of this format, and is ignored.`,
      `Use ${keys.join(", ")}.`,
    );
  }
}

/** `benchmarks/prompts.json`, and waza's `trigger_tests.yaml`. */
export const readPromptsJson: SuiteFormat = (top, context) => {
  if (!isKnownVersion(top)) return;
  const { suite } = context;
  ignoreOthers(
    top,
    ["should_trigger", "should_not_trigger", "tasks"],
    [...POSITIVES, ...NEGATIVES, "schema_version", "drafted_by", "informed_by", "based_on"],
  );
  for (const [keys, shouldTrigger] of [
    [POSITIVES, true],
    [NEGATIVES, false],
  ] as const) {
    for (const item of top.get(...keys).list()) {
      const prompt = promptOf(item);
      if (prompt !== undefined) suite.prompts.push({ prompt, shouldTrigger, source: sourceOf(item) });
    }
  }
  for (const item of top.get("tasks").list()) {
    if (isObject(item.value)) {
      ignoreOthers(
        item,
        ["prompt", "criteria", "files", "checks", "tools"],
        [...PROMPT, ...CRITERIA, ...GRADERS, "should_trigger"],
      );
    }
    const criteria = item.get("criteria");
    if (typeof criteria.value === "string") criteria.list();
    const list = item.get("tools");
    const tools = list.present ? list.list().flatMap((name) => name.text() ?? []) : null;
    addCase(item, promptOf(item), { ...readCase(item, context), isTask: true, tools }, context);
  }
};

/** OpenAI's `evaluations/*.json`, and each case of the lists below. */
const readOneCase: SuiteFormat = (item, context) => {
  refuseKeys(item, { ...UNSUPPORTED_KEYS, setup: COMMAND });
  addCase(item, promptOf(item), readCase(item, context), context);
};

/** `evals/evals.json` and trigger sets, bare or under a key. */
const readCases: SuiteFormat = (top, context) => {
  const lists = Array.isArray(top.value)
    ? [top]
    : CASE_LISTS.map((key) => top.get(key)).filter(({ value }) => Array.isArray(value));
  for (const list of lists) for (const item of list.list()) readOneCase(item, context);
};

/** The .NET harness's `scenarios`, and Vally's `stimuli`. */
const readScenarios: SuiteFormat = (top, context) => {
  const setUp = (setup: Field): FileData[] => {
    refuseKeys(setup, UNSUPPORTED_KEYS);
    const files = context.inputs.read(setup.get("files"), context.bases);
    const copy = setup.get("copy_test_files");
    if (!copy.flag()) return files;
    const beside = context.inputs.copy(copy, ".", ".", [context.folder]);
    if (beside.length === 0) {
      const message = "There are no files beside the suite to copy, so the task runs without its project.";
      copy.report("suite-input-missing", message, "Add the files that the scenario refers to.");
    }
    return [...beside, ...files];
  };
  const shared = setUp(top.get("environment"));
  const sharedBytes = shared.reduce((sum, { content, encoding }) => sum + Buffer.byteLength(content, encoding), 0);
  for (const [index, item] of top.get("scenarios", "stimuli").list().entries()) {
    if (index > 0) context.size.addInputs(item, shared.length, sharedBytes);
    refuseKeys(item, UNSUPPORTED_KEYS);
    const found = readCase(item, context, true);
    const files = [...shared, ...setUp(item.get("setup", "environment")), ...found.files];
    addCase(item, promptOf(item), { ...found, files, isTask: true }, context);
  }
};

/** waza's `eval.yaml`, whose tasks are files of their own. */
const readWaza: SuiteFormat = (top, context) => {
  refuseKeys(top, { ...UNSUPPORTED_KEYS, tasks_from: "A table of tasks" });
  const shared: Grading = { criteria: [], checks: [] };
  addGraders(top.get("graders"), shared, { ...context, ignoreCase: false });
  const entries = top.get("tasks").list();
  const globOf = (entry: Field): string => (isObject(entry.value) ? entry.get("include") : entry).text() ?? "";
  for (const task of entries.flatMap((entry) => context.openAll(globOf(entry), entry))) {
    if (task.get("enabled").flag() === false) continue;
    const [inputs, expected] = [task.get("inputs"), task.get("expected")];
    const bases = [childPath(context.folder, "fixtures"), parentPath(task.origin.file), ...context.bases];
    const found = readCase(task, context);
    refuseKeys(inputs, { ...UNSUPPORTED_KEYS, context: "Context outside the prompt" });
    addExpected(expected, found);
    found.activation ??= expected.get("should_trigger").flag();
    context.size.add(task, shared);
    found.criteria = found.criteria.concat(shared.criteria);
    found.checks = found.checks.concat(shared.checks);
    found.files = context.inputs.read(inputs.get("files"), bases);
    addCase(task, promptOf(inputs.present ? inputs : task), found, context);
  }
};

/** A folder of `claude plugin eval`. A Markdown file arrives as its frontmatter, with its text under `body`. */
export const readPluginCase: SuiteFormat = (top, context) => {
  const [markdown = top] = top.origin.file.endsWith(".md") ? [] : context.openAll("prompt.md");
  const found = readCase(top, context);
  for (const grader of context.openAll("graders/*.md")) addGraders(grader, found, { ...context, ignoreCase: false });
  for (const field of new Set([top, markdown, top.get("context"), top.get("execution")]))
    refuseKeys(field, UNSUPPORTED_KEYS);
  for (const folder of top.get("context").get("add_dirs").list()) {
    const path = folder.text() ?? "";
    found.files.push(...context.inputs.copy(folder, path, posix.basename(path), context.bases));
  }
  const execution = top.get("execution");
  addCase(markdown, promptOf(execution.get("prompt").present ? execution : markdown, "body"), found, context);
};
