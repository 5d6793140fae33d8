// The fields that the formats share, under each name that they go by.

import { isObject } from "../../core/json.ts";
import { toLf } from "../../core/text.ts";
import { nameOf } from "../discover/tree.ts";
import { type Field, looseKey } from "../parse/field.ts";
import { behavior } from "./assertions/actions.ts";
import { addCriteria } from "./assertions/grading.ts";
import { addGraders } from "./assertions/index.ts";
import { textsOf } from "./assertions/text.ts";
import { type Case, LABELS, OPPOSITE_LABELS } from "./cases.ts";
import type { SuiteContext } from "./context.ts";
import { unsupported } from "./losses.ts";
import { readMocks } from "./mocks.ts";

export const PROMPT = ["prompt", "query", "input", "task", "question"];
export const CRITERIA = ["criteria", "rubric", "expected_behavior", "success_criteria", "expected_output"];
export const GRADERS = ["checks", "assertions", "expectations", "graders", "validators"];
const REFERENCE = ["reference", "ground_truth", "reference_answer", "expected_answer", "expected_outcome"];

export function tidy(text: string | undefined): string | undefined {
  return toLf(text?.trim() ?? "") || undefined;
}

/** With a line end after it, as `--convert` writes such a text, it is no path. */
export const PATH_LIKE = /^[\p{L}\d._][\p{L}\d._/\\-]*\.[a-z]\w{0,4}$/iu;
const DOCUMENT_PATH = /[/\\].*\.(md|txt)$/i;

/** Whether a text is the path of a file. An answer may be a file's name, so a path must be plainly one. */
function namesFile({ value }: Field, { inputs, bases, folder }: SuiteContext): boolean {
  if (typeof value !== "string" || !PATH_LIKE.test(value) || inputs.isSuiteFile(value, bases)) return false;
  const inFolder = value.startsWith(`${nameOf(folder.path)}/`) ? `../${value}` : value;
  return DOCUMENT_PATH.test(value)
    ? inputs.kindOf(value, bases) !== "missing"
    : inputs.kindOf(inFolder, [folder.path]) === "file";
}

function looksLikeDocument({ value }: Field): boolean {
  return typeof value === "string" && PATH_LIKE.test(value) && DOCUMENT_PATH.test(value);
}

function fileText(field: Field, { inputs, bases }: SuiteContext): string | undefined {
  return tidy(inputs.text(field, field.text() ?? "", bases));
}

/** The user's messages, from a list of texts or of `{role, content}`. */
function messagesOf(list: Field): string[] {
  return list.each().flatMap((turn) => {
    if (!isObject(turn.value)) return tidy(turn.text()) ?? [];
    if ((turn.get("role").word() ?? "user") === "user")
      return tidy(turn.get("content", ...PROMPT, "user").text()) ?? [];
    unsupported(turn, "A message that is not the user's", "Remove it: each arm writes its own.");
    return [];
  });
}

/** The prompt and the later messages. With a `context`, the prompt may be given as a file. */
export function readMessages(item: Field, found: Case, context?: SuiteContext, ...keys: string[]): void {
  const field = isObject(item.value) ? item.get(...keys, ...PROMPT, "prompt_file") : item;
  const isFile = context && (looksLikeDocument(field) || namesFile(field, context));
  const first = isFile ? fileText(field, context) : tidy(field.text());
  const turns = messagesOf(item.get("turns"));
  found.prompt = first ?? turns.shift();
  // A prompt of the wrong type, or a file that is missing, has been named already.
  found.leftOut ||= found.prompt === undefined && field.present && String(field.value).trim() !== "";
  found.replies = [...turns, ...messagesOf(item.get("replies", "follow_up_prompts"))];
}

const SHORT_LABEL = /^(expect(ed|s)?[-_]?)?(trigger(s|ed)?|activates?)$/i;

export function readLabel(item: Field, found: Case): void {
  const [direct, opposite] = [item.get(...LABELS), item.get(...OPPOSITE_LABELS)];
  // Under these names, anything but a flag may be a prompt or a note.
  const short = item.children().find(({ key, value }) => SHORT_LABEL.test(String(key)) && typeof value === "boolean");
  const field = direct.present ? direct : opposite.present ? opposite : (short ?? direct);
  const label = field.flag();
  if (label !== undefined) found.activation = label === (field !== opposite);
  else found.leftOut ||= field.present;
}

export function readReference(field: Field, found: Case, context: SuiteContext): void {
  if (field.present && typeof field.value === "object") addReference(JSON.stringify(field.data(), null, 2), found);
  else if (namesFile(field, context)) addReference(fileText(field, context), found);
  else {
    addReference(tidy(field.text()), found);
    if (!looksLikeDocument(field)) return;
    const message = `${field.label} is the path of no file, so that text itself is the reference.`;
    field.report("suite-syntax", message, "If a file was meant, add it or correct the path.");
  }
}

export function addReference(text: string | undefined, found: Case): void {
  if (text) found.reference = found.reference ? `${found.reference}\n\n${text}` : text;
}

