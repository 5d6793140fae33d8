import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { project } from "../../../test/support/project.ts";
import { toolFile } from "../../../test/support/tool-file.ts";
import { openToolset } from "../toolset.ts";

const open = (root, files, grants?) => openToolset({ root, out: root, files, grants, writeLock: false });

/** A function that evaluates an expression inside the sandbox. */
async function sandbox({ permissions = {}, grants = {}, root = project() } = {}) {
  const source = project({
    "t.ts": toolFile('return { success: true, data: await eval(input.get("code")) };', { permissions }),
  });
  const { registry } = await openToolset({ root: source, out: root, files: ["t.ts"], grants, writeLock: false });
  return (code, more = {}) => registry.run("probe", { code, ...more }, { workingDirectory: root, runId: "r" });
}

async function server(answer = (_request, response, count) => response.end(`reply ${count}`)) {
  const seen = [];
  const http = createServer((request, response) => answer(request, response, seen.push(request)));
  await once(http.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void http.close().closeAllConnections());
  const host = `127.0.0.1:${http.address().port}`;
  return { host, url: `http://${host}`, seen };
}

const text = (url, request = {}) => `ctx.fetch("${url}", ${JSON.stringify(request)}).then((reply) => reply.text())`;

describe("isolation", () => {
  test("nothing of the host is in reach", async () => {
    const run = await sandbox();
    const names = ["process", "fetch", "Buffer", "setTimeout", "WebAssembly", "std", "os"];
    const reach = `${JSON.stringify(names)}.filter((name) => name in ctx.readFile.constructor("return globalThis")())`;
    expect((await run(reach)).data).toEqual([]);
    expect((await run('require("node:fs")')).error).toContain("can import only skillgauge/tools");
    expect((await run('import("node:fs")')).error).toContain("could not load module");
    expect((await run("ctx.workingDirectory")).data).toBe(".");
    await run("Object.prototype.polluted = 1");
    expect([{}.polluted, (await run("({}).polluted")).data]).toEqual([undefined, null]);
  });

  test.each([
    ["for (;;);", "time limit"],
    ["Array.prototype.indexOf.call({ length: 2 ** 53 - 1 }, 1)", "time limit"],
    ["{ const all = []; for (;;) all.push(new Array(1e5).fill(1)); }", "memory limit"],
    ["(function again() { again(); })()", "overflowed the stack"],
    ["'x'.repeat(2e6)", "output is over the limit"],
    ["new Promise(() => {})", "nothing will settle"],
    ["(async () => { for (;;) await ctx.readFile('a').catch(() => {}); })()", "over 200"],
    ["throw new Error('boom')", "probe failed: boom"],
  ])("%s fails alone", async (code, cause) => {
    const run = await sandbox();
    expect((await run(code)).error).toContain(cause);
    expect((await run("1 + 1")).data).toBe(2);
  });
});

describe("loading", () => {
  test.each([
    ["export const a = ;", /Cannot load t.ts: Unexpected token \(1:18\)/],
    ["export const a = 1;", /exports no skill/],
    ['import fs from "node:fs"; fs.rmSync;', /cannot import node:fs/],
    [`process.exit(1);${toolFile("")}`, /'process' is not defined/],
    [toolFile("").replace("return {", "for (;;); return {"), /time limit/],
    [toolFile("", { version: "one" }), /manifest of t.ts is not valid: \/version/],
    [toolFile("", { name: "diff" }), /t.ts defines diff, and so does a built-in/],
  ])("refuses file %#", async (source, message) => {
    await expect(open(project({ "t.ts": source }), ["t.ts"])).rejects.toThrow(message);
  });

  test("reads no file outside the library", async () => {
    const outer = project({ "t.ts": toolFile(""), "root/a.txt": "" });
    const root = join(outer, "root");
    symlinkSync(join(outer, "t.ts"), join(root, "link.ts"));
    for (const file of ["../t.ts", "link.ts", join(outer, "t.ts")]) {
      await expect(open(root, [file])).rejects.toThrow("outside the library");
    }
  });

  test("takes classes and instances, from CommonJS too", async () => {
    const source = `const { Skill } = require("skillgauge/tools");
      class Base extends Skill { async run() { return { success: true, data: this.manifest.name }; } }
      const named = (name) => class extends Base {
        createManifest() { return { name, version: "1.0.0", description: name, inputSchema: {} }; }
      };
      module.exports = { Base, One: named("one"), two: new (named("two"))() };`;
    const { registry } = await open(project({ "t.cjs": source }), ["t.cjs"]);
    for (const name of ["one", "two"])
      expect((await registry.run(name, {}, { workingDirectory: ".", runId: "r" })).data).toBe(name);
  });
});

