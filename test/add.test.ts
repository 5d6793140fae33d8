import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { sha256 } from "../src/core/digest.ts";
import { runCli } from "./support/cli.ts";
import { ID, plantedLibrary, plantedServer, SKILL_FILE } from "./support/planted.ts";
import { commitAll, git, project, skillFile, writeFiles } from "./support/project.ts";
import { bytesUnder, host, INDEX_PATH, published, standardSite, tarGz } from "./support/sites.ts";

const ALPHA = { "skills/alpha/SKILL.md": skillFile("alpha"), "skills/alpha/references/a.md": "A\n" };
const ARCHIVE = ".well-known/agent-skills/alpha.tar.gz";

function user(env: Record<string, string> = {}) {
  const cwd = project();
  const read = (path: string) => readFileSync(join(cwd, path), "utf8");
  return {
    cwd,
    read,
    run: (...args: string[]) => runCli(args, { cwd, env }),
    add: (...args: string[]) => runCli(["add", ...args, "--dest", "d", "--json"], { cwd, env }),
    locked: () => JSON.parse(read("skillgauge.lock")).skills,
  };
}

async function ending(run: ReturnType<typeof runCli>) {
  const { code, json } = await run;
  const [skill] = json.skills ?? [];
  return `${code} ${json.error?.code ?? skill.refused?.code ?? skill.installs[0]?.action}`;
}

