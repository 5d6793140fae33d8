import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  activate,
  answersIn,
  BODY,
  DESCRIPTION,
  ID,
  isControl,
  kindOf,
  plantedLibrary,
  plantedServer,
  promptOf,
  SKILL_FILE,
  verdict,
} from "../support/planted.ts";
import { commitAll, git, project, skillFile, writeFiles } from "../support/project.ts";
import type { SeenCall } from "../support/scripted-server.ts";

const answers = (calls: SeenCall[]) => calls.filter((call) => kindOf(call) === "answer");

describe("--against", () => {
  test("placebo gives the other arm neutral text of the same length, and saves nothing", async () => {
    const root = plantedLibrary();
    const server = await plantedServer();
    const { json } = await server.bench(root, ID, "--against", "placebo");
    expect(json).toMatchObject({
      against: "placebo",
      skills: [{ skill_score: null, trigger: null, uplift: { win_rate: 70 } }],
    });
    const systems = [...new Set(answers(server.calls).map((call) => call.system))];
    expect(systems.map((system) => system.includes("METHOD")).sort()).toEqual([false, true]);
    expect(systems[0]!.length).toBe(systems[1]!.length);
    expect(existsSync(join(root, "measurements"))).toBe(false);
  });

  test("self draws the same arm twice, and accepts a judge that falls back on position", async () => {
    const server = await plantedServer((call) =>
      kindOf(call) === "answer" ? { text: `Draw ${call.index}` } : isControl(call) ? undefined : verdict("A"),
    );
    const { code, json } = await server.bench(plantedLibrary(), ID, "--against", "self");
    expect([code, json.skills[0].uplift.win_rate, json.skills[0].uplift.splits]).toEqual([0, 50, 20]);
    expect(answers(server.calls).map((call) => call.system.includes(BODY))).toEqual(Array(40).fill(true));
  });

  test.each(["git:HEAD", "a path"])(
    "%s compares two versions on today's suite, with the change in F1",
    async (kind) => {
      const old = skillFile("meal-planner", { description: "OLD words.", body: "An earlier way." });
      const root = plantedLibrary({
        [SKILL_FILE]: old,
        [`${ID}/references/old.md`]: "x",
        ".gitattributes": "skills export-ignore",
      });
      commitAll(root);
      writeFiles(root, { [SKILL_FILE]: skillFile("meal-planner", { description: DESCRIPTION, body: BODY }) });
      const server = await plantedServer((call) =>
        call.system.includes("OLD words") && /idea [12]/.test(promptOf(call)) ? { text: "No." } : undefined,
      );
      const { json } = await server.bench(
        root,
        ID,
        "--against",
        kind === "a path" ? project({ "SKILL.md": old }) : kind,
      );
      expect(json.skills[0]).toMatchObject({
        skill_score: null,
        uplift: { win_rate: 70 },
        trigger: { f1: 80 },
        trigger_before: { f1: 50 },
        trigger_change: 30,
      });
      expect(answers(server.calls).filter((call) => call.system.includes("An earlier way."))).toHaveLength(20);
      expect(git(root, ["status", "--porcelain"])).toBe(`M ${SKILL_FILE}\n?? modellens.lock`);
    },
  );

  test("a longer answer that nearly always wins is called out", async () => {
    const server = await plantedServer((call) =>
      kindOf(call) === "judge" ? verdict(answersIn(call)[0].length > answersIn(call)[1].length ? "A" : "B") : undefined,
    );
    const { json } = await server.bench(plantedLibrary(), ID, "--only", "uplift");
    expect(json.skills[0].caveats).toEqual([{ code: "length-bias", message: expect.stringContaining("won 20 of 20") }]);
  });
});

