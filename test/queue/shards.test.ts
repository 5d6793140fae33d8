import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCli } from "../support/cli.ts";
import { filesUnder, ID, plantedLibrary, plantedServer, plantedSuite } from "../support/planted.ts";
import { project, skillFile } from "../support/project.ts";
import { undated } from "../support/redis.ts";

test("the shards' folders, copied together, give the catalog of an unsharded run", async () => {
  const others = ["bread", "soup", "salad"].flatMap((name, index) => [
    [`skills/${name}/SKILL.md`, skillFile(name, { body: `METHOD-2 for ${name}.` })],
    [`skills/${name}/benchmarks/prompts.json`, plantedSuite(["win", "tie", "loss", "win", "win"].slice(index), name)],
  ]);
  const root = plantedLibrary(Object.fromEntries(others));
  const server = await plantedServer();
  const [whole, merged, ...parts] = [project(), project(), project(), project(), project()];
  const [all, ...shards] = await Promise.all([
    server.bench(root, "--out", whole),
    ...parts.map((out, index) => server.bench(root, "--out", out, "--shard", `${index + 1}/3`)),
  ]);
  const ids = ({ json }: typeof all): string[] => json.skills.map(({ id }: { id: string }) => id);
  expect(shards.map(({ code }) => code)).toEqual([0, 0, 0]);
  // Machines with different versions of skillgauge must agree on this.
  expect(shards.map(ids)).toEqual([
    ["skills/bread", "skills/kitchen/grocery-list", "skills/salad"],
    [],
    [ID, "skills/soup"],
  ]);
  expect(shards.flatMap(ids).sort()).toEqual(ids(all));

  const folders = parts.map((out) => join(out, "measurements")).filter(existsSync);
  const paths = folders.flatMap((folder) => Object.keys(filesUnder(folder)));
  expect(new Set(paths).size).toBe(paths.length);
  for (const folder of folders) cpSync(folder, join(merged, "measurements"), { recursive: true });
  const state = async (out: string) =>
    undated({
      catalog: (await runCli(["catalog", "--out", out, "--json"], { cwd: root })).json,
      evidence: Object.values(filesUnder(join(out, "measurements")))
        .sort()
        .map((text) => JSON.parse(text)),
    });
  const expected = await state(whole);
  expect(expected.evidence).toHaveLength(4);
  expect(await state(merged)).toEqual(expected);
});

test("an empty shard is no error, and a shard out of range is", async () => {
  const root = plantedLibrary();
  const server = await plantedServer();
  const empty = await server.bench(root, ID, "--shard", "1/1000", "--gate");
  expect([empty.code, empty.json.skills, server.calls.length]).toEqual([0, [], 0]);
  const wrong = await server.bench(root, ID, "--shard", "0/4");
  expect([wrong.code, wrong.json.error.message]).toEqual([2, "--shard is 0/4."]);
});
