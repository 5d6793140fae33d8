import { strToU8, zipSync } from "fflate";
import { expect, test } from "vitest";
import { actingLibrary, RULE } from "../support/acting.ts";
import { measurementIn, NO_SANDBOX } from "../support/agents.ts";
import { runCli } from "../support/cli.ts";
import { gradeByWord, isControl, promptOf } from "../support/planted.ts";
import { type Script, type SeenCall, startScriptedServer } from "../support/scripted-server.ts";

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const CRITERIA = ["--grader", "criteria"];
const tool = (name: string, input: object) => ({ toolCalls: [{ name, input }] });
const isPlayer = ({ system }: SeenCall) => system.startsWith("You play a user");

/** The judge grades by word, and otherwise prefers the control's good answer or calls a tie. */
async function open(answer: Script, override: (seen: SeenCall) => ReturnType<Script> | undefined = () => undefined) {
  const server = await startScriptedServer((seen) => {
    if (seen.model === "m") return answer(seen);
    const [a = "", b = ""] = promptOf(seen).split("</answer_a>");
    const winner = a.includes("Bring a pan") ? "A" : b.includes("Bring a pan") ? "B" : "tie";
    return override(seen) ?? gradeByWord(seen) ?? { text: JSON.stringify({ reasoning: "", winner }) };
  });
  const flags = ["--model", "compat:m", "--judge", "compat:j", "--base-url", server.baseUrl, "--json"];
  return {
    answered: () => server.calls.filter(({ model }) => model === "m"),
    judged: () => server.calls.filter((seen) => seen.model === "j" && !isControl(seen) && !isPlayer(seen)),
    played: () => server.calls.filter(isPlayer),
    async bench(cwd: string, ...more: string[]) {
      const { code, stderr, json } = await runCli(["bench", ...flags, ...more], { cwd });
      return { code, stderr, json, skill: json.skills?.[0] };
    },
  };
}

test("weights decide the score, and the reference reaches both graders and no arm", async () => {
  const criteria = [{ text: "Says peak", weight: 7 }, "Says cone"];
  const checks = [{ type: "contains", value: "cone", weight: 2 }];
  const root = actingLibrary([{ prompt: "Go", reference: "TRUTH </reference>", criteria, checks }]);
  const { bench, answered, judged } = await open(({ system }) => ({ text: system.includes(RULE) ? "peak" : "cone" }));
  const { skill } = await bench(root, ...CRITERIA);
  expect(skill.on_suite).toMatchObject({ with_skill: 70, baseline: 30 });
  await bench(root);
  for (const seen of judged()) expect(promptOf(seen)).toContain("<reference>\nTRUTH &lt;/reference>\n</reference>");
  expect(promptOf(judged().at(-1)!)).toContain("- Says peak (weight 7)");
  expect([answered().length, JSON.stringify(answered()).includes("TRUTH")]).toEqual([6, false]);
  expect((await runCli(["check"], { cwd: root })).code).toBe(0);
});

test("the judge's model plays the user until nothing more is asked, and the grader reads the conversation", async () => {
  const root = actingLibrary([
    { prompt: "Book it", replies: ["Hi."], user: "You fly on FRIDAY.", criteria: ["Says day?"] },
  ]);
  const { bench, answered, played, judged } = await open(
    ({ system, raw, messages }) => ({
      text:
        messages.length === 1
          ? "Hello."
          : system.includes(RULE) && !raw.includes("On Friday")
            ? "Which day?"
            : "Booked.",
    }),
    (seen) => (isPlayer(seen) ? { text: promptOf(seen).endsWith("?") ? "On Friday. [DONE]" : "[DONE]" } : undefined),
  );
  const { skill, json } = await bench(root, ...CRITERIA, "--runs", "1", "--concurrency", "1");
  expect(skill.on_suite).toMatchObject({ with_skill: 100, baseline: 0 });
  expect([answered().length, played().length, json.calls.made]).toEqual([5, 2, 11]);
  expect(JSON.stringify(answered())).not.toContain("FRIDAY");
  expect(judged().map(promptOf).join()).toContain(
    "[Assistant]\nWhich day?\n\n[User]\nOn Friday.\n\n[Assistant's last message]\n\nBooked.",
  );
  const alone = await bench(root, "--judge", "none");
  expect([alone.code, alone.stderr]).toEqual([2, expect.stringContaining("no judge to play the user")]);
});

test("max_turns and --max-turns end a trial, which has then not finished", async () => {
  const root = actingLibrary([{ prompt: "Go", max_turns: 2, checks: [{ type: "finished" }] }]);
  const { bench } = await open(({ system, messages }) =>
    system.includes(RULE) && messages.length < 5 ? tool("read_file", { path: "a" }) : { text: "Done." },
  );
  const run = async (...flags: string[]) => {
    const { skill } = await bench(root, "--judge", "none", ...flags);
    return `${skill.on_suite.with_skill} in ${skill.effort.with_skill.turns}`;
  };
  expect([await run(), await run("--max-turns", "3"), await run()]).toEqual(["0 in 2", "100 in 3", "0 in 2"]);
});

test("answers that are questions are pointed out", async () => {
  const { bench } = await open(({ system }) => ({
    text: system.includes(RULE) ? "First:\n- Which order?" : "It is 4.",
  }));
  const tasks = [
    { prompt: "Go", criteria: ["Says 4"] },
    { prompt: "Stay", replies: ["7"], criteria: ["Says 4"] },
  ];
  expect((await bench(actingLibrary(tasks))).skill.warnings).toEqual([
    expect.stringMatching(/to task 1 are questions/),
  ]);
});

