import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import type { ListedSkill, ListReport } from "../src/install/list/report.ts";
import { ID, plantedLibrary, plantedServer } from "./support/planted.ts";
import { commitAll, git, project, skillFile, writeFiles } from "./support/project.ts";
import { type ScriptedTurn, startScriptedServer } from "./support/scripted-server.ts";
import { bytesUnder, host, published } from "./support/sites.ts";
import { newUser, skillsIn } from "./support/user.ts";

const AGENTS = process.env.SKILLGAUGE_TEST_AGENTS;
const DAY_MS = 24 * 3600 * 1000;

type User = ReturnType<typeof newUser>;

const numbered = (prefix: string, count: number) => Array.from({ length: count }, (_, n) => `${prefix}${n + 10}`);
const list = async (user: User, ...args: string[]): Promise<ListReport> =>
  (await user.run("list", "--json", ...args)).json;
const pathsWhere = ({ skills }: ListReport, test: (skill: ListedSkill) => unknown) =>
  skills.filter(test).map(({ path }) => path);

/** The skill events of Claude Code 2.1.358 and Codex 0.177.3, as they wrote them against a scripted model. */
function transcript(agent: string, { home, cwd }: User, daysAgo = 1) {
  return readFileSync(`test/fixtures/transcripts/${agent}.jsonl`, "utf8")
    .replaceAll("/home/user", home)
    .replaceAll("/home/project", cwd)
    .replace(/\d{4}-\d\d-\d\d(?=T)/g, new Date(Date.now() - daysAgo * DAY_MS).toISOString().slice(0, 10));
}

/** Forty skills: a site's and a folder's for the user, a repository's for the project, and three links. */
async function fortySkills() {
  const user = newUser();
  const measured = plantedLibrary({
    ...skillsIn("skills", numbered("site", 10)),
    "tiers.yaml": "verified: [meal-planner]",
  });
  await (await plantedServer()).bench(measured, ID);
  const site = await host(await published(measured));
  const repository = project(skillsIn("skills", ["chosen", "typed", "site10", ...numbered("repo", 11)]));
  commitAll(repository);
  const folder = project(skillsIn(".", numbered("folder", 11)));
  const drafts = project(skillsIn(".", numbered("linked", 3)));
  commitAll(user.cwd);
  await Promise.all([
    user.run("add", site.url, "--all", "--global"),
    user.run("add", folder, "--all", "--global"),
    user.run("add", `file://${repository}`, "--all"),
  ]);
  for (const name of numbered("linked", 3)) symlinkSync(join(drafts, name), user.at(`~/.claude/skills/${name}`));
  writeFiles(user.home, { ".claude/skills/folder10/notes.md": "mine" });
  writeFiles(repository, skillsIn("skills", ["repo10"], "Newer."));
  commitAll(repository);
  return { user, site, repository, folder };
}

test("one list shows every fact about forty skills, and its advice leads to a set that a teammate can restore", async () => {
  const { user, site, repository, folder } = await fortySkills();
  const unknown = await list(user, "--usage");
  expect(new Set(unknown.skills.flatMap(({ uses, outdated }) => [uses, outdated]))).toEqual(new Set([null]));
  writeFiles(user.home, { ".claude/projects/p/a.jsonl": transcript("claude-code", user) });

  const before = [bytesUnder(user.home), bytesUnder(user.cwd)];
  const report = await list(user, "--outdated", "--usage");
  expect(report.skills).toHaveLength(40);
  expect(new Set(report.skills.map(({ source }) => source))).toEqual(
    new Set([site.url, `file://${repository}`, folder, null]),
  );
  expect(pathsWhere(report, (skill) => skill.link_target)).toEqual(numbered("~/.claude/skills/linked", 3));
  expect(report.skills.filter((skill) => skill.shadowed_by)).toMatchObject([
    { path: ".claude/skills/site10", scope: "project", shadowed_by: "~/.claude/skills/site10", listing_tokens: 0 },
  ]);
  expect(pathsWhere(report, (skill) => skill.modified)).toEqual(["~/.claude/skills/folder10"]);
  expect(pathsWhere(report, (skill) => skill.outdated)).toEqual([".claude/skills/repo10"]);
  expect(pathsWhere(report, (skill) => skill.uses !== 0)).toEqual([".claude/skills/chosen", ".claude/skills/typed"]);
  expect(pathsWhere(report, (skill) => skill.similar.length)).toEqual([]);
  expect(report.skills.find(({ name }) => name === "meal-planner")).toMatchObject({
    agents: ["claude-code"],
    listing_tokens: 19,
    tier: "verified",
    verdict: "inconclusive",
    modified: false,
    outdated: false,
  });
  const { stdout } = await user.run("list", "--outdated", "--usage");
  for (const row of [
    /linked10 .* linked/,
    /site10 .* shadowed/,
    /folder10 .* edited/,
    /repo10 .* outdated/,
    /chosen +\d+ +1 /,
  ])
    expect(stdout).toMatch(row);
  const cost =
    report.listing_tokens -
    report.skills.filter(({ uses }) => uses).reduce((sum, skill) => sum + skill.listing_tokens, 0);
  expect(stdout).toContain(`37 skills were never used in the last 30 days, and cost ${cost} tokens a turn.`);
  expect([bytesUnder(user.home), bytesUnder(user.cwd)]).toEqual(before);

  const commands = ["outdated", "shadowed", "unused"].flatMap(
    (code) => report.advice.find((each) => each.code === code)!.commands,
  );
  expect(commands[0]).toBe("skillgauge update repo10");
  const ours = commands
    .filter((command) => command.startsWith("skillgauge"))
    .map((command) => command.split(" ").slice(1));
  for (const args of ours)
    expect(await user.run(...args.filter((arg) => args[0] === "update" || arg !== "repo10"))).toMatchObject({
      code: 0,
    });
  expect((await list(user)).skills.map(({ name }) => name)).toEqual(["chosen", "repo10", "typed"]);
  expect((await user.run("verify")).code).toBe(0);

  writeFiles(user.cwd, { ".gitignore": ".claude\n" });
  commitAll(user.cwd);
  const teammate = newUser();
  git(teammate.cwd, ["clone", "-q", user.cwd, "."]);
  expect((await teammate.run("verify")).code).toBe(1);
  expect((await teammate.run("add")).code).toBe(0);
  expect(await teammate.run("verify")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("3 skills, as installed"),
  });
  expect(teammate.read(".claude/skills/repo10/SKILL.md")).toContain("Newer.");
});

