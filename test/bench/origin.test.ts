import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "libsql";
import { describe, expect, test } from "vitest";
import {
  filesUnder,
  ID,
  kindOf,
  measurementIn,
  PLANTED,
  plantedLibrary,
  plantedReply,
  plantedServer,
  promptOf,
  SKILL_FILE,
  SUITE_FILE,
} from "../support/planted.ts";
import { commitAll, git, skillFile } from "../support/project.ts";

const UPLIFT = [ID, "--only", "uplift"];

/** A server whose `served` can be swapped, and whose answers say who gave them. */
async function swappable() {
  const state = { served: "/srv/models/small.gguf" };
  const server = await plantedServer((call) => {
    const reply = plantedReply(call) as { text?: string };
    return {
      ...reply,
      ...(kindOf(call) === "answer" && { text: `${reply.text} by ${state.served.slice(-10)}` }),
      served: state.served,
    };
  });
  return { server, state, root: plantedLibrary() };
}

const answersIn = (root: string) =>
  measurementIn(root).uplift.tasks.flatMap(({ runs }) => runs.flatMap((run) => [run.with_skill, run.baseline]));

describe("the model that answered", () => {
  test("is recorded without its folder, and its replies are not compared with its successor's", async () => {
    const { server, state, root } = await swappable();
    await server.bench(root, ID);
    const served = expect.stringMatching(/^small\.gguf@\w{6}$/);
    expect(measurementIn(root)).toMatchObject({ trigger: { served }, uplift: { served, judge_served: served } });

    state.served = "large.gguf";
    appendFileSync(join(root, SKILL_FILE), "Thanks.\n");
    const { json, stderr } = await server.bench(root, ...UPLIFT);
    expect(json.skills[0].uplift).toMatchObject(PLANTED.uplift);
    expect(stderr).toMatch(/now answered by large.gguf, not small.gguf@/);
    expect(answersIn(root).map(({ text, served }) => [text.slice(-10), served])).toEqual(
      Array(40).fill(["large.gguf", "large.gguf"]),
    );
    const again = await server.bench(root, ID);
    expect([again.json.calls.made, again.json.skills[0].warnings]).toMatchObject([
      0,
      [expect.stringContaining("measured on small.gguf")],
    ]);
  });

  test("is the same for answers on file and for a run that is added to them", async () => {
    const { server, state, root } = await swappable();
    await server.bench(root, ...UPLIFT);
    rmSync(join(root, ".skillgauge"), { recursive: true });
    state.served = "large.gguf";
    await server.bench(root, ...UPLIFT, "--all-runs");
    expect(new Set(answersIn(root).map(({ text }) => text.slice(-10)))).toEqual(new Set(["large.gguf"]));
  });

  test("may not change during a run", async () => {
    const server = await plantedServer((call) => ({
      ...(plantedReply(call) as object),
      served: call.index < 12 ? "a" : "b",
    }));
    const { code, json } = await server.bench(plantedLibrary(), ...UPLIFT, "--concurrency", "1");
    expect([code, json.skills[0].uplift, json.skills[0].unmeasured.quality_uplift.code, server.calls.length]).toEqual([
      3,
      null,
      "model-changed",
      13,
    ]);
  });
});

test("a current measurement from another server gets a warning, and holds neither address", async () => {
  const [root, first, second] = [plantedLibrary(), await plantedServer(), await plantedServer()];
  await first.bench(root, ID);
  expect((await first.bench(root, ID)).json.skills[0].warnings).toEqual([]);
  const { json } = await second.bench(root, ID);
  expect([json.calls.made, json.skills[0].warnings]).toEqual([0, [expect.stringContaining("on another server")]]);
  expect(JSON.stringify(filesUnder(join(root, "measurements")))).not.toContain("127.0.0.1");
});

describe("a trial store", () => {
  test("is refused while git tracks it", async () => {
    const [root, server] = [plantedLibrary(), await plantedServer()];
    await server.bench(root, ...UPLIFT);
    commitAll(root);
    expect((await server.bench(root, ...UPLIFT)).code).toBe(0);
    git(root, ["add", "--force", ".skillgauge/trials.db"]);
    const { code, json } = await server.bench(root, ...UPLIFT, "--fresh");
    expect([code, json.error]).toMatchObject([
      2,
      { code: "store-tracked", hint: expect.stringContaining("git rm --cached") },
    ]);
  });

  test("gives no reply that is dated in the future, and replaces it", async () => {
    const [root, server] = [plantedLibrary(), await plantedServer()];
    const rerun = async () => {
      rmSync(join(root, "measurements"), { recursive: true, force: true });
      return (await server.bench(root, ...UPLIFT)).json.calls.made;
    };
    const whole = await rerun();
    const database = new Sqlite(join(root, ".skillgauge/trials.db"));
    database.exec(`UPDATE replies SET stored_at = ${Date.now() + 86_400_000}`);
    database.close();
    expect([await rerun(), await rerun()]).toEqual([whole, 0]);
  });
});

