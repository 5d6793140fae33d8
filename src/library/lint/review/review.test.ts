import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { AgentSkill, Task } from "../../../core/skill.ts";
import { reviewSuite } from "./review.ts";

const FILE = "meal-plans/benchmarks/prompts.json";
const LISTING = "Plan a week of dinners and write the shopping list. Use when someone asks what to cook.";
const BODY = `# Dinners

Ask how many people eat, then choose seven meals that share ingredients, so that nothing bought is thrown away.
Read house-rules.md and references/aisles.md first. Sign off with "happy cooking from us".

## Plate Wheel framework

\`\`\`
monday soup tuesday stew wednesday curry thursday pasta friday fish saturday pie sunday roast and then leftovers
\`\`\``;
const POSITIVES = ["what do we eat", "five cheap dinners", "groceries for us", "meals until Friday", "a family menu"];
const NEGATIVES = ["boil an egg", "book a dinner table", "is this yoghurt safe", "350F in Celsius", "plan my workouts"];
const ASK = "Plan four dinners for two adults on sixty euros, built around";
const TASKS = ["chicken", "lentils", "tofu", "salmon", "eggs", "beans"].map((food) => ({ prompt: `${ASK} ${food}.` }));

interface Parts extends Partial<AgentSkill> {
  positives?: string[];
  negatives?: string[];
  tasks?: Partial<Task>[];
}

function skillWith({ positives = POSITIVES, negatives = NEGATIVES, tasks = TASKS, ...rest }: Parts = {}) {
  const side = (prompts: string[], shouldTrigger: boolean, line: number) =>
    prompts.map((prompt, at) => ({ prompt, shouldTrigger, source: { file: FILE, line: line + at } }));
  const blank = { prompt: `${ASK} rice.`, criteria: ["Stays in budget"], files: [], checks: [], tools: null };
  const suite = {
    prompts: [...side(positives, true, 10), ...side(negatives, false, 20)],
    tasks: tasks.map((task, at) => ({ ...blank, source: { file: FILE, line: 30 + at }, ...task })),
    draftedBy: null,
    files: [FILE],
  };
  return { id: "meal-plans", name: "meal-plans", listing: LISTING, body: BODY, suite, ...rest } as AgentSkill;
}

const review = (parts: Parts, neighbours: AgentSkill[] = []) => reviewSuite(skillWith(parts), () => neighbours);
const found = (parts: Parts, neighbours?: AgentSkill[]) =>
  review(parts, neighbours).map(({ code, line }) => `${code}:${line}`);
const withTask = (task: Partial<Task>) => ({ tasks: [...TASKS, task] });
const file = (content: string) => [{ path: "notes.txt", content, encoding: "utf8" as const }];

test("a sound suite, or none, draws no remark", () => {
  expect(found({})).toEqual([]);
  expect(found({ suite: null })).toEqual([]);
});

test("one diagnostic gathers a rule's faults, with the first one's place", () => {
  expect(review({ positives: [...POSITIVES, "TODO", "...", "<prompt>"] })).toEqual([
    {
      skill: "meal-plans",
      severity: "warning",
      code: "suite-placeholder",
      file: FILE,
      line: 15,
      message: 'A prompt or a criterion is a placeholder. See "TODO" and 2 more (lines 16, 17).',
      fix: "Write the real one, or remove it.",
    },
  ]);
});

describe("size", () => {
  test.each([
    [0, ["suite-few-tasks:1"]],
    [2, ["suite-few-tasks:1"]],
    [3, ["suite-no-verdict:1"]],
    [5, ["suite-no-verdict:1"]],
    [6, []],
  ])("%i tasks", (count, expected) => expect(found({ tasks: TASKS.slice(0, count) })).toEqual(expected));

  test("each side needs five prompts, unless the skill is manual-only", () => {
    expect(found({ positives: POSITIVES.slice(1) })).toEqual(["suite-few-prompts:1"]);
    expect(found({ negatives: NEGATIVES.slice(1) })).toEqual(["suite-few-prompts:1"]);
    expect(found({ positives: [], negatives: [], manualOnly: true })).toEqual([]);
  });
});

describe("prompts", () => {
  test.each([
    ["TODO: add one", "placeholder"],
    ["Example prompt 3", "placeholder"],
    ["your prompt here", "placeholder"],
    ["five or more prompts where the skill must activate", "placeholder"],
    ["待补充", "placeholder"],
    ["What  do we eat?", "duplicate"],
    ["five cheap dinners, 2", "near-duplicate"],
    ["Plan a week of dinners and write the shopping list", "copies-description"],
    ["todo list for Sunday's cooking", null],
    ["test this menu on my kids", null],
    ["what to cook", null],
  ])("%s", (prompt, code) => {
    expect(found({ positives: [...POSITIVES, prompt] })).toEqual(code ? [`suite-${code}:15`] : []);
  });

  test("a prompt on both sides", () => {
    expect(found({ negatives: [...NEGATIVES, "a family menu"] })).toEqual(["suite-contradiction:25"]);
  });

  test("the name as ordinary words counts only when every positive has it", () => {
    const naming = POSITIVES.map((prompt) => `Meal plans: ${prompt}`);
    expect(found({ positives: naming })).toEqual(["suite-names-skill:10"]);
    expect(found({ positives: [...naming, "feed us"] })).toEqual([]);
    const outright = POSITIVES.map((prompt) => `use meal-plans: ${prompt}`);
    expect(found({ positives: [...outright, "feed us"] })).toEqual(["suite-names-skill:10"]);
  });

  test("negatives are far unless they touch the skill or a neighbour", () => {
    const negatives = ["fix my bike chain", "renew a passport", "learn the piano", "file income tax", "paint a fence"];
    expect(found({ negatives })).toEqual(["suite-far-negatives:20"]);
    expect(found({ negatives }, [skillWith({ listing: "Files an income tax return." })])).toEqual([]);
  });

  test("one near miss does not excuse a list of small talk", () => {
    const negatives = ["plan my workouts", "tell me a joke", "what's the weather", "capital of Peru", "what is 2+2"];
    expect(found({ negatives })).toEqual(["suite-far-negatives:21"]);
  });
});