test("each agent has its own folders and precedence, and one that is not in use is left out", async () => {
  const user = newUser();
  const everywhere = [".claude/skills", ".agents/skills"].map((folder) => skillsIn(folder, ["pdf"]));
  for (const base of [user.home, user.cwd]) writeFiles(base, Object.assign({}, ...everywhere));
  writeFiles(user.home, {
    ...skillsIn(".agents/skills/office", ["nested"]),
    ".codex/config.toml": '[[skills.config]]\nname = "nested"\nenabled = false\n',
    ".agents/skills/bare/SKILL.md": "No frontmatter.",
    ".config/skillgauge/skillgauge.lock": "<<<<<<< HEAD",
  });
  symlinkSync(user.at("~/.agents/skills/office/nested"), user.at("~/.claude/skills/nested"));
  symlinkSync("nowhere", user.at("~/.claude/skills/broken"));
  const states = ({ skills }: ListReport) =>
    Object.fromEntries(
      skills.map(({ path, listings }) => [path, listings.map(({ agent, state }) => `${agent} ${state}`).join()]),
    );
  const { json, stderr } = await user.run("list", "--json");
  expect(states(json)).toEqual({
    "~/.agents/skills/office/nested": "claude-code listed,codex off",
    "~/.claude/skills/pdf": "claude-code listed",
    ".claude/skills/pdf": "claude-code shadowed",
    "~/.agents/skills/pdf": "codex listed",
    ".agents/skills/pdf": "codex listed",
  });
  expect(json.unloadable).toMatchObject([{ path: "~/.claude/skills/broken" }, { path: "~/.agents/skills/bare" }]);
  expect(stderr).toContain("skillgauge.lock:1");
  expect(states(await list(user, "--agent", "gemini"))).toEqual({
    ".agents/skills/pdf": "gemini-cli listed",
    "~/.agents/skills/pdf": "gemini-cli shadowed",
  });
  expect((await newUser().run("list")).stdout).toContain("No agent loads a skill here");
});

test("it names the skills that compete, and those that a budget hides", async () => {
  const user = newUser({ SLASH_COMMAND_TOOL_CHAR_BUDGET: "6460" });
  const descriptions = {
    a: "Extract text and tables from PDF files, fill forms and merge documents. Use when working with PDFs.",
    b: "Read PDF documents: extract text and tables, merge them, fill in forms. Use when the user mentions a PDF.",
    c: "Plan dinners. Use when the user mentions food.",
  };
  for (const [name, description] of Object.entries(descriptions))
    writeFiles(user.home, { [`.claude/skills/${name}/SKILL.md`]: skillFile(name, { description }) });
  const report = await list(user);
  expect(report.skills.map(({ similar }) => similar)).toEqual([["b"], ["a"], []]);
  expect(report.agents[0]?.budget?.hides).toEqual(["~/.claude/skills/b", "~/.claude/skills/c"]);
  writeFiles(user.home, { ".claude.json": { skillUsage: { b: { usageCount: 1, lastUsedAt: Date.now() } } } });
  expect((await user.run("list")).stdout).toContain("shows only the names of 2 skills: a, c.");
});

