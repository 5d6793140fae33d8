import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { commitAll, git, project, skillFile, writeFiles } from "../../test/support/project.ts";
import { listSkillFiles, readContent } from "./content.ts";
import { readHistory, resolveCommit } from "./git.ts";
import { loadLibrary, loadSkillFolder } from "./library.ts";
import { nearDuplicateOf, nearestSkills } from "./rivals.ts";
import { readTiers } from "./tiers-file.ts";

const skills = (...ids: string[]) =>
  Object.fromEntries(ids.map((id) => [`${id}/SKILL.md`, skillFile(id.split("/").at(-1)!)]));
const SUITE = { tasks: [{ prompt: "Go", criteria: ["Done"] }] };

describe("discovery", () => {
  test("finds skills at any depth, but no dependency, fixture, site or excluded one", async () => {
    const found = [".", ".agents/skills/a", "skills/b", "skills/b/inner", "skills/evals/c", "skills/tests"];
    const root = project({
      ...skills(
        ...found,
        "node_modules/x",
        "skills/b/evals/files/x",
        "test/fixtures/x",
        "site/x",
        "old/x",
        "a/drafts/x",
      ),
      "site/.skillgauge-site": "",
      "skillgauge.yaml": "exclude: [old/**, drafts]",
    });
    const library = await loadLibrary(root);
    expect(library.skills.map(({ id }) => id)).toEqual(found);
    expect(library.skills.map(({ category }) => category)).toEqual([null, null, null, "b", "evals", null]);
  });

  test("lists a linked folder once, and reports each link that it does not follow", async () => {
    const root = project({ ...skills("skills/a", "other/b"), "skillgauge.yaml": "" });
    symlinkSync("skills", join(root, "alias"));
    symlinkSync("nowhere", join(root, "broken"));
    symlinkSync(".", join(root, "loop"));
    symlinkSync(project(skills("x")), join(root, "outside"));
    const library = await loadLibrary("alias", { cwd: root });
    expect(library.skills.map(({ id }) => id)).toEqual(["other/b", "skills/a"]);
    expect([...library.selected]).toEqual(["skills/a"]);
    expect(library.diagnostics.map(({ code }) => code)).toEqual([
      "symlink-duplicate",
      "symlink-broken",
      "symlink-loop",
      "symlink-outside",
    ]);
  });

  test("a pipe named SKILL.md is refused, not waited for", async () => {
    const root = project({ "a/x": "" });
    execFileSync("mkfifo", [join(root, "a/SKILL.md")]);
    expect((await loadLibrary(root)).unloadable[0]?.diagnostics[0]?.message).toMatch(/not a regular file/);
  });

  test("a target is a path, an id or an unambiguous name", async () => {
    const root = project({ ...skills("x/a", "x/a/inner", "x/b", "y/b"), "tiers.yaml": "", "x/b/notes.txt": "" });
    const selected = async (target, cwd = root) => [...(await loadLibrary(target, { cwd })).selected];
    expect(await selected("x")).toEqual(["x/a", "x/a/inner", "x/b"]);
    expect(await selected("x/a/SKILL.md")).toEqual(["x/a"]);
    expect(await selected(["a", "x/b/notes.txt"])).toEqual(["x/a", "x/b"]);
    expect(await selected("x/b", join(root, "y"))).toEqual(["x/b"]);
    await expect(selected("b")).rejects.toMatchObject({
      code: "ambiguous-name",
      message: expect.stringContaining("x/b, y/b"),
    });
    await expect(selected("nope")).rejects.toMatchObject({ code: "path-not-found" });
    await expect(selected(["x", project()])).rejects.toMatchObject({ code: "several-libraries" });
  });
});

describe("skillgauge.yaml and tiers.yaml", () => {
  test("settings are read as meant, and what only a flag may set is ignored", async () => {
    const text =
      'profile:\n  model: compat:m\n  base_url: x\nout: y\nexclude: old\nseverities: {secret: Error, encoding: off}\ntiers:\n  require_helps: "true"\ntools: [./t/a.ts]';
    const { config, diagnostics } = await loadLibrary(project({ "skillgauge.yaml": text }));
    expect(config).toEqual({
      profile: { model: "compat:m" },
      exclude: ["old"],
      unlisted: [],
      severities: { secret: "error", encoding: "off" },
      requireHelps: true,
      tools: ["t/a.ts"],
    });
    expect(diagnostics.map(({ code, line }) => `${code}:${line}`).sort()).toEqual([
      "config-ignored:3",
      "config-ignored:4",
      "config-syntax:5",
      "config-syntax:8",
    ]);
    expect((await loadLibrary(project({ "skillgauge.yaml": "profile: ollama:q" }))).config.profile).toEqual({
      model: "ollama:q",
    });
  });

  test.each(["- a list", "schema_version: 2", "tools: [../a.ts]", "severities: {secret: loud}", "exclude: [a"])(
    "%j is unusable",
    async (text) => {
      await expect(loadLibrary(project({ "skillgauge.yaml": text }))).rejects.toMatchObject({
        code: "config-unreadable",
      });
    },
  );

  test("tiers take ids and unambiguous names, once each", async () => {
    const tiers = "core: a\nverified:\n  - ./x/b/\n  - b\n  - nope\n  - x/b\n";
    const { assigned, diagnostics } = readTiers(
      await loadLibrary(project({ ...skills("a", "x/b", "y/b"), "tiers.yaml": tiers })),
    );
    expect(Object.fromEntries(assigned)).toEqual({
      a: { tier: "core", line: 1 },
      "x/b": { tier: "verified", line: 3 },
    });
    expect(diagnostics.map(({ code, line }) => `${code}:${line}`)).toEqual([
      "tier-ambiguous-name:4",
      "tier-unknown-skill:5",
      "tier-repeated:6",
      "config-syntax:1",
    ]);
  });
});

