import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { type Files, project, skillFile, writeFiles } from "../../../test/support/project.ts";
import { type Model, type ModelRequest, NO_USAGE } from "../../core/model.ts";
import { type Failed, fail, succeed } from "../../core/outcome.ts";
import { loadLibrary } from "../../library/library.ts";
import { suiteSchema } from "../../library/suites/schema.ts";
import { type DraftOptions, draftPrompts, draftSuite } from "./draft.ts";

const SUITE = "meals/benchmarks/prompts.json";
const SMALL = { prompts: 5, tasks: 6 };

const word = (n: number) => `z${n.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[Number(digit)]!)}o`;
const task = (n: number, criteria = ["Stays in budget"]) => ({
  prompt: `Plan four dinners for two adults on sixty euros, built around ${word(n)}.`,
  criteria,
});

interface Call {
  part: string;
  count: number;
  text: string;
  run: number;
  request: ModelRequest;
}

/** Gives as many sound items as were asked for, all new in each run. */
function sound({ part, count, run }: Call) {
  const item = (n: number) =>
    part === "tasks" ? task(n) : `${part.length > 14 ? "order" : "cook"} dinners ${word(n)}`;
  return { [part]: Array.from({ length: count }, (_, at) => item(run * 20 + at)) };
}

function scripted(script: (call: Call) => object | string | Failed = sound, server = "http://127.0.0.1") {
  const calls: Call[] = [];
  const model: Model = {
    id: "compat:writer",
    server,
    paid: false,
    async generate(request, { run }) {
      const [part, list] = Object.entries(request.replySchema!.properties as Record<string, { maxItems: number }>)[0]!;
      const call = { part, count: list.maxItems, text: JSON.stringify(request.messages.at(-1)), run, request };
      calls.push(call);
      const reply = script(call);
      if (typeof reply === "object" && "failure" in reply) return reply;
      const text = typeof reply === "string" ? reply : JSON.stringify(reply);
      return succeed({ text, toolCalls: [], finish: "stop", rawFinish: null, usage: NO_USAGE });
    },
  };
  return { model, calls };
}

function setUp(files: Files = {}) {
  const root = project({
    "tiers.yaml": "core: []\n",
    "meals/SKILL.md": skillFile("meals", {
      description: "Plans dinners. Use when asked what to cook.",
      body: "# Leftovers\n\nAlways mention saffron.",
    }),
    "wine/SKILL.md": skillFile("wine", { description: "Pairs bottles with dinners. Use when choosing a drink." }),
    ...files,
  });
  const load = async () => {
    const library = await loadLibrary(root);
    return [library.skills.find(({ id }) => id === "meals")!, library] as const;
  };
  const draft = async (model: Model, options: DraftOptions = SMALL) => draftSuite(...(await load()), model, options);
  const text = () => readFileSync(join(root, SUITE), "utf8");
  return { root, load, draft, text, written: () => JSON.parse(text()) };
}

test("drafts 10 + 10 prompts and 20 tasks that load and pass review", async () => {
  const { draft, written, root } = setUp();
  const { model, calls } = scripted();
  const result = (await draft(model, {}))!;
  expect(result).toMatchObject({ path: join(root, SUITE), diagnostics: [] });
  expect(result.added).toEqual({ should_trigger: 10, should_not_trigger: 10, tasks: 20 });
  expect(result.skill.suite).toMatchObject({ draftedBy: "compat:writer", tasks: { length: 20 } });
  expect(suiteSchema.parse(written()).drafted_by).toBe("compat:writer");
  expect(calls).toHaveLength(6);
});

test("the model sees the body's headings but not its text, and neighbours for near misses alone", async () => {
  const { model, calls } = scripted();
  await setUp().draft(model);
  expect(calls.every(({ text }) => text.includes("Leftovers") && !text.includes("saffron"))).toBe(true);
  expect(calls.filter(({ text }) => text.includes("Pairs bottles")).map(({ part }) => part)).toEqual([
    "should_not_trigger",
  ]);
});

