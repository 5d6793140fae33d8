import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCli } from "../support/cli.ts";
import { project, skillFile, writeFiles } from "../support/project.ts";
import { expectAccessible, measuredLibrary, names, poll, publish, textOf, useBrowser } from "./support.ts";

const visit = useBrowser();
const RANKED = ["alpha", "bravo", "charlie", "delta", "echo", "foxtrot"];
const DEFAULT = "profile=builtin~compat:model~compat:judge";
const spelled = (initials: string) => [...initials].map((letter) => RANKED.find((name) => name[0] === letter));

test("every column sorts both ways, with missing figures last and the order in the address", async () => {
  const root = await measuredLibrary();
  const { json: catalog } = await runCli(["catalog", "--json"], { cwd: root });
  catalog.skills[1].metrics.installs_30d = 0;
  catalog.skills[4].metrics.installs_30d = 1200;
  writeFiles(root, { "catalog.json": catalog });
  const page = await visit(await publish(root));
  await names(page).toEqual(RANKED);
  await textOf(page, "td.c-installs").toBe("—\n0\n—\n—\n1,200\n—");
  const orders = {
    name: ["abcdef", "fedcba"],
    tier: ["abcdef", "cdeabf"],
    score: ["abcdef", "cbadef"],
    uplift: ["abcdef", "cbadef"],
    trigger: ["abdcef", "cdbaef"],
    context: ["efcdab", "badcfe"],
    efficiency: ["acdefb", "bacdef"],
    installs: ["ebacdf", "beacdf"],
    updated: ["dabcef", "abcdef"],
  };
  for (const [column, both] of Object.entries(orders)) {
    for (const order of both) {
      await page.locator(`thead .c-${column} button`).press("Enter");
      await names(page).toEqual(spelled(order));
    }
  }
  expect(new URL(page.url()).hash).toBe(`#/?${DEFAULT}&sort=updated&order=asc`);
  await page.goto(page.url().replace("updated", "trigger"));
  await page.reload();
  await names(page).toEqual(spelled("cdbaef"));
  expect(await page.locator("th.c-trigger").getAttribute("aria-sort")).toBe("ascending");
});

test("search, tier, category and profile narrow the table and the chart, and survive a reload and Back", async () => {
  const url = await publish(await measuredLibrary());
  const page = await visit(url);
  await page.getByRole("searchbox").pressSequentially("(c++ REVIEW");
  await names(page).toEqual(["alpha"]);
  await textOf(page, ".plot .name").toBe("alpha");
  await page.getByLabel("Category").selectOption("prose");
  await names(page).toEqual([]);
  await page.getByRole("button", { name: "Clear the filters" }).click();
  await page.getByLabel("Category").selectOption("prose");
  await page.getByRole("button", { name: "Community" }).click();
  await names(page).toEqual(spelled("cde"));
  expect(page.url()).toBe(`${url}#/?${DEFAULT}&category=prose&tier=community`);
  await page.reload();
  await textOf(page, "[role=status]").toBe("3 of 6 skills");
  await page.locator(".board").getByRole("link", { name: "echo" }).click();
  await textOf(page, "h1").toBe("echo");
  await page.goBack();
  await names(page).toEqual(spelled("cde"));

  await page.goto(`${url}#/`);
  await page.getByLabel("Profile").selectOption({ label: "compat:model in claude-code, judged by compat:judge" });
  await page.reload();
  await names(page).toEqual(["bravo", "alpha"]);
  await textOf(page, "td.c-score b").toBe("90.0\n75.0");
  await page.locator(".board").getByRole("link", { name: "bravo" }).click();
  await textOf(page, ".verdict h2").toBe("It helps");

  await page.goto(`${url}#/?profile=gone&sort=constructor&page=-3`);
  await names(page).toEqual(RANKED);
  await textOf(page, ".notice").toContain("No such profile");
});

test("figures carry their intervals, caveats and reasons; the chart and the rivals lead to the evidence", async () => {
  const page = await visit(await publish(await measuredLibrary()));
  await textOf(page, "tbody tr:nth-child(2) .c-uplift").toBe("70.0 37.7–90.6inconclusive");
  await textOf(page, ".board .caveat").toBe("length-bias\nwithout-scripts\nprovisional\npartial\nstale uplift");
  const unexplained = page.locator("main :text-is('—'):not([data-tip])");
  expect(await unexplained.count()).toBe(0);
  await page.locator(".board tbody tr:nth-child(4) .c-uplift .dash").focus();
  await textOf(page, "[role=tooltip]").toContain("changed after this was measured");
  await page.keyboard.press("Escape");
  await textOf(page, "[role=tooltip]").toBe("");

  // charlie is cheaper, but its run is partial, and it hurts.
  await textOf(page, "figcaption a").toBe("alpha");
  await textOf(page, "#rivals tbody tr").toMatch(
    /^charliea-decoy not listed here3.*\ndeltacharlie2.*\nbravoalpha1Wanted request 1Say in its description .*$/,
  );
  const mark = page.locator(".plot .mark.inconclusive:not(.hollow)");
  await mark.scrollIntoViewIfNeeded();
  const { x, y } = (await mark.boundingBox())!;
  await page.mouse.move(x + 5, y + 5);
  await textOf(page, ".callout").toContain("bravoUplift 70.0 (37.7–90.6)3,000 tokens");
  await page.mouse.click(x + 5, y + 5);
  await textOf(page, "h1").toBe("bravo");
});

test("a long library comes in pages, and names that repeat show their ids", async () => {
  const ids = Array.from({ length: 30 }, (_, index) => `s${index + 10}`);
  const files = [...ids, "twin/s10"].map((id) => [`skills/${id}/SKILL.md`, skillFile(id.slice(-3))]);
  const page = await visit(await publish(project(Object.fromEntries(files))));
  await textOf(page, ".notice").toContain("Nothing is measured yet");
  await textOf(page, ".where").toMatch(/^skills\/s10\nskills\/twin\/s10\n\n/);
  await expectAccessible(page);
  await page.getByRole("button", { name: "Next" }).click();
  await page.reload();
  await names(page).toEqual(ids.slice(24));
  await page.getByRole("searchbox").fill("s1");
  await poll(() => new URL(page.url()).hash).toBe("#/?q=s1");
});

test("a phone sorts from a menu", async () => {
  const page = await visit(await publish(await measuredLibrary()), { viewport: { width: 360, height: 700 } });
  await page.getByLabel("Sort by").selectOption("context");
  await page.getByRole("button", { name: "Reverse the order" }).click();
  await names(page).toEqual(spelled("badcfe"));
});

test("an empty library, a wrong address and a missing catalog each say so", async () => {
  const root = project();
  const url = await publish(root);
  expect(JSON.parse(readFileSync(join(root, "site/catalog.json"), "utf8")).count).toBe(0);
  const page = await visit(url);
  const headings = {
    "/": "No skills yet",
    "/models": "No model is scored yet",
    "/skill/%zz": "Nothing is at this address",
  };
  for (const [path, heading] of Object.entries(headings)) {
    await page.goto(`${url}#${path}`);
    await textOf(page, "h1").toBe(heading);
    await expectAccessible(page);
  }
  rmSync(join(root, "site/catalog.json"));
  await page.reload();
  await textOf(page, ".empty").toContain("catalog.json answered 404");
  expect(page.faults.splice(0)).toEqual([expect.stringContaining("404")]);
});
