// The caveats that come from the suite, as a column ran it.

import { posix } from "node:path";
import type { FileData } from "../../core/files.ts";
import { groupBy } from "../../core/lists.ts";
import type { UpliftColumn } from "../../core/measurement.ts";
import { getOrCreate } from "../../core/memo.ts";
import { BUILTIN_RUNNER } from "../../core/profile.ts";
import type { AgentSkill, Task } from "../../core/skill.ts";
import { compareText, excerpt, mentions } from "../../core/text.ts";
import { MAX_INPUT_CHARACTERS, MAX_INPUTS_CHARACTERS } from "../../graders/blind.ts";
import { tokensOf } from "../../library/lint/review/text.ts";
import { cutsSuite } from "../../library/suites/losses.ts";
import { BUILTIN_TOOLS } from "../../tools/builtins.ts";
import { numberedTasks, runnableTasks } from "../tasks.ts";

type Conditions = Pick<UpliftColumn, "decided_by" | "graders" | "shell" | "own_shell">;

/** Under the criteria grader, `--judge none` leaves the checks to decide alone too. */
export function hadJudge({ decided_by: decider, graders }: Conditions): boolean {
  return decider === "judge" || graders?.criteria !== undefined;
}

/** The reasons for `suite-cut`: each part of the suite that the column leaves out, as a sentence. */
export function leftOut(skill: AgentSkill, column: Conditions, runner: string): string[] {
  const { shell, own_shell: own, decided_by: decider } = column;
  const means = { runner, shell, suiteCommands: shell && !own, decider, hasJudge: hadJudge(column) };
  const runnable = runnableTasks(numberedTasks(skill), means);
  return [
    ...("leftOut" in runnable ? runnable.leftOut : []),
    ...skill.diagnostics.filter(cutsSuite).map(({ file, line, message }) => `${file}:${line}: ${message}`),
  ];
}

export function informedSuite({ suite }: AgentSkill): string[] {
  if (!suite?.informedBy) return [];
  return [
    `Some tasks were chosen with knowledge of ${excerpt(suite.informedBy, 200)}, to resemble those on which the arms differed. The uplift may overstate the effect on other tasks.`,
  ];
}

/** The most that the released `read_file` gives. */
const READABLE_BYTES = 2 ** 20;
/** How a PDF and a ZIP archive, such as an Office document, start in base64. The judge gets their text. */
const DOCUMENT = /^(?:JVBERi|UEsDB)/;

/** The inputs that a task names, or else all of them, where they cannot be read. */
export function unreadInputs(tasks: Task[], column: Conditions, runner: string): string[] {
  return tasks.flatMap(({ prompt, criteria, checks, files, tools }) => {
    const wording = [prompt, ...criteria].join("\n");
    const needed = (isUnread: (file: FileData) => boolean): string[] =>
      files
        .filter((file) => isUnread(file) && (wording.includes(posix.basename(file.path)) || files.every(isUnread)))
        .map(({ path }) => excerpt(path, 100));
    const held = tools ?? BUILTIN_TOOLS;
    if (runner === BUILTIN_RUNNER && !column.shell && held.every((tool) => BUILTIN_TOOLS.includes(tool))) {
      if (!held.includes("read_file"))
        return needed(() => true).map((path) => `Neither arm could read ${path}: its task does not hold read_file.`);
      // A column of format 1 has no `graders`, and its arms got no document's text and no long file in parts.
      const unreadable = needed(({ content, encoding }) =>
        column.graders
          ? encoding !== "utf8" && !DOCUMENT.test(content)
          : encoding !== "utf8" || Buffer.byteLength(content) > READABLE_BYTES,
      );
      const rule = column.graders ? "text, a PDF or an Office document" : "text of at most 1 MiB";
      if (unreadable.length > 0)
        return unreadable.map((path) => `Neither arm could read ${path}: without --shell, an input must be ${rule}.`);
    }
    const zipped = needed(({ content, encoding }) => encoding !== "utf8" && content.startsWith("UEsDB"));
    if (runner !== BUILTIN_RUNNER && !column.shell && zipped.length > 0)
      return zipped.map((path) => `Neither arm could read ${path}: a real agent needs --shell to open it.`);
    // Checks tell the judge what it cannot see for itself.
    if (!hadJudge(column) || checks.length > 0) return [];
    const unseen = needed(({ content, encoding }) => encoding !== "utf8" && !DOCUMENT.test(content));
    return [...unseen, ...pastJudgesLimit(files, wording)].map(
      (path) => `The judge could not read ${path}, and its task has no checks.`,
    );
  });
}

/** The text inputs that a task names, after those that fill the judge's request. */
function pastJudgesLimit(files: FileData[], wording: string): string[] {
  let size = 0;
  return files
    .filter(({ path, encoding }) => encoding === "utf8" && mentions(wording, posix.basename(path)))
    .filter(({ content }) => {
      size += Math.min(content.length, MAX_INPUT_CHARACTERS);
      return size > MAX_INPUTS_CHARACTERS;
    })
    .map(({ path }) => excerpt(path, 100));
}

/** Two prompts are near copies when they share more than this of their words. It takes this share of such tasks. */
const SIMILAR = { words: 0.8, tasks: 0.2 };
/** In a prompt of this many words, other numbers do not make another task. */
const WORDY = 8;

export function similarTasks(tasks: { prompt: string; files?: FileData[] }[]): string[] {
  const all = tasks.map(({ prompt, files = [] }) => {
    const tokens = tokensOf(prompt);
    const lettered = tokens.filter((token) => !/^\d+$/.test(token));
    return { prompt, files, words: new Set(tokens), outline: lettered.length >= WORDY ? lettered.join(" ") : null };
  });
  const uses = groupBy(
    all.flatMap(({ words }) => [...words]),
    (word) => word,
  );
  const rarity = (a: string, b: string): number =>
    (uses.get(a)?.length ?? 0) - (uses.get(b)?.length ?? 0) || compareText(a, b);
  const originals = new Map<string, typeof all>();
  const copies = all.filter((task) => {
    const { words, outline, files } = task;
    // Prefix filtering (Chaudhuri and others, 2006): two prompts that are alike share one of their rarest words.
    const rarest = [...words].sort(rarity).slice(0, Math.ceil((1 - SIMILAR.words) * words.size) + 1);
    const groups = [...rarest, ...(outline ? [outline] : [])].map((key) => getOrCreate(originals, key, () => []));
    const isCopy = [...new Set(groups.flat())].some(
      (other) =>
        ((outline !== null && outline === other.outline) || areAlike(words, other.words)) &&
        sameInputs(files, other.files),
    );
    if (!isCopy) for (const group of groups) group.push(task);
    return isCopy;
  });
  const [first] = copies;
  if (!first || copies.length < SIMILAR.tasks * tasks.length) return [];
  return [
    `${copies.length} of ${tasks.length} tasks nearly copy another, such as "${excerpt(first.prompt, 60)}", so the interval is too narrow.`,
  ];
}

function areAlike(some: Set<string>, others: Set<string>): boolean {
  let shared = 0;
  for (const word of some) if (others.has(word)) shared++;
  return shared > SIMILAR.words * (some.size + others.size - shared);
}

function sameInputs(some: FileData[], others: FileData[]): boolean {
  return some.length === others.length && some.every(({ content }, index) => content === others[index]?.content);
}