describe("the pull-request gate", () => {
  const skill = (topic: string, { about = topic, body = "QUALITY 2" } = {}) =>
    skillFile(topic, { description: `Use when the topic is ${about}.`, body });
  const suite = (topic: string) => ({
    should_trigger: [1, 2, 3, 4, 5].map((n) => `${topic} question ${n}`),
    should_not_trigger: [1, 2, 3, 4, 5].map((n) => `weather question ${n}`),
    tasks: [1, 2, 3, 4, 5, 6, 7, 8].map((n) => ({ prompt: `${topic} task ${n}`, criteria: ["c"] })),
  });

  /** The longest description that names the topic fires; the answer written under the higher QUALITY wins. */
  function world(call: SeenCall) {
    if (isControl(call)) return undefined;
    if (kindOf(call) === "answer") return { text: /QUALITY \d/.exec(call.system)?.[0] ?? "QUALITY 1" };
    if (kindOf(call) === "judge") return verdict(answersIn(call)[0] > answersIn(call)[1] ? "A" : "B");
    const topic = promptOf(call).split(" ")[0];
    const [line] = call.system
      .split("\n")
      .filter((text) => new RegExp(`topic is .*${topic}`).test(text))
      .sort((a, b) => b.length - a.length);
    return line && call.messages.length === 1 ? activate(/- (\S+):/.exec(line)![1]!) : { text: "Fine." };
  }

  function library() {
    const topics = ["soup", "bread"];
    const root = project(
      Object.fromEntries(
        topics.flatMap((topic) => [
          [`${topic}/SKILL.md`, skill(topic)],
          [`${topic}/benchmarks/prompts.json`, suite(topic)],
        ]),
      ),
    );
    commitAll(root);
    git(root, ["checkout", "-qb", "change"]);
    return root;
  }

  describe.each([[[]], [["--against", "git:main"]]])("with %j", (against) => {
    test.each([
      ["a regression", { body: "QUALITY 0" }, 1, ["soup"], /It hurts: it lost 8 tasks/],
      ["a harmless edit", { body: "QUALITY 2, reworded" }, 0, ["soup"], /minimum detectable regression for 8 tasks/],
      [
        "a description that robs a neighbour",
        { about: "soup or bread" },
        1,
        ["bread", "soup"],
        /Trigger F1 is 0, below 80\. soup took 5 of its prompts/,
      ],
    ])("judges %s", async (_, edit, exitCode, ids, finding) => {
      const root = library();
      writeFiles(root, { "soup/SKILL.md": skill("soup", edit) });
      commitAll(root);
      const [markdown, junit] = [join(project(), "report.md"), join(project(), "junit.xml")];
      const server = await plantedServer(world);
      const { code, json } = await server.bench(
        root,
        "--changed",
        "main",
        "--gate",
        ...against,
        "--markdown",
        markdown,
        "--junit",
        junit,
      );
      expect(code).toBe(exitCode);
      expect(json.skills.map(({ id }: { id: string }) => id)).toEqual(ids);
      expect(JSON.stringify(json.gate)).toMatch(finding);
      expect(readFileSync(markdown, "utf8")).toMatch(finding);
      expect(readFileSync(junit, "utf8")).toContain(`tests="${ids.length}" failures="${exitCode}" errors="0"`);
      expect(answers(server.calls).filter((call) => promptOf(call).startsWith("bread"))).toEqual([]);
    });
  });

  test("measures a robbed neighbour again although its measurement is current, and fails again on a rerun", async () => {
    const root = library();
    const server = await plantedServer(world);
    await server.bench(root);
    writeFiles(root, { "soup/SKILL.md": skill("soup", { about: "soup or bread" }) });
    expect((await server.bench(root, "--changed", "main", "--gate")).code).toBe(1);
    expect(await server.bench(root, "--changed", "main", "--gate")).toMatchObject({
      code: 1,
      json: { calls: { made: 0 } },
    });
  });

  test("exits 3 on an outage, 1 on a skill that no longer loads, and 0 when this branch changed nothing", async () => {
    const root = library();
    git(root, ["checkout", "-q", "main"]);
    writeFiles(root, { "bread/SKILL.md": skill("bread", { body: "QUALITY 3" }) });
    commitAll(root);
    git(root, ["checkout", "-q", "change"]);
    const server = await plantedServer(() => ({ status: 503, headers: { "retry-after-ms": "1" } }));
    expect(await server.bench(root, "--changed", "main", "--gate")).toMatchObject({
      code: 0,
      json: { skills: [], calls: { made: 0 } },
    });
    writeFiles(root, { "soup/SKILL.md": skill("soup", { body: "QUALITY 0" }) });
    expect(await server.bench(root, "--changed", "main", "--gate")).toMatchObject({
      code: 3,
      json: { gate: { status: "incomplete" } },
    });
    writeFiles(root, { "soup/SKILL.md": "No frontmatter." });
    expect(await server.bench(root, "--changed", "main", "--gate")).toMatchObject({
      code: 1,
      json: { gate: { status: "failed" } },
    });
  });
});
