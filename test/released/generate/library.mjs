const text = (content) => ({ text: typeof content === "string" ? content : `${JSON.stringify(content, null, 1)}\n` });
const skill = (name, description, body) =>
  text(`---\nname: ${name}\ndescription: ${description}\nlicense: MIT\n---\n\n${body}\n`);

const MEALS = "skills/kitchen/meal-planner";
const GROCERIES = "skills/kitchen/grocery-list";
const BODY = "Read [the staples](references/staples.md), and size portions with `scripts/portions.sh`. Crème is dear.";

const CONFIG = `profile:
  model: compat:m
  judge: compat:j
tools:
  - tools/shout.ts
severities:
  suite-few-prompts: off
  suite-few-tasks: off
  suite-no-verdict: off
  suite-one-line-task: off
`;

const SHOUT = `import { Skill, type SkillInput } from "skillgauge/tools";

export default class extends Skill {
  protected createManifest() {
    const inputSchema = { type: "object", required: ["text"], properties: { text: { type: "string" } } };
    return { name: "shout", version: "1.0.0", description: "Upper-case a text", inputSchema };
  }
  async run(input: SkillInput) {
    return { success: true, data: String(input.get("text")).toUpperCase() };
  }
}
`;

const AGENT = `import { readFileSync, writeFileSync } from "node:fs";

const { kind, prompt, skills, use_skill } = JSON.parse(readFileSync(0, "utf8"));
const print = (event) => console.log(JSON.stringify(event));
const name = /^Use the (\\S+) skill/.exec(prompt)?.[1] ?? (prompt.includes("cook") ? "meal-planner" : null);
if (kind === "trigger" && skills.some((skill) => skill.name === name)) print({ type: "skill", name });
if (kind === "answer") writeFileSync("menu.md", use_skill ? "Lentil soup" : "Toast");
const winner = /<answer_a>\\s+(THRIFTY|Bring a pan)/.test(prompt) ? "A" : "B";
const answer = use_skill ? "THRIFTY menu." : "Plain menu.";
const text = prompt.includes("<answer_a>") ? JSON.stringify({ reasoning: "Scripted.", winner }) : answer;
print({ type: "answer", text, usage: { input: 100, output: 10 } });
`;

/** The scripted model reads each task's fate from its prompt. */
const TASKS = [
  {
    prompt: "Write menu.md for two from what pantry.csv lists.",
    criteria: ["Uses what is in stock", "Feeds two"],
    files: ["pantry.csv", { path: "notes/diet.txt", content: "No nuts." }],
    tools: ["read_file", "write_file"],
    checks: [
      { type: "file_exists", path: "*.md" },
      { type: "contains", value: "lentil", ignore_case: true, file: "menu.md" },
    ],
  },
  {
    prompt: "Suggest a Sunday lunch, which varies with the season.",
    criteria: ["Is cheap"],
    checks: [{ type: "regex", pattern: "^THRIFTY" }],
  },
  {
    prompt: "Name tonight's dish for the chalkboard.",
    criteria: ["Is short"],
    tools: [],
    checks: [{ type: "not_contains", value: "Poor" }],
  },
  { prompt: "Offer either rice or pasta as a side.", criteria: ["Picks one"], tools: [] },
  {
    prompt: "Repeat the word supper.",
    criteria: ["Says it once"],
    tools: [],
    checks: [{ type: "max_length", value: 9 }],
  },
];

const FILES = {
  "skillgauge.yaml": text(CONFIG),
  "tiers.yaml": text("core:\n  - meal-planner\nverified: []\n"),
  "tools/shout.ts": text(SHOUT),
  "agent.mjs": text(AGENT),
  "tool-use.json": text([
    {
      task: "Copy a.txt to b.txt.",
      files: { "a.txt": "heron" },
      multi_turn: true,
      available_skills: ["read_file", "write_file"],
      expected_actions: [
        { skill: "read_file", input: { path: "a.txt" } },
        { skill: "write_file", input: { path: "b.txt", content: "heron" } },
      ],
    },
    {
      task: "Put hello in capitals.",
      available_skills: ["shout"],
      forbidden_skills: ["read_file"],
      expected_actions: [{ skill: "shout", input: { text: "hello" } }],
    },
  ]),
  [`${MEALS}/SKILL.md`]: skill("meal-planner", "Plan dinners. Use when asked what to cook.", `# Method\n\n${BODY}`),
  [`${MEALS}/LICENSE`]: text("MIT\n"),
  [`${MEALS}/references/staples.md`]: text("Lentils\r\nRice\r\n"),
  [`${MEALS}/assets/plate.bin`]: { base64: "AP/+AQ0KAg==" },
  [`${MEALS}/scripts/portions.sh`]: { ...text("#!/bin/sh\necho 2 portions\n"), executable: true },
  [`${MEALS}/benchmarks/pantry.csv`]: text("item,grams\r\nlentils,500\r\n"),
  [`${MEALS}/benchmarks/prompts.json`]: text({
    should_trigger: [
      "what should I cook tonight",
      "ideas to buy for and eat over a week",
      "guests come Friday and I must cook",
      "I cook for one and am bored",
      "cook something from leftovers?",
    ],
    should_not_trigger: [
      "which red goes with lamb",
      "who was Captain cook",
      "my oven door is stuck",
      "book a table for six",
      "how many calories has an egg",
    ],
    tasks: TASKS,
  }),
  [`${GROCERIES}/SKILL.md`]: skill("grocery-list", "List groceries. Use when asked what to buy.", "# Method\n\nSort."),
  [`${GROCERIES}/benchmarks/prompts.json`]: text({
    tasks: [{ prompt: "Shout what is missing.", criteria: ["Is in capitals"], tools: ["shout"] }],
  }),
  [`${GROCERIES}/evals/evals.json`]: text({
    skill_name: "grocery-list",
    evals: [{ id: 1, prompt: "List a picnic's food.", expected_output: "A list", assertions: ["Is sorted by aisle"] }],
  }),
  [`${GROCERIES}/evals/trigger_set.json`]: text([
    { query: "what do I buy for a picnic", should_trigger: true },
    { query: "when does the market open", should_trigger: false },
  ]),
  "skills/wine-notes/SKILL.md": skill("wine-notes", "Describe wines. Use when asked about a bottle.", "Be brief."),
};

export const COMMITS = [
  {
    date: "2026-01-10T12:00:00Z",
    files: { ...FILES, [`${MEALS}/SKILL.md`]: skill("meal-planner", "Plan dinners. Use when hungry.", BODY) },
  },
  { date: "2026-01-15T12:00:00Z", files: { [`${MEALS}/SKILL.md`]: FILES[`${MEALS}/SKILL.md`] } },
];