describe("tasks", () => {
  test.each<[string, Partial<Task>, string | null]>([
    ["a one-liner", { prompt: "Plan some dinners." }, "one-line-task"],
    ["a one-liner with a file", { prompt: "Plan some dinners.", files: file("rice") }, null],
    ["a repeat", { prompt: `${ASK} tofu.` }, "duplicate"],
    ["a repeat on other input", { prompt: `${ASK} tofu.`, files: file("rice") }, null],
    ["a placeholder criterion", { criteria: ["TBD"] }, "placeholder"],
    ["no criteria", { criteria: [] }, "no-criteria"],
    ["only checks", { criteria: [], checks: [{ type: "json" }] }, null],
    ["asking for the skill", { prompt: `With the meal-plans skill: ${ASK} rice.` }, "task-names-skill"],
    ["a slash command", { prompt: `/meal-plans ${ASK} rice.` }, "task-names-skill"],
    ["the body as a file", { files: file(BODY.toUpperCase()) }, "gives-skill-away"],
    ["the body in the prompt", { prompt: `${ASK} rice. ${BODY}` }, "gives-skill-away"],
    ["the body's example as a file", { files: file(BODY.split("```")[1]!) }, null],
    ["a file that the prompt names", { prompt: `${ASK} house-rules.md`, criteria: ["Obeys house-rules.md"] }, null],
  ])("%s", (_, task, code) => expect(found(withTask(task))).toEqual(code ? [`suite-${code}:36`] : []));

  test.each([
    ["Uses the skill's method", true],
    ["Follows SKILL.md", true],
    ["Defers to the wine skill", true],
    ["Checks for house-rules.md", true],
    ["Reads references/aisles.md", true],
    ["Applies the Plate Wheel framework", true],
    ['Ends with "Happy cooking from us"', true],
    ["按照技能中的步骤输出", true],
    ["Suits the skill level of a beginner", false],
    ["Teaches a knife skill", false],
    ["Uses a sensible framework", false],
    ["Suggests a wine", false],
  ])("criterion: %s", (criterion, insider) => {
    expect(found(withTask({ criteria: [criterion] }), [skillWith({ name: "wine" })])).toEqual(
      insider ? ["suite-insider-criterion:36"] : [],
    );
  });

  test("a skill about skills may speak of them", () => {
    expect(found({ name: "skill-writer", ...withTask({ criteria: ["The skill has a SKILL.md"] }) })).toEqual([]);
  });
});

describe("Chinese", () => {
  const chinese = {
    name: "周菜单",
    listing: "规划一周的晚餐并生成购物清单。当用户询问做什么菜时使用。",
    positives: ["这周吃什么", "安排五顿便宜的晚餐", "列个买菜单子", "到周五的饭怎么安排", "四口之家的食谱"],
    negatives: ["鸡蛋煮多久", "订一家晚餐餐厅", "酸奶过期还能喝吗", "规划一周的健身", "烤箱温度换算"],
    ...withTask({ prompt: "请为两个大人安排四顿晚餐，预算三百元，不吃海鲜，并列出要买的东西。" }),
  };

  test("a sound suite passes", () => expect(found(chinese)).toEqual([]));

  test("an easy one is flagged by the same rules", () => {
    const easy = {
      positives: chinese.positives.map((prompt) => `用周菜单看看${prompt}`),
      negatives: ["今天天气怎么样", "帮我修自行车", "法国的首都是哪里", "讲个笑话", "如何办理护照"],
      ...withTask({ prompt: "安排晚餐。" }),
    };
    expect(found({ ...chinese, ...easy })).toEqual([
      "suite-names-skill:10",
      "suite-far-negatives:20",
      "suite-one-line-task:36",
    ]);
  });
});

test("no text makes the review throw or report an error", () => {
  const text = fc.oneof(fc.string({ unit: "binary" }), fc.string());
  const texts = fc.array(text, { maxLength: 7 });
  const tasks = fc.array(fc.record({ prompt: text, criteria: texts, files: text.map(file) }));
  const parts = fc.record({ name: text, listing: text, body: text, positives: texts, negatives: texts, tasks });
  fc.assert(
    fc.property(parts, (each) => review(each).every(({ severity }) => severity !== "error")),
    { seed: 4, numRuns: 150 },
  );
});
