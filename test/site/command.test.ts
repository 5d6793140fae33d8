import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { badgePath, detailPath } from "../../src/publish/site/data.ts";
import { runCli } from "../support/cli.ts";
import { filesUnder, plantedLibrary, plantedServer } from "../support/planted.ts";
import { project, skillFile, writeFiles } from "../support/project.ts";
import { measuredLibrary, poll } from "./support.ts";

const read = (...parts: string[]) => readFileSync(join(...parts), "utf8");

/** A PATH whose only programs are openers that write down their argument. */
function desktop() {
  const script = '#!/bin/sh\nprintf %s "$1" > "$0.log"\n';
  const folder = project({ "xdg-open": script, open: script });
  for (const name of readdirSync(folder)) chmodSync(join(folder, name), 0o755);
  const opened = () =>
    Object.entries(filesUnder(folder)).flatMap(([name, text]) => (name.endsWith(".log") ? text : []));
  return { env: { PATH: folder }, opened };
}

test("site writes the catalog, evidence and badges, and the same library gives the same bytes", async () => {
  const root = await measuredLibrary();
  const dest = join(root, "site");
  expect((await runCli(["site", "--json"], { cwd: root })).json).toEqual({
    schema_version: 1,
    dest,
    catalog: join(root, "catalog.json"),
    url: null,
    count: 6,
    scored: 3,
  });
  expect(JSON.parse(read(dest, "catalog.json"))).toEqual(JSON.parse(read(root, "catalog.json")));
  const badges = ["code/alpha", "prose/charlie", "prose/delta", "prose/echo"].map(
    (id) => /<title>(.*)<\/title>/.exec(read(dest, badgePath(`skills/${id}`)))?.[1],
  );
  expect(badges).toEqual([
    "alpha: Skill Score 100.0 · helps · 2 caveats",
    "charlie: Skill Score 37.1 · hurts · partial",
    "delta: Skill Score stale",
    "echo: Skill Score not measured",
  ]);
  const first = filesUnder(dest);
  expect(Object.values(first).filter((text) => text.includes(root))).toEqual([]);
  await runCli(["site"], { cwd: root });
  expect(filesUnder(dest)).toEqual(first);
});

test("a rebuild drops what is gone, keeps a checkout's own files, and changes no root skill's digest", async () => {
  const root = project({ "SKILL.md": skillFile("top"), "skillgauge.yaml": "" });
  const digest = async (...args: string[]) => {
    expect((await runCli(["site", ...args], { cwd: root })).code).toBe(0);
    return JSON.parse(read(root, "catalog.json")).skills[0].digest;
  };
  const before = await digest();
  writeFiles(root, { "site/CNAME": "skills.example", "site/.git/HEAD": "ref", [`site/${detailPath("gone")}`]: "old" });
  expect(await digest()).toBe(before);
  expect([read(root, "site/CNAME"), read(root, "site/.git/HEAD")]).toEqual(["skills.example", "ref"]);
  expect(existsSync(join(root, "site", detailPath("gone")))).toBe(false);
  expect(readdirSync(root).sort()).toEqual(["SKILL.md", "catalog.json", "site", "skillgauge.yaml"]);

  const here = project();
  expect((await runCli(["site", root, "--dest", "."], { cwd: here })).code).toBe(0);
  expect(readdirSync(here)).toContain("index.html");
});

test("a destination that is not a site of ours is refused and left as it was", async () => {
  const outer = project({
    ".skillgauge-site": "",
    "library/a/SKILL.md": skillFile("a"),
    "library/notes/keep.txt": "mine",
    "library/file": "mine",
  });
  const root = join(outer, "library");
  const before = filesUnder(outer);
  const refusals = {
    notes: "dest-in-use",
    file: "dest-in-use",
    ".": "dest-in-use",
    "..": "dest-in-use",
    "file/below": "cannot-write",
  };
  for (const [dest, code] of Object.entries(refusals)) {
    const result = await runCli(["site", "--dest", dest, "--json"], { cwd: root });
    expect([result.code, result.json.error.code]).toEqual([2, code]);
    expect(result.stderr).toContain("--dest DIR");
  }
  symlinkSync(project(), join(root, "site"));
  expect((await runCli(["site", "--json"], { cwd: root })).json.error.code).toBe("output-is-link");
  rmSync(join(root, "site"));
  expect((await runCli(["site", "--url", "skills.example"], { cwd: root })).code).toBe(2);
  expect(filesUnder(outer)).toEqual(before);
});

test("install counts are kept from today's catalog only", async () => {
  const root = project({ "a/SKILL.md": skillFile("a") });
  const { json: catalog } = await runCli(["catalog", "--json"], { cwd: root });
  catalog.skills[0].metrics.installs_30d = 7;
  const after = async (earlier: object | string) => {
    writeFiles(root, { "catalog.json": earlier });
    await runCli(["site"], { cwd: root });
    const [{ metrics, unmeasured }] = JSON.parse(read(root, "site/catalog.json")).skills;
    return [metrics.installs_30d, unmeasured.installs_30d?.code];
  };
  expect(await after(catalog)).toEqual([7, undefined]);
  expect(await after({ ...catalog, generated: "2020-01-01" })).toEqual([null, "no-counter"]);
  expect(await after("<<<<<<< HEAD")).toEqual([null, "no-counter"]);
});

test("--open starts the desktop's opener, --html alone does not, and having none is no failure", async () => {
  const root = plantedLibrary();
  const bench = ["bench", ...(await plantedServer()).flags];
  const [quiet, report, site] = [desktop(), desktop(), desktop()];
  expect((await runCli([...bench, "--html", "a b.html"], { cwd: root, env: quiet.env })).stderr).toContain(
    join(root, "a b.html"),
  );

  const file = join(root, ".skillgauge/report.html");
  const opened = await runCli([...bench, "--open", "--json"], { cwd: join(root, "skills"), env: report.env });
  expect(opened.json.calls.made).toBe(0);
  expect(opened.stderr).toContain(file);
  expect(read(file)).toContain("It wastes less food.");
  await poll(report.opened).toEqual([file]);
  await runCli(["site", "--open"], { cwd: root, env: site.env });
  await poll(site.opened).toEqual([join(root, "site/index.html")]);
  expect(quiet.opened()).toEqual([]);

  const bare = await runCli(["site", "--open"], { cwd: root, env: { PATH: project() } });
  expect([bare.code, bare.stderr]).toEqual([0, expect.stringContaining("No browser was started")]);
  expect((await runCli([...bench, "--open", "--dry-run"], { cwd: root })).code).toBe(2);
});
