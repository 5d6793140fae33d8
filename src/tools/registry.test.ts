import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { project, writeFiles } from "../../test/support/project.ts";
import { toolFile } from "../../test/support/tool-file.ts";
import { createRegistry, Skill } from "./index.ts";
import { buildToolset, missingGrants, openToolset } from "./toolset.ts";

const CONTEXT = { workingDirectory: ".", runId: "r" };

function skillWith(manifest = {}, run = async (input) => ({ success: true, data: input.data })) {
  const whole = { name: "echo", version: "1.0.0", description: "Echo.", inputSchema: { type: "object" }, ...manifest };
  class Echo extends Skill {
    createManifest() {
      return whole;
    }
  }
  Echo.prototype.run = run;
  return new Echo();
}

async function registryWith(skill) {
  const registry = await createRegistry();
  registry.register(skill);
  return registry;
}

describe("immutability", () => {
  test("a registered skill, its class and its manifest cannot be changed or replaced", async () => {
    const inputSchema = { type: "object", required: ["a"] };
    const skill = skillWith({ inputSchema });
    const registry = await registryWith(skill);
    const changes = [
      () => Object.assign(skill, { run: null }),
      () => Object.assign(Object.getPrototypeOf(skill), { run: null }),
      () => Object.assign(Object.getPrototypeOf(registry.get("diff")), { run: null }),
      () => Object.defineProperty(skill, "manifest", { value: {} }),
      () => Object.assign(skill.manifest, { version: "2.0.0" }),
      () => skill.manifest.inputSchema.required.pop(),
      () => Object.assign(registry, { get: null }),
    ];
    for (const change of changes) expect(change).toThrow(TypeError);
    inputSchema.required.pop();
    expect((await registry.run("echo", {}, CONTEXT)).error).toContain("required property 'a'");
    expect(() => registry.register(skillWith({ name: "diff" }))).toThrow("already registered");
  });

  test("nothing registers after finalize()", async () => {
    const registry = await createRegistry();
    registry.finalize();
    expect(() => registry.register(skillWith())).toThrow("finalized");
    expect(() => registry.get("echo")).toThrow("no tool skill named echo");
  });
});

test.each([
  [{ name: "two words" }, "/name"],
  [{ version: "1" }, "/version"],
  [{ description: undefined }, "description"],
  [{ input_schema: {} }, "input_schema"],
  [{ inputSchema: { required: "a" } }, "inputSchema is not JSON Schema"],
  [{ outputSchema: { $ref: "#/missing" } }, "outputSchema is not JSON Schema"],
  [{ permissions: { hosts: ["*"] } }, "/permissions/hosts/0"],
])("the manifest %j is refused", async (manifest, cause) => {
  await expect(registryWith(skillWith(manifest))).rejects.toThrow(cause);
});

test("run() turns every fault into a failure", async () => {
  const errorOf = async (skill, input: unknown = {}) =>
    (await (await registryWith(skill)).run("echo", input, CONTEXT)).error;
  expect(await errorOf(skillWith({ name: "other" }))).toBe("There is no tool named echo.");
  for (const input of [null, "text", [1]]) expect(await errorOf(skillWith(), input)).toContain("must be a JSON object");
  expect(await errorOf(skillWith({}, () => Promise.reject(new Error("boom"))))).toBe("echo failed: boom");
  expect(await errorOf(skillWith({}, async () => "bare"))).toContain("must return { success");
  expect(await errorOf(skillWith({}, async () => ({ success: true, data: 1n })))).toContain("BigInt");
  expect(await errorOf(skillWith({ outputSchema: { type: "string" } }))).toContain("output of echo does not fit");
});

describe("the lock", () => {
  async function open(change, mode = "strict") {
    const { skills } = (await registryWith(skillWith())).toLock();
    change(skills);
    const warnings: string[] = [];
    const lockfilePath = join(project({ lock: { skills, mode } }), "lock");
    const registry = await createRegistry({ lockfilePath, onWarning: (message) => warnings.push(message) });
    registry.register(skillWith());
    registry.finalize();
    return warnings;
  }

  test.each([
    ["locked at version 0.1.0", (skills) => Object.assign(skills.diff, { version: "0.1.0" })],
    ["the lock says beef", (skills) => Object.assign(skills.diff, { checksum: "beef" })],
    ["diff is missing from the lock", (skills) => delete skills.diff],
    ["echo is missing from the lock", (skills) => delete skills.echo],
    [
      "constructor is in the lock but is not registered",
      (skills) => Object.assign(skills, { constructor: skills.diff }),
    ],
  ])("%s: strict throws, warn warns once, ignore skips", async (message, change) => {
    await expect(open(change)).rejects.toThrow(message);
    expect(await open(change, "warn")).toEqual([expect.stringContaining(message)]);
    expect(await open(change, "ignore")).toEqual([]);
  });

  test("a class's checksum follows its code and its manifest", async () => {
    const skills = [skillWith(), skillWith(), skillWith({ description: "New." }), skillWith({}, async () => 1)];
    const checksums = await Promise.all(
      skills.map(async (skill) => (await registryWith(skill)).toLock().skills.echo!.checksum),
    );
    expect(checksums[0]).toBe(checksums[1]);
    expect(new Set(checksums).size).toBe(3);
  });

  test.each(["{", "", "[]", '{"skills": {"diff": {}}}', '{"skills": {}, "mode": "lax"}'])(
    "%j is corrupt",
    async (lock) => {
      const opening = createRegistry({ lockfilePath: join(project({ lock }), "lock") });
      await expect(opening).rejects.toMatchObject({ code: "lock-corrupt" });
    },
  );

  test("a lock that is named must exist", async () => {
    await expect(createRegistry({ lockfilePath: join(project(), "lock") })).rejects.toMatchObject({ code: "no-lock" });
  });
});

describe("toolsets", () => {
  const TOOL = toolFile("return { success: true, data: 7 };");

  test("the lock is written once, holds on any line ending, and travels with the sources", async () => {
    const [root, out] = [project({ "t.ts": TOOL }), project()];
    const place = { root, out, files: ["t.ts"], writeLock: true };
    const first = await openToolset(place);
    expect(JSON.parse(readFileSync(join(out, "modellens.lock"), "utf8"))).toEqual(first.spec.lock);
    writeFiles(root, { "t.ts": `\uFEFF${TOOL.replaceAll("\n", "\r\n")}` });
    expect((await openToolset(place)).lockDigest).toBe(first.lockDigest);

    const remote = await buildToolset(JSON.parse(JSON.stringify(first.spec)));
    expect(remote.lockDigest).toBe(first.lockDigest);
    expect((await remote.registry.run("probe", {}, CONTEXT)).data).toBe(7);

    writeFiles(root, { "t.ts": TOOL.replace("7", "8") });
    await expect(openToolset(place)).rejects.toMatchObject({ code: "lock-mismatch" });
    writeFiles(out, { "modellens.lock": { ...first.spec.lock, mode: "warn" } });
    await expect(openToolset(place)).rejects.toMatchObject({ code: "lock-mode" });
  });

  test("missing grants are named as flags", () => {
    const { manifest } = skillWith({ permissions: { read: true, write: true, hosts: ["a.test", "b.test:81"] } });
    expect(missingGrants(manifest, { read: true, hosts: ["b.test"] })).toEqual([
      "--allow-write",
      "--allow-host a.test",
    ]);
  });
});