test("it reads the skills CLI's locks, and a source that is gone leaves the others' answers", async () => {
  const user = newUser();
  const source = project({
    ...skillsIn("skills", ["same", "old", "edited"]),
    "skills/same/a/b.md": "B",
    "skills/same/a.md": "A",
  });
  commitAll(source);
  cpSync(join(source, "skills"), user.at("~/.agents/skills"), { recursive: true });
  const entry = (name: string) => {
    const skillFolderHash = git(source, ["rev-parse", `HEAD:skills/${name}`]);
    return [name, { source: "o/r", sourceType: "git", sourceUrl: `file://${source}`, skillFolderHash }];
  };
  const skills = Object.fromEntries(["same", "old", "edited"].map(entry));
  writeFiles(user.home, { ".agents/.skill-lock.json": { version: 3, skills }, ".agents/skills/edited/x.md": "" });
  writeFiles(source, skillsIn("skills", ["old"], "Newer."));
  commitAll(source);
  const computedHash = createHash("sha256")
    .update(`SKILL.md${skillFile("local")}`)
    .digest("hex");
  writeFiles(user.cwd, {
    ...skillsIn(".claude/skills", ["local"]),
    "skills-lock.json": { version: 1, skills: { local: { source: "./gone", sourceType: "local", computedHash } } },
  });
  expect((await list(user, "--outdated")).skills).toMatchObject([
    { name: "edited", source: "o/r", modified: true, outdated: false },
    {
      name: "local",
      source: "./gone",
      modified: false,
      outdated: null,
      unmeasured: { outdated: { code: "unknown-source" } },
    },
    { name: "old", modified: false, outdated: true },
    { name: "same", modified: false, outdated: false },
  ]);
});

test("--usage counts each activation of the last 30 days once, and --html draws them", async () => {
  const user = newUser();
  const edit = {
    name: "exec_command",
    arguments: JSON.stringify({ cmd: `sed -i s/a/b/ ${user.at("~/.agents/skills/idle/SKILL.md")}` }),
  };
  const old = transcript("codex", user, 31).replaceAll("/read/", "/idle/");
  writeFiles(user.cwd, {
    ...skillsIn(".claude/skills", ["chosen", "typed", "unknown"]),
    ...skillsIn(".agents/skills", ["nearby"]),
  });
  writeFiles(user.home, {
    ...skillsIn(".agents/skills", ["read", "mentioned", "scripted", "idle"]),
    ".cursor/skills/x/SKILL.md": skillFile("<img src=x>"),
    ".claude/projects/p/a.jsonl": transcript("claude-code", user),
    ".claude/projects/p/resumed.jsonl": `${transcript("claude-code", user)}{"cut": "Base directory for this skill: `,
    ".codex/sessions/1/a.jsonl": transcript("codex", user),
    ".codex/archived_sessions/b.jsonl": `${old}${JSON.stringify({ timestamp: new Date(), type: "response_item", payload: edit })}\n`,
  });
  const { skills } = await list(user, "--html", "page.html");
  expect(Object.fromEntries(skills.map(({ name, uses }) => [name, uses]))).toEqual({
    ...{ chosen: 1, typed: 1, unknown: 0 },
    ...{ read: 1, nearby: 1, mentioned: 1, scripted: 1, idle: 0 },
    "<img src=x>": null,
  });
  expect(user.read("page.html")).toMatch(/<title>unknown: \d+ tokens a turn, 0 uses<\/title>/);
  expect(user.read("page.html")).not.toContain("<img");
});

test("an empty transcript is none, so it makes no skill unused", async () => {
  const user = newUser();
  writeFiles(user.home, { ...skillsIn(".claude/skills", ["idle"]), ".claude/projects/p/a.jsonl": "" });
  const { skills, advice } = await list(user, "--usage");
  expect(skills).toMatchObject([{ uses: null, unmeasured: { uses: { code: "no-transcripts" } } }]);
  expect(advice).toEqual([]);
});

