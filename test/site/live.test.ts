import { appendFileSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { detailPath } from "../../src/publish/site/data.ts";
import { runCli } from "../support/cli.ts";
import { suiteOf } from "../support/measured.ts";
import { ID, plantedLibrary, plantedServer } from "../support/planted.ts";
import { project, skillFile, writeFiles } from "../support/project.ts";
import { startServe } from "../support/sites.ts";
import { measuredLibrary, names, poll, publish, textOf, useBrowser } from "./support.ts";

const visit = useBrowser();

test("an open page follows a bench, an edit and a new skill, and never has new text beside an old score", async () => {
  const [root, out] = [plantedLibrary(), join(project(), "out")];
  const server = await startServe(root, ["--out", out]);
  const page = await visit(`${server.url}/#/skill/${ID}`);
  await textOf(page, ".verdict h2").toBe("No verdict");
  expect((await runCli(["add", server.url, ID])).code).toBe(0);
  await (await plantedServer()).bench(root, ID, "--out", out);
  await textOf(page, ".score h2 b").toBe("69.0");

  await page.evaluate(`new MutationObserver(() => {
    if (document.querySelector(".score h2 b") && document.body.textContent.includes("A new rule")) console.error("Mixed");
  }).observe(document.body, { childList: true, subtree: true, characterData: true })`);
  appendFileSync(join(root, ID, "SKILL.md"), "\nA new rule.\n");
  await textOf(page, ".markdown").toContain("A new rule.");
  writeFiles(root, { [`${ID}/references/new.md`]: "More." });
  await textOf(page, "main > .notice").toMatch(
    /^stale uplift\. The body and the file references\/new\.md \(added\) changed after this was measured\. Run skillgauge bench skills\S+ --model /,
  );
  expect((await page.locator("main").innerText()).match(/changed after/g)).toHaveLength(1);
  await textOf(page, ".facts").toContain("Installs in 30 days1");
  const cwd = project();
  await runCli(["add", server.url, ID, "--dest", "."], { cwd });
  expect(readFileSync(join(cwd, ID.split("/").at(-1)!, "references/new.md"), "utf8")).toBe("More.");

  await page.getByRole("navigation", { name: "Pages" }).getByRole("link", { name: "Skills" }).click();
  writeFiles(root, { "skills/fresh/SKILL.md": skillFile("fresh") });
  await names(page).toContain("fresh");
});

test("a broken file is named and takes nothing down, and the server's own output starts no build", async () => {
  const root = project({ "a/SKILL.md": skillFile("a"), "b/SKILL.md": skillFile("b") });
  const server = await startServe(root);
  const page = await visit(`${server.url}/`);
  writeFiles(root, { "b/SKILL.md": "---\nname: [" });
  await textOf(page, ".problems").toContain("left out. b/SKILL.md:");
  await names(page).toEqual(["a"]);
  writeFiles(root, { "skillgauge.yaml": "exclude: [" });
  await textOf(page, ".problems").toMatch(/last build that worked.*skillgauge\.yaml/);
  await page.reload();
  await names(page).toEqual(["a"]);
  writeFiles(root, { "b/SKILL.md": skillFile("b"), "skillgauge.yaml": "" });
  await textOf(page, ".problems").toBe("");
  await names(page).toEqual(["a", "b"]);

  const response = () => fetch(`${server.url}/catalog.json`);
  const build = async () => (await response()).headers.get("skillgauge-build");
  // A counted install writes to the library's .skillgauge folder, as each build does.
  const staysTheSame = async () => {
    const before = await build();
    await runCli(["add", server.url, "a"], { cwd: project() });
    return (await build()) === before;
  };
  await poll(staysTheSame).toBe(true);
  for (const { headers } of [await response(), await fetch(server.url)])
    expect(headers.get("content-encoding")).toBe("gzip");
  await page.close();
  server.child.kill("SIGTERM");
  expect((await server.done).code).toBe(0);
});

test("on a static host a page moves to a new build as a whole, or says that it cannot", async () => {
  const root = await measuredLibrary();
  const page = await visit(await publish(root));
  const evidence = join(root, "site", detailPath("skills/code/bravo"));
  const old = readFileSync(evidence);
  writeFiles(root, {
    "skills/code/alpha/scripts/run.sh": "#!/bin/sh\necho new\n",
    "skills/code/bravo/benchmarks/prompts.json": suiteOf(11),
  });
  await runCli(["site"], { cwd: root });
  await page.locator(".board").getByRole("link", { name: "alpha" }).click();
  await textOf(page, "main > .notice").toContain("The file scripts/run.sh changed after");
  await textOf(page, ".verdict h2").toBe("No verdict");

  // An upload that is half done.
  rmSync(evidence);
  writeFiles(root, { [`site/${detailPath("skills/code/bravo")}`]: old });
  await page.goto(page.url().replace("alpha", "bravo"));
  await textOf(page, ".notice").toContain("The site is being updated.");
  expect(await page.locator(".verdict, .markdown").count()).toBe(0);
  await runCli(["site"], { cwd: root });
  await page.reload();
  await textOf(page, "main > .notice").toContain("The tasks changed after");
});
