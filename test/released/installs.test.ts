import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLI } from "../support/cli.ts";
import { project } from "../support/project.ts";
import type { Json } from "../support/wires.ts";
import { jsonAt, pinned, resultOf } from "./expected.ts";
import { FIXTURES, fixture, library, run, serving, snapshot, unpack } from "./harness.mjs";

const { files, verify } = fixture("installed.json");

function installed() {
  const cwd = join(project(), "project");
  unpack(cwd, files);
  cpSync(join(FIXTURES, "skillgauge.lock"), join(cwd, "skillgauge.lock"));
  return cwd;
}

test("verify finds a released install intact", async () => {
  expect(await run(CLI, verify.args, installed())).toMatchObject(resultOf(verify));
});

test("serve keeps the released counts, and add installs the same files under the same digests", async () => {
  const cwd = join(project({ "project/.keep": "" }), "project");
  await serving(CLI, library(project(), "measurements", "installs.db"), {}, async ({ url, ...printed }: Json) => {
    expect(printed).toMatchObject({ schema_version: 1, host: "127.0.0.1", port: Number(new URL(url).port), count: 3 });
    const counts = async () => (await fetch(`${url}/installs.json`)).json();
    expect(await counts()).toMatchObject({ schema_version: 1, installs: { "skills/kitchen/meal-planner": 1 } });
    expect(await run(CLI, ["add", url, "meal-planner", "--json"], cwd)).toMatchObject({ code: 0 });
    expect(await counts()).toMatchObject({ installs: { "skills/kitchen/meal-planner": 2 } });

    const lock = fixture("skillgauge.lock");
    lock.skills[0].source = url;
    expect(jsonAt(cwd, "skillgauge.lock")).toMatchObject(pinned(lock));
  });
  expect(snapshot(join(cwd, ".claude"))).toEqual(snapshot(join(installed(), ".claude")));
});