describe.skipIf(!AGENTS)("a real agent on loopback", { timeout: 600_000 }, () => {
  async function realAgent(user: User, program: string) {
    const turns: ScriptedTurn[] = [];
    const server = await startScriptedServer((call) => (call.tools.length > 0 && turns.shift()) || { text: "Done." });
    const env = {
      PATH: [dirname(process.execPath), "/usr/bin", "/bin"].join(delimiter),
      HOME: user.home,
      ANTHROPIC_BASE_URL: server.url,
      ANTHROPIC_API_KEY: "dummy",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
      TEST_KEY: "dummy",
    };
    const run = (...args: string[]) => {
      const started = promisify(execFile)(resolve(AGENTS!, "node_modules/.bin", program), args, { cwd: user.cwd, env });
      started.child.stdin?.end();
      return started;
    };
    const texts = (value: unknown): string[] =>
      typeof value === "string" ? value.split("\n") : Object.values(value ?? {}).flatMap(texts);
    const lines = (pattern: RegExp) =>
      texts(server.calls.findLast(({ tools }) => tools.length > 0)?.body).filter((line) => pattern.test(line));
    return { server, turns, run, lines };
  }

  test("Claude Code lists the same skills, hides the same descriptions, and leaves the uses that we count", async () => {
    const { user } = await fortySkills();
    const market = project({
      ".claude-plugin/marketplace.json": {
        name: "m",
        owner: { name: "o" },
        plugins: ["on", "off"].map((name) => ({ name: `kit-${name}`, source: `./${name}` })),
      },
      ...skillsIn("on/skills", ["tool"]),
      ...skillsIn("off/skills", ["spare"]),
    });
    writeFiles(user.home, {
      ".claude/settings.json": { model: "claude-sonnet-4-5", skillOverrides: { site11: "off" } },
      ".claude/skills/site-manual/SKILL.md": "---\ndescription: Manual.\ndisable-model-invocation: true\n---\nGo.",
      ".claude/skills/site-named/SKILL.md": skillFile("other"),
    });
    const claude = await realAgent(user, "claude");
    for (const args of [
      ["marketplace", "add", market],
      ["install", "kit-on@m"],
      ["install", "kit-off@m"],
      ["disable", "kit-off@m"],
    ])
      await claude.run("plugin", ...args);
    claude.turns.push(
      ...["linked12", "kit-on:tool"].map((skill) => ({ toolCalls: [{ name: "Skill", input: { skill } }] })),
    );
    await claude.run("-p", "/typed", "--allowedTools", "Skill");
    const { skills } = await list(user, "--usage");
    await claude.run("-p", "Hello");

    const theirs = claude.lines(/^- (site|repo|folder|linked|chosen|typed|meal-|grocery-|kit-)/);
    const seen = theirs.map((line) => [
      /^- (\S+?):?(?: |$)/.exec(line)![1],
      line.includes(": "),
      Math.floor(line.length / 4),
    ]);
    const ours = skills.filter((skill) => skill.listing_tokens > 0);
    expect(seen.sort()).toEqual(
      ours.map(({ name, listings, listing_tokens }) => [name, listings[0]?.state === "listed", listing_tokens]).sort(),
    );
    expect(ours).toHaveLength(40);
    expect(ours.some(({ listings }) => listings[0]?.state === "over-budget")).toBe(true);
    const used = skills.filter(({ uses }) => uses);
    expect(used.map(({ name, uses }) => `${name} ${uses}`)).toEqual(["kit-on:tool 1", "linked12 1", "typed 1"]);
  });

  test("so does Codex", async () => {
    const user = newUser();
    const codex = await realAgent(user, "codex");
    mkdirSync(user.at(".git"));
    writeFiles(user.cwd, { ...skillsIn(".agents/skills", ["my-a"]), ...skillsIn(".codex/skills", ["my-b"]) });
    writeFiles(user.home, {
      ...skillsIn(".agents/skills", ["my-a", "my-manual"]),
      ...skillsIn(".codex/skills/group", ["my-c"]),
      ".agents/skills/my-manual/agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n",
      ".codex/config.toml": `model = "scripted"\nmodel_provider = "test"\ncheck_for_update_on_startup = false
analytics.enabled = false\nfeedback.enabled = false\nfeatures = { plugins = false, apps = false }
model_providers.test = { name = "test", base_url = "${codex.server.baseUrl}", env_key = "TEST_KEY", wire_api = "responses" }`,
    });
    const cmd = (part: string) => ({
      name: "exec_command",
      input: { cmd: `sed -n '${part}p' .agents/skills/my-a/SKILL.md` },
    });
    codex.turns.push({ toolCalls: [cmd("1,3"), cmd("4,9")] });
    await codex.run("exec", "--skip-git-repo-check", "$my-manual go");
    const report = await list(user, "--usage");
    const ours = report.skills.filter((skill) => skill.listing_tokens > 0).map(({ name }) => name);
    expect(
      codex
        .lines(/^- my-/)
        .map((line) => line.slice(2).split(":")[0])
        .sort(),
    ).toEqual(ours);
    expect(pathsWhere(report, ({ uses }) => uses === 1)).toEqual([".agents/skills/my-a", "~/.agents/skills/my-manual"]);
  });
});
