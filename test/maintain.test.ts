import { expect, test } from "vitest";
import { runCli } from "./support/cli.ts";
import { draftingServer } from "./support/drafting.ts";
import { filesUnder, isControl, kindOf, promptOf } from "./support/planted.ts";
import { commitAll, project, skillFile } from "./support/project.ts";

/** The models with which each skill changes the answer. On the new one, `stews` no longer fires. */
const NEEDED_BY = { pasta: "old new", salads: "old", soups: "new", stews: "" };
const idOf = (name: string) => `plugins/${name === "pasta" ? "mains" : "starters"}/skills/${name}`;

test("from bare skills to a plan, a measured library, a list to retire and a comparison, in six commands", async () => {
  const server = await draftingServer(undefined, (call) => {
    if (isControl(call) || /^You (write|review)/.test(call.system)) return undefined;
    if (kindOf(call) === "answer") return { text: call.system.includes(`<${call.model}>`) ? "METHOD" : "Plain" };
    if (kindOf(call) !== "trigger" || call.messages.length > 1 || !promptOf(call).includes("[fires]")) return undefined;
    const names = Object.keys(NEEDED_BY).filter((name) => call.model === "old" || name !== "stews");
    return { toolCalls: names.map((name) => ({ name: "activate_skill", input: { name } })) };
  });
  const skills = Object.entries(NEEDED_BY).map(([name, models]) => [
    `${idOf(name)}/SKILL.md`,
    skillFile(name, { body: `Cook ${name}. ${models.replace(/\w+/g, "<$&>")}` }),
  ]);
  const root = project(Object.fromEntries(skills));
  commitAll(root);
  const run = (line: string) => runCli(line.split(" "), { cwd: root });
  const on = (model: string) => `--model compat:${model} --base-url ${server.baseUrl} --price 1,5`;
  const draft = "--draft --max-tasks 8 --max-prompts 5";

  expect((await run(`bench ${draft} ${on("old")} --dry-run`)).stdout).toMatch(
    /estimate: 4 suites.*Price: \$[\d.]+–\$/s,
  );
  expect((await run(`bench ${draft} ${on("old")} --max-cost 50`)).stdout).toContain(
    "4 skills: 2 better, 2 with no effect.",
  );
  expect((await run("draft --approve")).stdout).toContain("Approved 4 drafted suites");
  const retire = (await run("catalog --verdict same,worse,hurts")).stdout;
  expect(retire.match(/plugins\/\S+(?= .*\(no effect\) 75\.0)/g)).toEqual([idOf("soups"), idOf("stews")]);
  expect(retire).toContain("The model does as well without these 2 skills");
  expect(JSON.parse(filesUnder(root)["catalog.json"]!).count).toBe(4);
  expect((await run(`bench ${on("new")} --max-cost 50`)).code).toBe(0);
  const compare = "catalog --model compat:new --compare compat:old";
  expect((await run(compare)).stdout).toMatch(
    /^1 no longer needed: salads\..*\n1 newly needed: soups\..*\n1 newly failing to fire: stews\./m,
  );

  expect((await run(`${compare} --json`)).json.changes).toEqual([
    { id: idOf("soups"), from: "same", to: "better" },
    { id: idOf("salads"), from: "better", to: "same" },
  ]);
  expect((await run(`${compare} --group mains --verdict helps --json`)).json).toMatchObject({
    count: 1,
    skills: [{ name: "pasta", group: "mains" }],
    changes: [],
  });
  const refusals = [
    "--group main",
    "--verdict good",
    "--compare compat:typo",
    "--model compat:old --compare compat:old",
  ];
  const errors = await Promise.all(refusals.map(async (flags) => (await run(`catalog ${flags} --json`)).json.error));
  expect(errors.map(({ code }) => code)).toEqual(["unknown-group", "bad-option", "unknown-profile", "unknown-profile"]);
});