test("the embedded model gets small batches, and its echoes of the examples are dropped", async () => {
  const { draft, written } = setUp();
  const { model, calls } = scripted((call) => {
    const example = call.request.messages[1]!;
    if (call.run === 1 && "text" in example) return example.text;
    return sound({ ...call, run: call.run + (call.text.includes("Pairs bottles") ? 50 : 0) });
  }, "embedded");
  expect((await draft(model))?.added).toEqual({ should_trigger: 5, should_not_trigger: 5, tasks: 6 });
  expect(Math.max(...calls.map(({ count }) => count))).toBe(3);
  expect(JSON.stringify(written())).not.toMatch(/chain|brake|tyre/);
});

describe("review", () => {
  test("what fails is redone, and the model is told why", async () => {
    const { draft, written } = setUp();
    const flawed = [
      task(1),
      task(1),
      { ...task(3), prompt: `${task(3).prompt} `.repeat(5) },
      task(2, ["Follows the skill's order"]),
      { prompt: "Plan dinner.", criteria: ["Is tasty"] },
      { prompt: "Plan four dinners for two adults from the attached file of our recipes.", criteria: ["Is tasty"] },
    ];
    const { model, calls } = scripted((call) => (call.run === 1 ? flawed : sound(call)));
    await draft(model, { prompts: 0, tasks: 5 });
    expect(written().tasks).toEqual([1, 40, 41, 42, 43].map((n) => task(n)));
    expect(calls[1]?.text).toMatch(/repeats an earlier one.*only by reading the skill.*ten words.*needs material/);
  });

  test("positives that all name the skill are replaced", async () => {
    const { draft, written } = setUp();
    const naming = [1, 2, 3, 4, 5].map((n) => `use the meals skill for ${word(n)}`);
    const { model } = scripted((call) => (call.part === "should_trigger" && call.run === 1 ? naming : sound(call)));
    await draft(model);
    expect(written().should_trigger.join()).not.toContain("meals");
  });

  test("redos are bounded, and what is still weak is kept and reported", async () => {
    const { model, calls } = scripted(({ run }) => [{ prompt: `Cook ${word(run)}.`, criteria: ["Is tasty"] }]);
    const result = await setUp().draft(model, { prompts: 0, tasks: 10 });
    expect(calls).toHaveLength(6);
    expect(result?.added.tasks).toBe(6);
    expect(result?.diagnostics.map(({ code }) => code)).toEqual(["suite-few-prompts", "suite-one-line-task"]);
  });

  test.each([
    ["junk", () => "I would rather not.", /no usable prompt or task/],
    ["placeholders", ({ part }: Call) => ({ [part]: ["…", "TODO"] }), /no usable prompt or task/],
    ["a late failure", (call: Call) => (call.part === "tasks" ? fail("quota", "No quota.") : sound(call)), /No quota/],
  ])("%s writes nothing", async (_, script, message) => {
    const { draft, root } = setUp();
    await expect(draft(scripted(script).model)).rejects.toMatchObject({
      code: "incomplete",
      message: expect.stringMatching(message),
    });
    expect(readdirSync(join(root, "meals"))).toEqual(["SKILL.md"]);
  });
});