describe("from a site", () => {
  test("it shows the measured score and tier, and the source's own measurements decide for a folder", async () => {
    const root = plantedLibrary({ "tiers.yaml": "verified: [meal-planner]" });
    expect((await (await plantedServer()).bench(root, ID)).code).toBe(0);
    const site = await host(await published(root));
    const { cwd, run, add, locked } = user();

    expect(await ending(add(site.url, "meal-planner", "--min-tier", "core"))).toBe("1 below-tier");
    expect(site.requests.filter(({ path }) => path.endsWith(".tar.gz"))).toEqual([]);
    expect(readdirSync(cwd)).toEqual([]);

    const { code, stdout } = await run("add", `${site.url}/index.html#x`, "meal-planner", "--min-tier", "verified");
    expect(code).toBe(0);
    expect(stdout).toMatch(/Verified \(provisional\)\n +Score +69\.0\n +Uplift +70\.0 .*inconclusive/);
    expect(Object.keys(bytesUnder(cwd))).toEqual([".claude/skills/meal-planner/SKILL.md", "skillgauge.lock"]);
    const { digest } = JSON.parse(String(site.pages["catalog.json"])).skills[0];
    expect(locked()).toMatchObject([{ id: ID, source: site.url, digest, tier: "verified", skill_score: 69 }]);

    writeFiles(root, {
      "catalog.json": site.pages["catalog.json"]!,
      [SKILL_FILE]: `${readFileSync(join(root, SKILL_FILE))}More.\n`,
    });
    expect((await add(root, ID, "--min-tier", "verified")).json).toMatchObject({
      ok: false,
      skills: [{ tier: "community", skill_score: null, trigger_accuracy: 80, stale: ["uplift"] }],
    });
  });

  test("a download must match both the index and the catalog, in every file", async () => {
    const site = await host(await published(project(ALPHA)));
    const { cwd, add } = user();
    const original = sha256(site.pages[ARCHIVE] as Buffer);
    // A library leaves evals/ out of a skill's digest, but an archive may not bring one.
    const forged = await tarGz(
      { name: "SKILL.md", body: skillFile("alpha") },
      { name: "references/a.md", body: "A\n" },
      { name: "evals/extra.sh", body: "echo" },
    );
    site.pages[ARCHIVE] = forged;
    expect(await add(site.url)).toMatchObject({ code: 1, stderr: expect.stringContaining("site's index") });
    site.pages[INDEX_PATH] = String(site.pages[INDEX_PATH]).replace(original, sha256(forged));
    expect(await add(site.url)).toMatchObject({ code: 1, stderr: expect.stringContaining("catalog describes") });
    site.pages["catalog.json"] = String(site.pages["catalog.json"]).slice(0, 200);
    expect(await ending(add(site.url))).toBe("2 bad-catalog");
    site.pages["catalog.json"] = { status: 503 };
    expect(await ending(add(site.url))).toBe("2 download-failed");
    expect(readdirSync(cwd)).toEqual([]);
  });

  test("an id reaches any skill, and a shared name lists the ids", async () => {
    const root = project({
      "en/pdf/SKILL.md": skillFile("pdf", { body: "English" }),
      "fr/pdf/SKILL.md": skillFile("pdf", { body: "French" }),
      "zh/审查/SKILL.md": skillFile("审查"),
      "sly/SKILL.md": skillFile("../../Escape"),
    });
    const { url } = await host(await published(root));
    const { cwd, add, read } = user();
    expect(await add(url, "pdf")).toMatchObject({ code: 2, stderr: expect.stringContaining("en/pdf\n  fr/pdf") });
    expect(await ending(add(url, "--all"))).toBe("2 name-clash");
    expect(await ending(add(url))).toBe("2 name-needed");
    expect((await add(url, "fr/pdf", "审查", "sly")).code).toBe(0);
    expect(readdirSync(join(cwd, "d")).sort()).toEqual(["escape", "pdf", "审查"]);
    expect(await ending(add(url, "en/pdf"))).toBe("1 in-the-way");
    expect(read("d/pdf/SKILL.md")).toContain("French");
  });

  test("the standard index alone is enough, but gives no tier", async () => {
    const body = Buffer.from(skillFile("any"));
    const artifacts = {
      "one.md": body,
      "two.tar.gz": await tarGz({ name: "SKILL.md", body }, { name: "run.sh", body: "touch ran", mode: 0o755 }),
      "three.zip": zipSync({ "SKILL.md": body, "a/b.txt": body }),
    };
    const site = await host({ ...standardSite(artifacts), "catalog.json": "<!doctype html>" });
    const { cwd, add } = user();
    expect(await ending(add(site.url, "one", "--min-tier", "community"))).toBe("1 below-tier");
    const { json } = await add(`${site.url}/${INDEX_PATH}`, "--all");
    expect(json.skills[0]).toMatchObject({ tier: null, unmeasured: { skill_score: { code: "no-catalog" } } });
    const files = ["one/SKILL.md", "three/SKILL.md", "three/a/b.txt", "two/SKILL.md", "two/run.sh"];
    expect(Object.keys(bytesUnder(cwd))).toEqual([...files.map((path) => `d/${path}`), "skillgauge.lock"]);
    expect(statSync(join(cwd, "d/two/run.sh")).mode & 0o100).toBe(0o100);
  });

  test("one bad skill installs none, and an index cannot name a path", async () => {
    const bad = await tarGz({ name: "SKILL.md", body: "x" }, { name: "../../out", body: "x" });
    const site = await host(standardSite({ "good.md": skillFile("good"), "bad.tar.gz": bad }));
    const { cwd, add } = user();
    expect(await ending(add(site.url, "good", "bad"))).toBe("2 unsafe-archive");
    Object.assign(site.pages, standardSite({ "good.md": "x" }, { name: "../up" }));
    expect(await ending(add(site.url))).toBe("2 no-skills");
    expect(await ending(add(`${site.url}/elsewhere`))).toBe("2 no-index");
    expect(readdirSync(cwd)).toEqual([]);
    Object.assign(site.pages, standardSite({ "good.md": "x" }, { folder: "../up" }));
    expect((await add(site.url)).json.skills[0].installs).toEqual([{ path: "d/up", action: "installed" }]);
  });

  test("credentials are sent, but neither printed nor locked; DO_NOT_TRACK is passed on", async () => {
    const site = await host(await published(project(ALPHA)));
    const { add, read } = user({ DO_NOT_TRACK: "1" });
    const { code, stdout, stderr } = await add(`${site.url.replace("//", "//me:hunter2@")}?token=hunter2`);
    expect(code).toBe(0);
    expect(site.requests.at(-1)?.headers).toMatchObject({ authorization: `Basic ${btoa("me:hunter2")}`, dnt: "1" });
    const failed = await add(`git+${site.url.replace("//", "//hunter2@")}`);
    expect(failed.json.error.code).toBe("clone-failed");
    expect(stdout + stderr + failed.stdout + failed.stderr + read("skillgauge.lock")).not.toContain("hunter2");
  });
});

test("from git it installs the named commit, dates it for Core, and leaves no clone", async () => {
  const suite = readFileSync(join(plantedLibrary(), ID, "benchmarks/prompts.json"));
  const root = project({ ...ALPHA, "skills/alpha/benchmarks/prompts.json": suite, "tiers.yaml": "core: [alpha]" });
  const first = commitAll(root, new Date().toISOString());
  git(root, ["branch", "release/1"]);
  writeFiles(root, { "skills/alpha/references/a.md": "B\n" });
  commitAll(root, new Date().toISOString());
  const temporary = project();
  const { add, read, locked } = user({ TMPDIR: temporary });
  expect(await ending(add(`file://${root}#release/1`, "--min-tier", "core"))).toBe("0 installed");
  expect([read("d/alpha/references/a.md"), locked()[0].commit]).toEqual(["A\n", first]);
  expect(await ending(add(`git+file://${root}`))).toBe("0 updated");
  expect(read("d/alpha/references/a.md")).toBe("B\n");
  expect(await ending(add(`file://${root}#--help`))).toBe("2 unknown-ref");
  expect(readdirSync(temporary)).toEqual([]);
});

