import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { AGENTS, type AgentName, skillsFolder } from "../src/install/agents.ts";
import { project, skillFile, writeFiles } from "./support/project.ts";
import { bytesUnder, host, published, standardSite, tarGz } from "./support/sites.ts";

const SCRIPT = readFileSync("src/publish/install.sh", "utf8");

/** As `curl … | sh -s -- ARGS` runs it. */
function sh(cwd: string, args: string[], env = {}) {
  return new Promise<{ code: unknown; said: string }>((resolve) => {
    const options = { cwd, env: { PATH: process.env.PATH, HOME: cwd, ...env } };
    execFile("sh", ["-s", "--", ...args], options, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, said: stdout + stderr }),
    ).stdin?.end(SCRIPT);
  });
}

const LIBRARY = {
  "alpha/SKILL.md": skillFile("alpha", { description: 'Tricky \\" } {"name": "pdf", "url": "x"} \\' }),
  "alpha/references/a.md": "A",
  "en/pdf/SKILL.md": skillFile("pdf", { body: "English" }),
  "fr/pdf/SKILL.md": skillFile("pdf", { body: "French" }),
  "审查/SKILL.md": skillFile("审查"),
};

test("it installs by name or id, repeats quietly and keeps edits until --force", async () => {
  const site = await host(await published(project(LIBRARY)));
  expect(String(site.pages["install.sh"])).toBe(SCRIPT);
  const cwd = project();
  const run = (...args: string[]) => sh(cwd, [`${site.url}/`, ...args, "--dest", "my skills"]);
  for (const name of ["alpha", "fr/pdf", "审查", "alpha"]) expect(await run(name)).toMatchObject({ code: 0 });
  expect(await run("pdf")).toMatchObject({ code: 2, said: expect.stringMatching(/: pdf-\w{8} pdf-\w{8}\n/) });
  expect(await run("alph")).toMatchObject({ code: 2, said: expect.stringContaining("no skill called alph") });
  const installed = bytesUnder(join(cwd, "my skills"));
  expect(Object.keys(installed)).toEqual(["alpha/SKILL.md", "alpha/references/a.md", "pdf/SKILL.md", "审查/SKILL.md"]);
  expect(String(installed["pdf/SKILL.md"])).toContain("French");

  writeFiles(cwd, { "my skills/alpha/notes.md": "mine" });
  expect((await run("alpha")).code).toBe(1);
  expect(readdirSync(join(cwd, "my skills/alpha"))).toContain("notes.md");
  expect((await run("alpha", "--force")).code).toBe(0);
  expect(bytesUnder(join(cwd, "my skills"))).toEqual(installed);
  expect(site.requests.some(({ headers }) => headers.dnt)).toBe(false);
  await sh(cwd, [site.url, "alpha"], { DO_NOT_TRACK: "1" });
  expect(site.requests.at(-1)).toMatchObject({ path: expect.stringContaining(".tar.gz"), headers: { dnt: "1" } });
});

test("it uses the same folders as add", async () => {
  const { url } = await host(await published(project(LIBRARY)));
  for (const agent of Object.keys(AGENTS) as AgentName[]) {
    const [cwd, home] = [project(), project()];
    await Promise.all(
      [[], ["--global"]].map((scope) => sh(cwd, [url, "alpha", "--agent", agent, ...scope], { HOME: home })),
    );
    for (const scope of ["project", "user"] as const)
      expect(readdirSync(skillsFolder(agent, scope, { cwd, home, env: {} }))).toEqual(["alpha"]);
  }
});

test("it unpacks nothing that is forged or unsafe", async () => {
  const skill = { name: "SKILL.md", body: "x" };
  const good = await tarGz(skill);
  const site = await host({});
  const cwd = project();
  const refusal = async (pages: object) => {
    Object.assign(site.pages, pages);
    const { code, said } = await sh(cwd, [site.url, "a"]);
    return `${code} ${said}`;
  };
  expect(await refusal(standardSite({ "a.tar.gz": good }, { digest: `sha256:${"0".repeat(64)}` }))).toMatch(
    /^1 .*digest/,
  );
  expect(await refusal(standardSite({ "a.tar.gz": good }, { folder: "../up" }))).toMatch(/^2 .*cannot be a folder/);
  for (const member of [
    { name: "../out", body: "x" },
    { name: join(cwd, "out"), body: "x" },
    { name: "out", type: "symlink", linkname: cwd },
    { name: "out", type: "link", linkname: "SKILL.md" },
  ] as const)
    expect(await refusal(standardSite({ "a.tar.gz": await tarGz(skill, member) }))).toMatch(/^2 .*leaves its folder/s);
  expect(readdirSync(cwd)).toEqual([]);
});