describe("an existing suite", () => {
  test("in another format counts, so only its missing half is drafted", async () => {
    const { draft, written } = setUp({ "meals/evals/evals.json": { evals: [task(1), task(2)] } });
    const result = await draft(scripted().model);
    expect(Object.keys(written())).toEqual(["drafted_by", "should_trigger", "should_not_trigger"]);
    expect(result?.skill.suite?.tasks).toHaveLength(2);
  });

  test("that lacks nothing causes no call", async () => {
    const { draft } = setUp({ [SUITE]: { should_trigger: ["a"], should_not_trigger: ["b"], tasks: [task(1)] } });
    const { model, calls } = scripted();
    expect([await draft(model), calls]).toEqual([null, []]);
  });

  test.each(["utf8", "utf16le"] as const)("in %s keeps its comments, keys and line ends", async (encoding) => {
    const before =
      '\uFEFF{\r\n\t// mine\r\n\t"shouldTrigger": "café dinners",\r\n\t"tasks": [],\r\n\t"note": 1,\r\n}\r\n';
    const { draft, text } = setUp({ [SUITE]: Buffer.from(before, encoding) });
    const suite = (await draft(scripted().model, { ...SMALL, topUp: true }))?.skill.suite;
    expect(suite).toMatchObject({ prompts: { length: 10, 0: { prompt: "café dinners" } }, tasks: { length: 6 } });
    expect(text()).toMatch(/\t\/\/ mine\r\n.*\t"note": 1,\r\n/s);
    expect(text()).not.toMatch(/[^\r]\n/);
  });

  test("that is not valid UTF-8 is refused before any call", async () => {
    const { draft } = setUp({ [SUITE]: Buffer.from('{"should_trigger": ["caf\xE9"]}', "latin1") });
    const { model, calls } = scripted();
    await expect(draft(model)).rejects.toMatchObject({ code: "cannot-edit", hint: expect.stringContaining("UTF-8") });
    expect(calls).toEqual([]);
  });

  test("is topped up with new items", async () => {
    const { draft, written } = setUp();
    await draft(scripted().model);
    const before = written();
    const result = await draft(scripted().model, { prompts: 5, tasks: 9, topUp: true });
    expect(result).toMatchObject({ added: { should_trigger: 0, tasks: 3 }, diagnostics: [] });
    expect(written()).toEqual({ ...before, tasks: [...before.tasks, ...Array(3).fill(expect.anything())] });
  });

  test("is replaced by force, in the lists asked for", async () => {
    const { draft, written } = setUp({ [SUITE]: { should_trigger: ["mine"], tasks: [task(1)] } });
    await draft(scripted().model, { prompts: 0, tasks: 1, force: true });
    expect(written()).toEqual({ should_trigger: ["mine"], tasks: [task(20)], drafted_by: "compat:writer" });
  });

  test("that is edited during the draft keeps the edit", async () => {
    const { draft, written, root } = setUp();
    const { model } = scripted((call) => {
      writeFiles(root, { [SUITE]: { tasks: [task(1)] } });
      return sound(call);
    });
    await draft(model, { prompts: 0, tasks: 1 });
    expect(written().tasks).toEqual([task(1), task(20)]);
  });

  test.each([
    ["suite-unreadable", '{"tasks": ['],
    ["suite-exists", JSON.stringify({ evals: [task(1)] })],
    ["suite-exists", JSON.stringify([task(1)])],
  ])("that cannot be added to (%s) needs force", async (code, content) => {
    const { draft, text } = setUp({ [SUITE]: content });
    const { model, calls } = scripted();
    await expect(draft(model)).rejects.toMatchObject({ code });
    expect([text(), calls]).toEqual([content, []]);
    expect((await draft(model, { ...SMALL, force: true }))?.diagnostics).toEqual([]);
  });
});

test("a manual-only skill gets tasks alone", async () => {
  const manual = skillFile("meals").replace("\n---", "\ndisable-model-invocation: true\n---");
  const result = await setUp({ "meals/SKILL.md": manual }).draft(scripted().model);
  expect(result?.added).toEqual({ should_trigger: 0, should_not_trigger: 0, tasks: 6 });
});

test("nothing is written through a link", async () => {
  const { draft, root } = setUp();
  const elsewhere = project();
  symlinkSync(elsewhere, join(root, "meals/benchmarks"));
  await expect(draft(scripted().model, { force: true })).rejects.toMatchObject({ code: "suite-linked" });
  expect(readdirSync(elsewhere)).toEqual([]);
});

test("with an output folder the library is untouched, and an edited copy is not overwritten", async () => {
  const { draft, root } = setUp();
  const options = { ...SMALL, out: project() };
  const result = await draft(scripted().model, options);
  expect(result).toMatchObject({ path: join(options.out, SUITE), skill: { suite: { tasks: { length: 6 } } } });
  expect(existsSync(join(root, SUITE))).toBe(false);
  expect(await draft(scripted().model, options)).toEqual(result);
  writeFiles(options.out, { [SUITE]: "{}" });
  await expect(draft(scripted().model, options)).rejects.toMatchObject({ code: "suite-exists" });
});

test("prompts to tune on are apart from the suite's, which the model never sees", async () => {
  const held = "held out dinners";
  const { load, text } = setUp({ [SUITE]: { should_trigger: [held] } });
  const before = text();
  const { model, calls } = scripted((call) => [held, ...sound(call)[call.part]!]);
  const outcome = await draftPrompts(...(await load()), model, 12);
  const prompts = outcome.ok ? outcome.value : [];
  expect([prompts.length, prompts.filter(({ shouldTrigger }) => shouldTrigger).length]).toEqual([24, 12]);
  expect(JSON.stringify([prompts, calls])).not.toContain(held);
  expect(text()).toBe(before);
});