describe("what is installed", () => {
  test("is updated while untouched; edits are drift, and are kept until --force", async () => {
    const root = project(ALPHA);
    const { cwd, run, add, read } = user();
    expect((await run("verify")).code).toBe(2);
    expect(await ending(add(root))).toBe("0 installed");
    const lock = read("skillgauge.lock");
    writeFiles(cwd, { "d/alpha/references/a.md": "A\r\n", "d/alpha/__pycache__/x.pyc": "", "d/alpha/.DS_Store": "" });
    expect(await ending(add(root))).toBe("0 unchanged");
    expect(read("skillgauge.lock")).toBe(lock);

    rmSync(join(root, "skills/alpha/references/a.md"));
    writeFiles(root, { "skills/alpha/b.md": "B" });
    expect(await ending(add(root))).toBe("0 updated");
    expect(Object.keys(bytesUnder(join(cwd, "d")))).toEqual(["alpha/SKILL.md", "alpha/b.md"]);
    expect((await run("verify")).code).toBe(0);

    writeFiles(cwd, { "d/alpha/SKILL.md": "mine", "d/alpha/evals/notes.md": "mine" });
    rmSync(join(cwd, "d/alpha/b.md"));
    const drift = await run("verify", "--json");
    expect(drift.code).toBe(1);
    expect(drift.json.skills[0].changes).toEqual([
      { path: "SKILL.md", change: "modified" },
      { path: "b.md", change: "removed" },
      { path: "evals/notes.md", change: "added" },
    ]);
    expect(await ending(add(root))).toBe("1 local-edits");
    expect(read("d/alpha/SKILL.md")).toBe("mine");
    expect(await ending(add(root, "--force"))).toBe("0 replaced");
    expect(readdirSync(join(cwd, "d"))).toEqual(["alpha"]);

    rmSync(join(cwd, "d"), { recursive: true });
    expect(await run("verify")).toMatchObject({ code: 1, stdout: expect.stringContaining("missing  d/alpha") });
  });

  test("never goes through a link, nor over its own source", async () => {
    const root = project(ALPHA);
    const elsewhere = project({ "SKILL.md": "theirs" });
    const { cwd, run, add, read } = user();
    mkdirSync(join(cwd, "d"));
    symlinkSync(elsewhere, join(cwd, "d/alpha"));
    expect(await ending(add(root))).toBe("1 in-the-way");
    expect(await ending(add(root, "--force"))).toBe("0 replaced");
    expect([String(bytesUnder(elsewhere)["SKILL.md"]), read("d/alpha/SKILL.md")]).toEqual([
      "theirs",
      skillFile("alpha"),
    ]);
    expect(await ending(run("add", root, "--dest", join(root, "skills"), "--force", "--json"))).toBe("2 dest-in-use");
  });

  test("is put back if the lock cannot be written, and a damaged lock is never overwritten", async () => {
    const root = project(ALPHA);
    const { cwd, add, read } = user();
    writeFiles(cwd, { "d/alpha/SKILL.md": "mine", "real.lock": { schema_version: 1, skills: [] } });
    symlinkSync("real.lock", join(cwd, "skillgauge.lock"));
    expect(await ending(add(root, "--force"))).toBe("2 output-is-link");
    expect([readdirSync(join(cwd, "d")), read("d/alpha/SKILL.md")]).toEqual([["alpha"], "mine"]);
    rmSync(join(cwd, "skillgauge.lock"));
    for (const [text, code] of [
      ["<<<<<<< HEAD\n", "lock-unreadable"],
      ['{"schema_version": 1, "skills": [{}]}', "lock-unreadable"],
      ['{"schema_version": 2}', "lock-too-new"],
    ] as const) {
      writeFiles(cwd, { "skillgauge.lock": text });
      expect([await ending(add(root, "--force")), read("skillgauge.lock")]).toEqual([`2 ${code}`, text]);
    }
  });

  test("goes where each agent looks, for the project or the user", async () => {
    const root = project(ALPHA);
    const home = project();
    const { run, locked } = user({ HOME: home });
    const agents = ["claude-code", "codex", "cursor", "gemini-cli", "copilot", "opencode"].flatMap((name) => [
      "--agent",
      name,
    ]);
    await Promise.all([run("add", root, ...agents), run("add", root, ...agents, "--global")]);
    const folders = ["~/.agents", "~/.claude", "~/.config/opencode", "~/.copilot", "~/.cursor", "~/.gemini"];
    const global = JSON.parse(readFileSync(join(home, ".config/skillgauge/skillgauge.lock"), "utf8")).skills;
    expect(locked()).toHaveLength(2);
    expect([...locked(), ...global].map(({ path }) => path)).toEqual(
      [".agents", ".claude", ...folders].map((path) => `${path}/skills/alpha`),
    );
    expect(existsSync(join(home, ".config/opencode/skills/alpha/references/a.md"))).toBe(true);
    expect((await run("verify")).code).toBe(0);
    expect((await run("add", root, "--agent", "constructor")).code).toBe(2);
  });
});