describe("determinism", () => {
  test("the clock is fixed, in UTC wherever the host is", async () => {
    const zone = process.env.TZ;
    onTestFinished(() => void (zone === undefined ? delete process.env.TZ : Object.assign(process.env, { TZ: zone })));
    process.env.TZ = "Asia/Tokyo";
    const run = await sandbox();
    expect((await run("[new Date(), new Date(2020, 5, 1), new Date().getHours()]")).data).toEqual([
      "2000-01-01T00:00:00.000Z",
      "2020-06-01T00:00:00.000Z",
      0,
    ]);
  });

  test("the same input gives the same output, and no state survives", async () => {
    const [first, second] = [await sandbox(), await sandbox()];
    const code = '[Math.random(), Math.random(), (globalThis.calls = (globalThis.calls ?? 0) + 1), input.get("value")]';
    const draws = new Set();
    const property = fc.asyncProperty(fc.jsonValue({ maxDepth: 2 }), async (value) => {
      const outputs = await Promise.all([first, first, second].map((run) => run(code, { value })));
      expect(outputs).toEqual([outputs[0], outputs[0], outputs[0]]);
      expect(JSON.stringify(outputs[0].data.slice(2))).toBe(JSON.stringify([1, value]));
      draws.add(outputs[0].data[0]).add(outputs[0].data[1]);
    });
    await fc.assert(property, { seed: 3, numRuns: 50 });
    expect(draws.size).toBeGreaterThan(50);
  });
});

describe("files", () => {
  const both = { read: true, write: true };

  test.each([
    [{}, both, /does not ask for permissions/],
    [both, {}, /needs --allow-/],
  ])("asked %j and granted %j is refused", async (permissions, grants, message) => {
    const root = project({ "a.txt": "a" });
    const run = await sandbox({ permissions, grants, root });
    expect((await run("ctx.readFile('a.txt')")).error).toMatch(message);
    expect((await run("ctx.writeFile('b.txt', 'b')")).error).toMatch(message);
    expect(readdirSync(root)).toEqual(["a.txt"]);
  });

  test("a grant covers its own right, inside the working directory", async () => {
    const outer = project({ "secret.txt": "secret", "root/a.txt": "a" });
    const root = join(outer, "root");
    symlinkSync(outer, join(root, "up"));
    const run = await sandbox({ permissions: both, grants: both, root });
    expect((await run("ctx.readFile('a.txt').then((text) => ctx.writeFile('b.txt', text + 'b'))")).success).toBe(true);
    expect(readFileSync(join(root, "b.txt"), "utf8")).toBe("ab");
    for (const path of ["../secret.txt", "up/secret.txt", join(outer, "secret.txt")]) {
      expect((await run(`ctx.readFile("${path}")`)).error).toContain("working directory");
      expect((await run(`ctx.writeFile("${path}", "")`)).error).toContain("working directory");
    }
    const reader = await sandbox({ permissions: both, grants: { read: true }, root });
    expect((await reader("ctx.writeFile('c.txt', '')")).error).toContain("--allow-write");
    expect(existsSync(join(root, "c.txt"))).toBe(false);
  });
});

describe("network", () => {
  const access = (...hosts) => ({ permissions: { hosts }, grants: { hosts } });

  test("a host must be both asked for and granted, port included", async () => {
    const [wanted, other] = [await server(), await server()];
    const hosts = [wanted.host];
    expect((await (await sandbox({ permissions: { hosts } }))(text(wanted.url))).error).toContain(
      `--allow-host ${wanted.host}`,
    );
    expect((await (await sandbox({ grants: { hosts } }))(text(wanted.url))).error).toContain("does not list");
    const run = await sandbox(access(wanted.host));
    for (const url of [other.url, `http://${wanted.host}@${other.host}/`])
      expect((await run(text(url))).error).toContain("does not list");
    expect((await run(text(`file://${project({ a: "" })}/a`))).error).toContain("only http and https");
    expect([wanted.seen, other.seen]).toEqual([[], []]);
  });

  test("a redirect needs its own grant, and takes no header to another host", async () => {
    const target = await server();
    const start = await server((_, response) => response.writeHead(302, { location: target.url }).end());
    const request = text(start.url, { headers: { authorization: "key" } });
    expect((await (await sandbox(access(start.host)))(request)).error).toContain(`does not list ${target.host}`);
    expect(target.seen).toEqual([]);
    expect((await (await sandbox(access(start.host, target.host)))(request)).data).toBe("reply 1");
    expect(target.seen[0].headers.authorization).toBeUndefined();
  });

  test("replies are recorded and replayed, but only under the grant", async () => {
    const { host, url, seen } = await server();
    const root = project();
    const run = await sandbox({ ...access(host), root });
    expect((await Promise.all([run(text(url)), run(text(url))])).map(({ data }) => data)).toEqual([
      "reply 1",
      "reply 1",
    ]);
    expect((await run(text(url, { method: "post", body: "x" }))).data).toBe("reply 2");
    expect((await (await sandbox({ ...access(host), root }))(text(url))).data).toBe("reply 1");
    expect(seen).toHaveLength(2);
    expect((await (await sandbox({ permissions: { hosts: [host] }, root }))(text(url))).success).toBe(false);
  });

  test("an outage is not recorded, and a huge reply is refused", async () => {
    const bodies = ["down", "up", "x".repeat(2 ** 21)];
    const { host, url } = await server((_, response, count) =>
      response.writeHead(count === 1 ? 503 : 200).end(bodies[count - 1]),
    );
    const run = await sandbox(access(host));
    for (const expected of ["down", "up", "up"]) expect((await run(text(url))).data).toBe(expected);
    expect((await run(text(`${url}/big`))).error).toContain("over the limit of 1 MiB");
  });
});