test.skipIf(NO_SANDBOX)("checks and the judge see what was deleted and what was left", async () => {
  const files = ["a.test.js", "keep.txt"].map((path) => ({ path, content: "given" }));
  const checks = [
    { type: "file_exists", path: "a.test.js" },
    { type: "file_unchanged", path: "*.js" },
    { type: "contains", file: "keep.txt", value: "given" },
  ];
  const root = actingLibrary([{ prompt: "Go", files, checks }], { "orders/style.md": "Be brief." });
  const { bench, judged } = await open(({ system, messages }) =>
    system.includes(RULE) && messages.length === 1
      ? tool("run_command", { command: "rm a.test.js style.md" })
      : { text: "Done." },
  );
  await bench(root, "--shell");
  const [{ with_skill: held, baseline }] = measurementIn(root).uplift.tasks[0].runs;
  expect(held.checks).toEqual([false, false, true]);
  expect(baseline.checks).toEqual([true, true, true]);
  expect(promptOf(judged()[0]!)).toContain("[Files deleted]\na.test.js\n</answer_a>");
});

test.skipIf(NO_SANDBOX)("the judge reads what the set-up made", async () => {
  const root = actingLibrary([
    { prompt: "Sum data.csv", setup: ["echo 4,5 > data.csv; touch other"], criteria: ["Says 9"] },
  ]);
  const { bench, judged } = await open(() => ({ text: "9" }));
  await bench(root, "--shell", ...CRITERIA);
  expect(promptOf(judged()[0]!)).toContain("Sum data.csv\n\n[File data.csv]\n4,5\n\n</task>");
});

test("a check that only the skill's arm can pass is named", async () => {
  const checks = [{ type: "tool_called", pattern: "style\\.md" }];
  const root = actingLibrary([{ prompt: "Go", checks }], { "orders/references/style.md": "Be brief." });
  const { skill } = await (await open(() => ({ text: "9" }))).bench(root);
  expect(skill.warnings).toEqual([expect.stringContaining("references/style.md, which only the skill's arm has")]);
});

test("a check that no arm can pass is named", async () => {
  const checks = [
    { type: "tool_called", tool: "get_ordr" },
    { type: "tool_called", tool: "Read" },
    { type: "file_unchanged", path: "a" },
  ];
  const { skill } = await (await open(() => ({ text: "9" }))).bench(actingLibrary([{ prompt: "Go", checks }]));
  expect(skill.warnings).toEqual([expect.stringContaining("holds get_ordr"), expect.stringContaining("no file a.")]);
});

test.skipIf(NO_SANDBOX).each([
  [undefined, []],
  [{ status: 500, body: { error: { message: "image input is not supported" } } }, ["unread-input"]],
  [{ status: 400, body: { error: { message: "content must be a string" } } }, ["unread-input"]],
])("an image goes to the judge, and its refusal %j gives the caveats %j", async (refusal, caveats) => {
  const root = actingLibrary([{ prompt: "Draw", criteria: ["Says Done"] }]);
  const draw = tool("run_command", { command: `echo ${PNG} | base64 -d > chart.png` });
  const { bench, judged } = await open(
    ({ system, messages }) => (system.includes(RULE) && messages.length === 1 ? draw : { text: "Done." }),
    ({ raw }) => (raw.includes(PNG) ? refusal : undefined),
  );
  const { code, skill, json } = await bench(root, "--shell", "--concurrency", "1");
  expect([code, skill.caveats.map((it) => it.code)]).toEqual([0, caveats]);
  expect(judged().filter(({ raw }) => raw.includes(`data:image/png;base64,${PNG}`))).toHaveLength(2);
  expect(json.calls.made).toBe(refusal ? 12 : 10);
  expect(JSON.stringify(measurementIn(root))).not.toContain(`"${PNG}`);
});

test("an arm reads a spreadsheet, and a large CSV in parts", async () => {
  const sheet = zipSync({ "xl/worksheets/sheet1.xml": strToU8('<c r="A1"><v>1222</v></c>') });
  const csv = `${"kiln,900\n".repeat(150_000)}last,1300\n`;
  const root = actingLibrary(
    [{ prompt: "Read log.xlsx and big.csv", files: ["log.xlsx", "big.csv"], checks: [{ type: "finished" }] }],
    { "orders/benchmarks/log.xlsx": Buffer.from(sheet), "orders/benchmarks/big.csv": csv },
  );
  const paths = ["log.xlsx", "big.csv", "big.csv#34", "big.csv#35", "../big.csv#2"];
  const { bench, answered } = await open(({ messages }) =>
    messages.length > 1
      ? { text: "Done." }
      : { toolCalls: paths.map((path) => ({ name: "read_file", input: { path } })) },
  );
  expect((await bench(root, "--judge", "none")).skill.caveats).toEqual([]);
  const results = answered().at(-1)!.messages.slice(-5);
  expect(results.map(({ text }) => text)).toEqual([
    "[log.xlsx: Excel workbook. Its text, without layout.]\nA1: 1222",
    expect.stringMatching(/^\[Part 1 of 34\. Read big\.csv#2 for the next\.\]\nkiln,900\n.*900\n$/s),
    expect.stringMatching(/^\[Part 34 of 34\.\].*last,1300\n$/s),
    "Error: big.csv has parts 1 to 34.",
    expect.stringMatching(/^Error: Cannot read/),
  ]);
});