export function readMaxTurns(item: Field, found: Case): void {
  const field = item.get("max_turns");
  const turns = field.count();
  if (turns === 0) field.report("suite-ignored", `${field.label} is 0, and is ignored.`, "Make it 1 or more.");
  found.maxTurns = turns || found.maxTurns;
}

const PROGRAMS = `bash sh cd cp mv rm ln mkdir touch chmod cat echo printf sed tar unzip curl wget export set source git make
  node npm npx pnpm yarn bun python python3 pip pip3 uv go cargo dotnet mvn gradle ruby bundle Rscript sqlite3`;
const COMMAND = new RegExp(
  `^\\s*(#|\\.{0,2}/|\\w+=|(${PROGRAMS.split(/\s+/).join("|")})(?!\\S| (an?|the|sure|up|to) ))`,
);

/** Commands, or a map of files and commands. Unless it `isCode`, a bare text may describe the set-up in words. */
export function readSetup(
  setup: Field,
  found: Pick<Case, "files" | "setup">,
  context: SuiteContext,
  isCode = false,
): void {
  const { inputs, bases, folder } = context;
  const commands = isObject(setup.value) ? setup.get("commands") : setup;
  const texts = textsOf(commands);
  if (isCode || commands !== setup || texts.every((text) => COMMAND.test(text)))
    found.setup = found.setup.concat(texts.map(toLf));
  else {
    const what = "A set-up that is described in words, or starts with no common program,";
    unsupported(commands, what, "Write it as bash commands under setup.commands, or as files.");
  }
  const copy = setup.get("copy_test_files");
  const beside = copy.flag() ? inputs.copy(copy, ".", ".", [folder.path]) : undefined;
  if (beside?.length === 0) {
    const message = "There are no files beside the suite to copy, so the task runs without its project.";
    copy.report("suite-input-missing", message, "Add the files that the scenario refers to.");
  }
  found.files = found.files.concat(beside ?? [], inputs.read(setup.get("files"), bases));
}

/** A script as one set-up command. It is not in the workspace, so it cannot use the files beside it. */
export function readSetupScript(field: Field, path: string, found: Case, { inputs, bases }: SuiteContext): void {
  const script = inputs.text(field, path, bases);
  if (script && /^#!(?!.*\b(ba)?sh\b)|\$\{?(0\b|BASH_SOURCE|CLAUDE_PLUGIN_ROOT)/.test(script))
    unsupported(field, `The script ${path}, which is not bash or needs its own folder,`, "Give its inputs as files.");
  else if (script) found.setup.push(script);
}

const INTERPRETERS: [RegExp, string][] = [
  [/\.(ba)?sh$/, "bash"],
  [/(^|[/_])test(_.*)?\.py$/, "python3 -m pytest"],
  [/\.py$/, "python3"],
  [/\.[cm]?js$/, "node"],
];

/** A script that is put in place after the answer, and passes by its exit code. */
export function readTestScript(field: Field, found: Case, { inputs, bases }: SuiteContext): void {
  for (const path of textsOf(field)) {
    const [file] = inputs.as("secret", () => inputs.copy(field, path, null, bases));
    const [, program] = INTERPRETERS.find(([name]) => name.test(path)) ?? [];
    if (file && program && !/\bEVAL_[A-Z]/.test(file.content)) {
      found.hiddenFiles.push(file);
      found.checks.push({ type: "command", run: `${program} './${file.path.replaceAll("'", "'\\''")}'` });
      continue;
    }
    if (file) unsupported(field, `The script ${path}, which is written for another tool's runtime,`);
    found.ungraded = true;
  }
}

/** As a path, `expected_output` is a right answer, and any other key a rubric. */
function readCriteria(field: Field, found: Case, context: SuiteContext): void {
  if (!namesFile(field, context) || context.inputs.isSkillFile(String(field.value), context.bases))
    addCriteria(field, found);
  else if (looseKey(String(field.key)) === "expectedoutput") readReference(field, found, context);
  else addCriteria(field.holding(fileText(field, context)), found);
}

/** Everything but the messages. */
export function readFields(item: Field, found: Case, context: SuiteContext): void {
  const { inputs, bases } = context;
  readLabel(item, found);
  for (const field of CRITERIA.map((key) => item.get(key))) readCriteria(field, found, context);
  found.rubricSize = found.criteria.length;
  for (const key of GRADERS) addGraders(item.get(key), found, context);
  readSetup(item.get("setup"), found, context, found.listedAs === "task");
  if (isObject(item.get("environment").value)) readSetup(item.get("environment"), found, context);
  found.files = found.files.concat(inputs.read(item.get("files", "input_files"), bases));
  addCriteria(item.get("expected_behaviour", "expected_behaviors"), found);
  addCriteria(item.get("must", "must_do"), found);
  addCriteria(item.get("must_not", "must_not_do"), found, "Must not: ");
  readReference(item.get(...REFERENCE), found, context);
  found.hiddenFiles = found.hiddenFiles.concat(inputs.as("secret", () => inputs.read(item.get("hidden_files"), bases)));
  found.user = tidy(item.get("user").word()) ?? found.user;
  for (const limits of [item, item.get("constraints")]) {
    readMaxTurns(limits, found);
    behavior(limits, found, context);
  }
  found.mocks = readMocks(item.get("mocks"), found.tools);
}