test("two models of one file name are told apart by their folders", async () => {
  let served = "/models/small/model.gguf";
  const [root, server] = [plantedLibrary(), await plantedServer((call) => ({ ...plantedReply(call), served }))];
  await server.bench(root, ...UPLIFT, "--max-tasks", "1");
  served = "/models/large/model.gguf";
  expect((await server.bench(root, ...UPLIFT, "--max-tasks", "2")).stderr).toMatch(
    /now answered by model.gguf@\w+, not/,
  );
});

test("a current column warns of a judge on another server, and a licence that the body names is not withheld in silence", async () => {
  const files = {
    [SKILL_FILE]: skillFile("meal-planner", { body: "Copy LICENSE-MIT.txt." }),
    [`${ID}/LICENSE-MIT.txt`]: "MIT",
  };
  const [root, server, other] = [plantedLibrary(files), await plantedServer(), await plantedServer()];
  const warnings = async (...flags: string[]) =>
    (await server.bench(root, ...UPLIFT, ...flags)).json.skills[0].warnings;
  const withheld = expect.stringContaining("The body names LICENSE-MIT.txt");
  expect(await warnings()).toEqual([withheld]);
  expect(await warnings("--judge-base-url", other.baseUrl)).toEqual([
    withheld,
    expect.stringContaining("judged on another server"),
  ]);
});

test("filling out a cut-down run is no repeat", async () => {
  const [root, server] = [plantedLibrary(), await plantedServer()];
  const repeated = async (...flags: string[]) =>
    (await server.bench(root, ...UPLIFT, ...flags)).json.skills[0].caveats.some(({ code }) => code === "repeated");
  expect([await repeated("--runs", "1"), await repeated(), await repeated("--fresh")]).toEqual([false, false, true]);
});

test.each([
  ["notice-template.md", "Be exact.", true],
  ["license-guide.md", "Be exact.", true],
  ["license.py", "Be exact.", true],
  ["NOTICE.md", "Fill in NOTICE.md.", true],
  ["NOTICE.md", "Be exact.", false],
  ["LICENSE.txt", "See LICENSE.txt.", false],
  ["LICENSE-APACHE-2.0", "Be exact.", false],
  ["LICENSE-upstream.md", "Be exact.", false],
  ["COPYING.LESSER", "Be exact.", false],
])("%s, beside the body %j, is given to the arm: %s", async (file, body, given) => {
  const root = plantedLibrary({ [SKILL_FILE]: skillFile("meal-planner", { body }), [`${ID}/${file}`]: "Text" });
  const server = await plantedServer();
  await server.bench(root, ...UPLIFT, "--max-tasks", "1", "--runs", "1");
  expect(server.calls.some(({ system }) => system.includes(`- ${file}`))).toBe(given);
});

test("of a large fixture the judge gets what the task names or an arm opened, and the dry run says about how much", async () => {
  const names = Array.from({ length: 189 }, (_, n) => `repo/f${n}.js`);
  const root = plantedLibrary({
    ...Object.fromEntries(names.map((name) => [`${ID}/benchmarks/${name}`, `// CONTENT ${name} `.padEnd(5000, "x ")])),
    [SUITE_FILE]: { tasks: [{ prompt: "Fix f1.js [win]", criteria: ["Leaves repo/f20.js alone"], files: names }] },
  });
  const open = { toolCalls: [{ name: "read_file", input: { path: "repo/f100.js" } }] };
  const server = await plantedServer((call) =>
    kindOf(call) === "answer" && call.messages.length === 1 ? open : undefined,
  );
  const flags = [...UPLIFT, "--runs", "1"];
  const { plan } = (await server.bench(root, ...flags, "--dry-run")).json;
  const { json } = await server.bench(root, ...flags);
  const request = promptOf(server.calls.findLast((call) => kindOf(call) === "judge")!);
  expect(request.match(/(?<=CONTENT )\S+/g)).toEqual(["repo/f20.js", "repo/f1.js", "repo/f100.js"]);
  expect([request.includes("\nrepo/f188.js"), request.length < 30_000]).toEqual([true, true]);
  expect(plan.input_tokens.least).toBeGreaterThan(json.tokens.input / 2);
});