describe("content", () => {
  test("holds what an agent gets and nothing else, and a copy has the same digest", async () => {
    const root = project({
      ...skills("a", "a/nested"),
      ".gitignore": ".env\ncache/\n",
      ".env": "KEY",
      "shared/style.md": "Shared",
      "a/.env": "KEY",
      "a/cache/x": "",
      "a/references/r.md": "x".repeat(41),
      "a/scripts/run": "#!/bin/sh\r\n",
      "a/assets/i.png": new Uint8Array([137, 0, 13, 10]),
      "a/benchmarks/prompts.json": { tasks: [{ prompt: "Go", criteria: [], files: ["data/in.csv"] }] },
      "a/benchmarks/answers.txt": "",
      "a/data/in.csv": "",
      "a/evals/notes.md": "",
      "a/measurements/m.json": {},
      "a/catalog.json": {},
      "a/results/catalog.json": { score_version: "v0" },
      "a/results/modellens.lock": {},
      "a/results/measurements/a/m-0123abcd.json": {},
      "a/out/.skillgauge-site": "",
    });
    chmodSync(join(root, "a/scripts/run"), 0o755);
    const links = {
      style: "../shared",
      env: "../.env",
      config: "../.git/config",
      answers: "benchmarks/answers.txt",
      up: "..",
      far: project({ x: "" }),
    };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, "a", name));
    commitAll(root);
    const library = await loadLibrary(root);
    const skill = library.skills[0]!;
    const content = readContent(library, skill);
    expect(content).toMatchObject({ referenceTokens: 10, hasScripts: true });
    expect(content.files).toEqual([
      { path: "assets/i.png", content: "iQANCg==", encoding: "base64" },
      { path: "references/r.md", content: "x".repeat(41), encoding: "utf8" },
      { path: "scripts/run", content: "#!/bin/sh\n", encoding: "utf8", executable: true },
      { path: "style/style.md", content: "Shared", encoding: "utf8" },
    ]);
    expect(content.diagnostics.map(({ file }) => file)).toEqual(["a/answers", "a/config", "a/env", "a/far", "a/up"]);
    expect(readContent(library, { ...skill }).digest).toBe(content.digest);
    expect(readContent(null, { ...skill }).digest).toBe(content.digest);

    const copy = project({ "SKILL.md": skill.text });
    for (const { path, absolutePath } of listSkillFiles(library, skill)) cpSync(absolutePath, join(copy, path));
    expect(readContent(null, await loadSkillFolder(copy)).digest).toBe(content.digest);
    writeFiles(copy, { "references/r.md": "changed" });
    expect(readContent(null, await loadSkillFolder(copy)).digest).not.toBe(content.digest);
  });

  test.each([
    ["an uncommitted skill", ".env", true, ["kept.md"]],
    ["a skill that is itself ignored", "a/", true, [".env", "kept.md"]],
    ["a repository that git cannot read", ".env", false, ["kept.md"]],
  ])("ignored files beside %s", async (_, ignore, works, paths) => {
    const root = project({
      ...skills("a"),
      ".gitignore": ignore,
      "a/.env": "",
      "a/kept.md": "",
      ...(works ? {} : { ".git": "junk" }),
    });
    if (works) git(root, ["init", "-q"]);
    const library = await loadLibrary(root);
    expect(readContent(library, library.skills[0]!).files.map(({ path }) => path)).toEqual(paths);
  });
});

