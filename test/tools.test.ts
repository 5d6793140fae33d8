import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { buildSync } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { packagePath } from "../src/core/package.ts";
import { CLI, runCli } from "./support/cli.ts";
import { project, writeFiles } from "./support/project.ts";
import { toolFile } from "./support/tool-file.ts";

const READER = toolFile('return { success: true, data: await ctx.readFile("a.txt") };', {
  permissions: { read: true },
});
const library = () => project({ "skillgauge.yaml": "tools: [t.ts]\n", "t.ts": READER, "a.txt": "hello" });
const tools = (cwd: string, ...args: string[]) => runCli(["tools", ...args], { cwd });
const lockIn = (root: string) => readFileSync(join(root, "modellens.lock"), "utf8");

test("list and run, with grants only from flags", async () => {
  const root = library();
  writeFiles(root, { "skillgauge.yaml": "tools: [t.ts]\ngrants: { read: true }\nallow_read: true\n" });
  const { tools: listed } = (await tools(root, "list", "--json")).json;
  expect(listed.map(({ name }) => name)).toEqual(["diff", "json_parse", "probe", "read_file", "write_file"]);
  expect(await tools(root, "run", "probe")).toMatchObject({ code: 1, stderr: expect.stringContaining("--allow-read") });
  expect(await tools(root, "run", "probe", "--allow-read")).toMatchObject({ code: 0, stdout: "hello\n" });
  const parsed = await tools(root, "run", "json_parse", '{"content": "[1]"}', "--json");
  expect(parsed.json).toEqual({ schema_version: 1, success: true, data: [1] });
  expect(await tools(root, "run", "diff", "{")).toMatchObject({ code: 2, stderr: expect.stringContaining("not JSON") });
});

test("the built command's sandbox fixes the clock and the time zone, and limits memory", async () => {
  const source = toolFile('return { success: true, data: eval(input.get("code")) };');
  const cwd = project({ "skillgauge.yaml": "tools: [t.ts]\n", "t.ts": source });
  const run = async (code: string) =>
    (await runCli(["tools", "run", "probe", JSON.stringify({ code }), "--json"], { cwd, env: { TZ: "Asia/Tokyo" } }))
      .json;
  expect((await run("[new Date(), new Date().getHours()]")).data).toEqual(["2000-01-01T00:00:00.000Z", 0]);
  expect((await run("new ArrayBuffer(100e6).byteLength")).error).toContain("memory limit");
});

test("changed code needs a new version, and verify says so", async () => {
  const root = library();
  expect((await tools(root, "verify")).code).toBe(2);
  expect((await tools(root, "lock")).code).toBe(0);
  const locked = lockIn(root);

  writeFiles(root, { "t.ts": READER.replace("a.txt", "b.txt") });
  const verified = await tools(root, "verify", "--json");
  expect(verified.code).toBe(1);
  expect(verified.json.diagnostics).toMatchObject([
    { code: "lock-checksum", file: "modellens.lock", line: 11, fix: expect.stringContaining("raise its version") },
  ]);
  expect((await tools(root, "run", "probe")).code).toBe(2);
  expect((await tools(root, "lock")).code).toBe(1);
  expect(lockIn(root)).toBe(locked);

  writeFiles(root, { "t.ts": READER.replace("a.txt", "b.txt").replace("1.0.0", "1.1.0") });
  expect((await tools(root, "lock")).code).toBe(0);
  expect((await tools(root, "verify")).code).toBe(0);
});

test("a corrupt lock is reported and left alone", async () => {
  const root = project({ "modellens.lock": "<<<<<<< HEAD" });
  expect(await tools(root, "lock")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("not a valid lock: it holds a merge conflict"),
  });
  expect(lockIn(root)).toBe("<<<<<<< HEAD");
});

test("an installed copy matches the shipped lock on any line ending, until a helper is edited", () => {
  const copy = project();
  for (const path of ["dist", "src/tools/builtins", "package.json", "modellens.lock"]) {
    cpSync(packagePath(path), join(copy, path), { recursive: true });
  }
  symlinkSync(packagePath("node_modules"), join(copy, "node_modules"));
  const helper = join(copy, "src/tools/builtins/confine-1.js");
  const verify = () =>
    execFileSync(process.execPath, ["dist/cli.js", "tools", "verify"], { cwd: copy, encoding: "utf8", env: {} });
  writeFileSync(helper, readFileSync(helper, "utf8").replaceAll("\n", "\r\n"));
  expect(verify()).toContain("4 tool skills match");
  writeFileSync(helper, readFileSync(helper, "utf8").replace("1024 * 1024", "1024"));
  expect(verify).toThrow(
    expect.objectContaining({ stdout: expect.stringMatching(/read_file 1.0.0 has .*\n.*write_file 1.0.0 has/) }),
  );
});

test("an MCP client lists and calls the tools", async () => {
  const root = library();
  await tools(root, "lock");
  const client = new Client({ name: "test", version: "1.0.0" });
  const args = [CLI, "tools", "mcp", "--allow-read"];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd: root, stderr: "ignore" }));
  onTestFinished(() => client.close());
  const { tools: listed } = await client.listTools();
  expect(listed.map(({ name }) => name)).toEqual(["diff", "json_parse", "probe", "read_file", "write_file"]);
  expect(listed[3]!.inputSchema.required).toEqual(["path"]);
  await client.callTool({ name: "write_file", arguments: { path: "a.txt", content: "new" } });
  expect(await client.callTool({ name: "probe" })).toMatchObject({ isError: false, content: [{ text: "new" }] });
  expect(await client.callTool({ name: "read_file", arguments: {} })).toMatchObject({ isError: true });
  await expect(client.callTool({ name: "fly" })).rejects.toThrow("no tool named fly");
});

test("the examples in the docs print what they say", async () => {
  const pages = readFileSync(packagePath("docs/tools.md"), "utf8");
  const blocks = [...pages.matchAll(/^```(?:ts|yaml)\n((?:\/\/|#) (\S+)\n.*?)^```/gms)];
  expect(blocks).toHaveLength(pages.match(/^```(ts|yaml)/gm)!.length);
  const root = project(Object.fromEntries(blocks.map(([, text, name]) => [name, text])));
  expect((await tools(root, "run", "line_count", '{"path": "skillgauge.yaml"}', "--allow-read")).stdout).toBe("2\n");

  cpSync(packagePath("modellens.lock"), join(root, "modellens.lock"));
  mkdirSync(join(root, "node_modules"));
  symlinkSync(packagePath("."), join(root, "node_modules/skillgauge"));
  const scripts = blocks.filter(([, text]) => text!.includes("// →"));
  expect(scripts).toHaveLength(1);
  for (const [, text, name] of scripts) {
    const banner = { js: "console.log = (value) => process.stdout.write(JSON.stringify(value) + '\\n');" };
    const outfile = join(root, "example.mjs");
    buildSync({ entryPoints: [join(root, name!)], outfile, bundle: true, packages: "external", format: "esm", banner });
    const printed = execFileSync(process.execPath, [outfile], { cwd: root, encoding: "utf8", env: {} });
    expect(printed.trimEnd().split("\n"), name).toEqual(text!.match(/(?<=\/\/ → ).*/g));
  }
});
