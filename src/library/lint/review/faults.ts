import { canonicalJson } from "../../../core/json.ts";
import { getOrCreate } from "../../../core/memo.ts";
import type { AgentSkill, Suite, Task, TriggerPrompt } from "../../../core/skill.ts";
import { copyTest, insiderTest, invokes } from "./leaks.ts";
import type { SUITE_RULES } from "./rules.ts";
import { countShared, fold, outlineOf, phraseOf, subjectsOf, wordCount } from "./text.ts";

type SuiteItem = TriggerPrompt | Task;

export type FaultCode = keyof typeof SUITE_RULES;

/** One prompt or task that breaks a rule, and the words in it that do. */
export interface Fault {
  code: FaultCode;
  item: SuiteItem;
  quote: string;
}

const MIN_TASK_WORDS = 10;
const MIN_COPIED_WORDS = 8;
/** Shared words are weak evidence of nearness, so negatives are judged only as a set, and not a small one. */
const MIN_NEGATIVES_JUDGED = 5;

const PLACEHOLDERS = [
  /^[^\p{L}\p{N}]*$/u,
  /^(?:todo|tbd|fixme)(?:$|\s*[:.-])|^lorem ipsum|^(?:待填写?|待补充|待定|占位符?|未定)$/,
  /^(?:<[\p{L} _-]*>|\[[\p{L} _-]*\]|\{\{?[\p{L} _-]*\}\}?)$/u,
  /^(?:(?:an?|example|sample|test|positive|negative|trigger|prompt|task|query|criterion|criteria|placeholder|string|text|foo|bar|baz|asdf|xxx+|示例|测试|任务|提示词?|テスト)[ _#-]*){1,3}\d*\.?$/,
  /^(?:your|insert|add|put|write) (?:\w+ ){0,3}(?:prompt|task|query|criteria|criterion)s? here\W*$/,
  // The wording of the format's published template.
  /^five or more (?:nearby )?prompts where|^a realistic task for the skill$|^what a grader checks in the output$/,
];
const SMALL_TALK =
  /\b(?:weather|capital of|joke|poem|haiku|who (?:won|is the president)|what time is it|how are you|meaning of life)\b|\d ?[+*] ?\d|天气|天気|首都|笑话|首诗|날씨/;

function isPlaceholder(text: string): boolean {
  const folded = fold(text).trim();
  return PLACEHOLDERS.some((pattern) => pattern.test(folded));
}

/** Every fault in a suite's prompts and tasks. Of two that repeat each other, the later is at fault. */
export function findFaults(
  skill: AgentSkill,
  { prompts, tasks }: Pick<Suite, "prompts" | "tasks">,
  neighbours: () => AgentSkill[],
): Fault[] {
  const placeholders = [...prompts, ...tasks].flatMap((item) => {
    const quote = [item.prompt, ...("criteria" in item ? item.criteria : [])].find(isPlaceholder);
    return quote === undefined ? [] : [fault("suite-placeholder", item, quote)];
  });
  const blanks = new Set(placeholders.map(({ quote }) => quote));
  const isWritten = ({ prompt }: SuiteItem): boolean => !blanks.has(prompt);
  const [writtenPrompts, writtenTasks] = [prompts.filter(isWritten), tasks.filter(isWritten)];
  const positives = writtenPrompts.filter(({ shouldTrigger }) => shouldTrigger);
  const negatives = writtenPrompts.filter(({ shouldTrigger }) => !shouldTrigger);
  return [
    ...placeholders,
    ...repeats(writtenPrompts),
    ...repeats(writtenTasks),
    ...easyPositives(skill, positives),
    ...farNegatives(skill, negatives, positives, neighbours),
    ...taskFaults(skill, writtenTasks, neighbours),
  ];
}

function fault(code: FaultCode, item: SuiteItem, quote = item.prompt): Fault {
  return { code, item, quote };
}

function repeats(items: SuiteItem[]): Fault[] {
  const sides = new Map<string, boolean>();
  const outlines = new Set<string>();
  // A number stands for an input's content, which hundreds of tasks may share.
  const contents = new Map<string, number>();
  const numberOf = (content: string): number => getOrCreate(contents, content, () => contents.size);
  const situationOf = ({ files, setup, replies, user, mocks }: Task): string =>
    files.length > 0 || setup || replies || user || mocks
      ? canonicalJson({
          files: files.map((file) => ({ ...file, content: numberOf(file.content) })),
          setup,
          replies,
          user,
          mocks,
        })
      : "";
  return items.flatMap((item) => {
    const side = "shouldTrigger" in item && item.shouldTrigger;
    const inputs = "files" in item ? situationOf(item) : "";
    const words = fold(item.prompt)
      .trim()
      .replace(/\s{2,}|[^\S ]/g, " ");
    const key = words.replace(/[.?!。]{1,3}$/, "") + inputs;
    const outline = `${side}${outlineOf(words)}${inputs}`;
    const earlier = sides.get(key);
    if (earlier !== undefined) return [fault(earlier === side ? "suite-duplicate" : "suite-contradiction", item)];
    sides.set(key, side);
    if (outlines.has(outline)) return [fault("suite-near-duplicate", item)];
    outlines.add(outline);
    return [];
  });
}

/** A name such as `pdf` is also the natural word for the subject, so it counts only when no prompt does without it. */
function easyPositives({ name, listing }: AgentSkill, positives: TriggerPrompt[]): Fault[] {
  const namePhrase = phraseOf(name);
  const phrases = positives.map(({ prompt }) => phraseOf(prompt));
  const naming = positives.filter((_, at) => phrases[at]?.includes(namePhrase));
  const outright = naming.filter(
    ({ prompt }) => invokes(prompt, name) || (name.includes("-") && fold(prompt).includes(fold(name))),
  );
  const all = naming.length === positives.length && positives.length > 1;
  const named = all ? naming : outright.length > positives.length / 2 ? outright : [];
  const description = phraseOf(listing);
  const copied = positives.filter(
    ({ prompt }, at) => description.includes(phrases[at] ?? "") && wordCount(prompt) >= MIN_COPIED_WORDS,
  );
  return [
    ...named.map((item) => fault("suite-names-skill", item)),
    ...copied.map((item) => fault("suite-copies-description", item)),
  ];
}

function farNegatives(
  skill: AgentSkill,
  negatives: TriggerPrompt[],
  positives: TriggerPrompt[],
  neighbours: () => AgentSkill[],
): Fault[] {
  if (negatives.length < MIN_NEGATIVES_JUDGED) return [];
  let strangers = negatives;
  // The listing alone clears most suites, which saves reading the positives.
  for (const own of [[skill.name, skill.listing], positives.map(({ prompt }) => prompt)]) {
    const subjects = subjectsOf(own.join("\n"));
    strangers = strangers.filter(({ prompt }) => countShared(subjectsOf(prompt), subjects) === 0);
    if (strangers.length < negatives.length / 2) return [];
  }
  const adjacent = [skill.body, ...neighbours().map(({ listing }) => listing)].map(subjectsOf);
  const far = strangers.filter(({ prompt }) => {
    const subjects = subjectsOf(prompt);
    return adjacent.every((others) => countShared(subjects, others) < 2);
  });
  const smallTalk = far.filter(({ prompt }) => SMALL_TALK.test(fold(prompt)));
  const easy = far.length > negatives.length * 0.8 || smallTalk.length >= negatives.length / 2;
  return easy ? far.map((item) => fault("suite-far-negatives", item)) : [];
}

function taskFaults(skill: AgentSkill, tasks: Task[], neighbours: () => AgentSkill[]): Fault[] {
  if (tasks.length === 0) return [];
  const isInsider = insiderTest(skill, neighbours);
  const isCopy = copyTest(skill);
  return tasks.flatMap((task) => {
    const { prompt, criteria, checks, files } = task;
    const isBare = files.length === 0 && !(task.setup || task.replies || task.user || task.mocks);
    const oneLine = isBare && !prompt.trim().includes("\n") && wordCount(prompt) < MIN_TASK_WORDS;
    const insider = criteria.flatMap((text) => text.split(/(?<=\.) (?=[A-Z])/)).find((text) => isInsider(text, task));
    const copy = files.find(({ encoding, content }) => encoding === "utf8" && isCopy(content));
    return [
      oneLine && fault("suite-one-line-task", task),
      criteria.length + checks.length === 0 && !task.reference && fault("suite-no-criteria", task),
      insider !== undefined && fault("suite-insider-criterion", task, insider),
      invokes(prompt, skill.name) && fault("suite-task-names-skill", task),
      (copy !== undefined || isCopy(prompt)) && fault("suite-gives-skill-away", task, copy?.path),
    ].filter((found) => found !== false);
  });
}