describe("history", () => {
  test("each skill has its last commit, in UTC, and skillgauge's output changes nothing", async () => {
    const root = project({ "lib/skillgauge.yaml": "", ...skills("lib", "lib/a", "lib/b c") });
    const first = commitAll(root, "2026-01-01T23:30:00-05:00");
    writeFiles(root, { "lib/a/benchmarks/prompts.json": SUITE });
    const second = commitAll(root, "2026-02-01T12:00:00Z");
    writeFiles(root, {
      "lib/measurements/m.json": {},
      "lib/catalog.json": {},
      "lib/site/.skillgauge-site": "",
      "lib/site/i.html": "",
      other: "",
    });
    commitAll(root, "2026-03-01T12:00:00Z");
    writeFiles(root, { "lib/modellens.lock": "", "lib/site/i.html": "new" });
    const history = async () => Object.fromEntries((await readHistory(await loadLibrary(join(root, "lib"))))!.bySkill);
    expect(await history()).toEqual({
      ".": { commit: second, updated: "2026-02-01", dirty: false },
      a: { commit: second, updated: "2026-02-01", dirty: false },
      "b c": { commit: first, updated: "2026-01-02", dirty: false },
    });
    writeFiles(root, skills("lib/new"));
    expect(await history()).toMatchObject({ a: { dirty: false }, new: { commit: null, updated: null, dirty: true } });
  });

  test("there is no date outside git, before a commit or at the cut of a shallow clone", async () => {
    const root = project(skills("a"));
    expect(await readHistory(await loadLibrary(root))).toBeNull();
    git(root, ["init", "-q"]);
    expect((await readHistory(await loadLibrary(root)))?.bySkill.get("a")).toEqual({
      commit: null,
      updated: null,
      dirty: true,
    });
    commitAll(root);
    commitAll(root);
    const clone = project();
    git(clone, ["clone", "-q", "--depth=1", `file://${root}`, "."]);
    const history = await readHistory(await loadLibrary(clone));
    expect([history?.shallow, history?.bySkill.get("a")?.updated]).toEqual([true, null]);
  });

  test("nothing in the repository's configuration runs, and a ref is never an option", async () => {
    const root = project({ ...skills("a"), "a/x.md": "one", ".gitattributes": "* filter=mark" });
    const commit = commitAll(root);
    const marker = join(project(), "ran");
    for (const key of ["core.fsmonitor", "filter.mark.clean"]) git(root, ["config", key, `touch ${marker}; cat`]);
    writeFiles(root, { "a/x.md": "two" });
    const library = await loadLibrary(root);
    readContent(library, library.skills[0]!);
    expect((await readHistory(library))?.bySkill.get("a")?.dirty).toBe(true);
    expect(await resolveCommit(root, "main")).toBe(commit);
    await expect(resolveCommit(root, "--all")).rejects.toMatchObject({ code: "unknown-ref" });
    expect(existsSync(marker)).toBe(false);
    git(root, ["-c", "core.fsmonitor=false", "status"]);
    expect(existsSync(marker)).toBe(true);
  });
});

test("rivals are the nearest skills with distinct names, and never a copy or a manual one", async () => {
  const file = (name, description, body = name) => skillFile(name, { description, body });
  const library = await loadLibrary(
    project({
      "a/SKILL.md": file("a", "Review SQL queries for slow joins"),
      "copy/SKILL.md": file("copy", "Review SQL queries for slow joins"),
      "body/SKILL.md": file("body", "Review SQL queries, for slow joins!", "a"),
      "x/a/SKILL.md": file("a", "Review SQL queries", "other"),
      "manual/SKILL.md": "---\nname: manual\ndescription: Review slow SQL joins\ndisable-model-invocation: true\n---\n",
      "far/SKILL.md": file("far", "Bake bread", "a"),
      "near/SKILL.md": file("near", "Tune slow SQL queries"),
      "x/near/SKILL.md": file("near", "Tune SQL"),
      "yi/SKILL.md": file("yi", "生成单元测试"),
      "zi/SKILL.md": file("zi", "运行单元测试并修复"),
    }),
  );
  const rivals = (id, count) =>
    nearestSkills(library, library.skills.find((skill) => skill.id === id)!, count).map((skill) => skill.id);
  expect(rivals("a", 10)).toEqual(["near", "far", "yi", "zi"]);
  expect(rivals("yi", 1)).toEqual(["zi"]);
});

test("a near-duplicate is found among many descriptions with the same template", () => {
  const words = (seed) =>
    Array.from({ length: 20 }, (_, at) => `w${(seed * 7919 + at * at * 104729 * (seed + 1)) % 3001}`).join(" ");
  const texts = [...Array.from({ length: 500 }, (_, seed) => words(seed)), `${words(400)} extra`];
  const many = texts.map((text, at) => ({ id: `s${at}`, name: `s${at}`, description: `Use when asked about ${text}` }));
  const pairs = many.flatMap((skill) => {
    const twin = nearDuplicateOf({ skills: many }, skill);
    return twin ? `${skill.id} ${twin.id}` : [];
  });
  expect(pairs).toEqual(["s400 s500", "s500 s400"]);
});
