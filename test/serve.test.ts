import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { type IncomingMessage, request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { catalogSchema } from "../src/catalog/schema.ts";
import { runCli } from "./support/cli.ts";
import { project, skillFile } from "./support/project.ts";
import { bytesUnder, startServe } from "./support/sites.ts";

const ARCHIVE = "/.well-known/agent-skills/alpha.tar.gz";
const LIBRARY = { "skills/alpha/SKILL.md": skillFile("alpha"), "skills/beta/SKILL.md": skillFile("beta") };

/** Sends the path as it is written, which `fetch` would tidy. */
async function send(port: number, path: string, headers = {}, method = "GET") {
  const sent = request({ host: "127.0.0.1", port, path, headers, method, agent: false }).end();
  const [response] = (await once(sent, "response")) as [IncomingMessage];
  return { status: response.statusCode, type: response.headers["content-type"], body: await text(response) };
}

test("it serves the page, counts a client's install once, and gives the counts to the page and to catalog", async () => {
  const large = { "skills/alpha/data.bin": randomBytes(1_100_000) };
  const root = project({ ...LIBRARY, ...large, "skills/odd/SKILL.md": skillFile("odd"), "skills/odd/a\\b": "" });
  const server = await startServe(root);
  const { url, port } = server;
  expect(url).toBe(`http://127.0.0.1:${port}`);
  expect(await send(port, "/?tier=core")).toMatchObject({ status: 200, type: "text/html; charset=utf-8" });
  expect((await send(port, "/data/catalog.js")).type).toContain("text/javascript");

  await send(port, ARCHIVE, {}, "HEAD");
  await send(port, ARCHIVE, { "sec-gpc": "1" });
  expect((await send(port, ARCHIVE, {}, "POST")).status).toBe(405);
  expect((await runCli(["add", url, "alpha"], { env: { DO_NOT_TRACK: "1" } })).code).toBe(0);
  expect(await server.installs()).toEqual({ "skills/alpha": 0, "skills/beta": 0 });

  expect((await runCli(["add", url, "alpha"])).code).toBe(0);
  await send(port, `${ARCHIVE}?again`, { "x-forwarded-for": "192.0.2.1", "user-agent": "other" });
  const live = catalogSchema.parse(await server.json("catalog.json"));
  expect(live.skills.map(({ metrics, unmeasured }) => unmeasured.installs_30d?.code ?? metrics.installs_30d)).toEqual([
    1,
    0,
    "not-served",
  ]);
  expect((await runCli(["catalog", root, "--installs", url, "--json"])).json.skills).toEqual(live.skills);

  expect(
    (await runCli(["serve", project(), "--port", String(port)], { env: { XDG_RUNTIME_DIR: project() } })).stderr,
  ).toContain("the port is in use");
  server.child.kill("SIGTERM");
  expect((await server.done).code).toBe(0);
  expect(readdirSync(join(root, ".skillgauge")).filter((name) => name.startsWith("serve"))).toEqual([]);
});

test("behind a proxy it believes the last address only, stores none, and loses nothing in a crash", async () => {
  const [root, keys] = [project(LIBRARY), project()];
  const first = await startServe(root, ["--trust-proxy"], keys);
  const from = (port: number, address: string) =>
    send(port, ARCHIVE, { "x-forwarded-for": address, host: "skills.example" });
  await Promise.all(Array.from({ length: 60 }, (_, index) => from(first.port, `203.0.113.${index % 30}`)));
  for (const same of ["192.0.2.1, 203.0.113.1", "::ffff:203.0.113.2", "203.0.113.3:4711"]) await from(first.port, same);
  for (const one of ["2001:db8::1", "[2001:DB8:0::1]:443"]) await from(first.port, one);
  first.child.kill("SIGKILL");
  await first.done;
  expect(Buffer.concat(Object.values(bytesUnder(root))).toString("latin1")).not.toMatch(/203\.0\.113|2001:db8/);

  const second = await startServe(root, ["--trust-proxy"], keys);
  await from(second.port, "203.0.113.7");
  expect(await second.installs()).toEqual({ "skills/alpha": 31, "skills/beta": 0 });
  expect(readdirSync(join(root, ".skillgauge")).filter((name) => name.startsWith("serve"))).toHaveLength(1);
});

test("no request path reads outside the site, and no other host name reaches it", async () => {
  const root = project({ ...LIBRARY, "private.txt": "PRIVATE" });
  const { port } = await startServe(root);
  const ups = ["../", "..%2f", "%2e%2e/", "%2e%2e%2f", "%252e%252e%252f", "..\\", "..%5c", "....//", "%c0%ae%c0%ae/"];
  const climbs = ["/", "/data/", "/.well-known/agent-skills/"].flatMap((start) =>
    ups.flatMap((up) =>
      [1, 2, 3, 4].flatMap((n) => ["private.txt", "installs.db"].map((name) => start + up.repeat(n) + name)),
    ),
  );
  const others = [
    `${root}/private.txt`,
    `/${root}/private.txt`,
    "/index.html%00",
    "/%",
    "/data",
    "/data/",
    "/__proto__",
  ];
  for (const path of [...climbs, ...others, "/skills/alpha/SKILL.md", "/.skillgauge/installs.db"])
    expect(await send(port, path).then(({ status, body }) => `${status} ${body}`), path).toMatch(
      /^(400 |404 Not found\.\n)$/,
    );
  expect((await send(port, "/catalog.json", { host: "rebound.example" })).status).toBe(403);
  expect((await send(port, "/catalog.json", { host: `localhost:${port}` })).status).toBe(200);
});

// The `skills` command of the npm package of that name, with a Node of 22 or later in SKILLS_CLI_NODE if need be.
const { SKILLS_CLI, SKILLS_CLI_NODE = process.execPath } = process.env;

test("the skills CLI installs from it, and is counted", async ({ skip }) => {
  if (!SKILLS_CLI) return skip("Set SKILLS_CLI to the skills command to run this; .ci/run does.");
  const files = { "alpha/SKILL.md": skillFile("alpha"), "alpha/references/a.md": "A" };
  const server = await startServe(project(files));
  const cwd = project();
  const env = { PATH: process.env.PATH, HOME: project(), DISABLE_TELEMETRY: "1", DO_NOT_TRACK: "1", CI: "1" };
  const args = [SKILLS_CLI, "add", server.url, "--skill", "alpha", "--agent", "claude-code", "--copy", "--yes"];
  await promisify(execFile)(SKILLS_CLI_NODE, args, { cwd, env });
  for (const [path, content] of Object.entries(files))
    expect(readFileSync(join(cwd, ".claude/skills", path), "utf8")).toBe(content);
  expect(await server.installs()).toEqual({ alpha: 1 });
});
