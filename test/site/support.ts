import { pathToFileURL } from "node:url";
import { AxeBuilder } from "@axe-core/playwright";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { afterAll, beforeEach, expect, onTestFinished } from "vitest";
import { CHROME, host, launch, NO_CHROME } from "../support/browser.ts";
import { runCli } from "../support/cli.ts";
import { plant, suiteOf } from "../support/measured.ts";
import { commitAll, type Files, project, skillFile, writeFiles } from "../support/project.ts";

/** Gives a file's tests one browser. Without Chromium they skip, except in CI, where they fail. */
export function useBrowser() {
  let browser: Promise<Browser> | undefined;
  const absent = !CHROME && !process.env.CI;
  if (absent) process.stderr.write(`Skipping browser tests: ${NO_CHROME}\n`);
  beforeEach(({ skip }) => skip(absent, NO_CHROME));
  afterAll(async () => (await browser)?.close());

  /** The test fails if the page logs an error, breaks its policy, or asks for anything outside its own folder. */
  return async function visit(address: string, options: BrowserContextOptions = {}) {
    browser ??= launch();
    const context = await (await browser).newContext({ viewport: { width: 1280, height: 900 }, ...options });
    const url = address.startsWith("/") ? pathToFileURL(address).href : address;
    const own = new URL(".", url).href;
    const faults: string[] = [];
    await context.route(
      ({ href }) => !href.startsWith(own),
      (route) => {
        faults.push(`Outside request: ${route.request().url()}`);
        return route.abort();
      },
    );
    const page = await context.newPage();
    page.setDefaultTimeout(30_000);
    page.on("pageerror", (error) => faults.push(String(error)));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });
    await page.goto(url);
    await page.locator("h1").waitFor();
    return Object.assign(page, { faults });
  };
}

export function poll<T>(read: () => T) {
  return expect.poll(read, { timeout: 15_000 });
}

export function textOf(page: Page, selector: string) {
  return poll(async () => (await page.locator(selector).allTextContents()).join("\n").replace(/ +/g, " "));
}

export function names(page: Page) {
  return poll(() => page.locator(".board .named a").allTextContents());
}

/** The text of what has the focus, if its top is in the window. */
export function focused(page: Page) {
  return poll(() =>
    page.evaluate(`(({ top }) => top >= 0 && top < innerHeight && document.activeElement.textContent)(
      document.activeElement.getBoundingClientRect())`),
  );
}

export const PHONE = { viewport: { width: 390, height: 800 }, hasTouch: true };

/** No violation of any of axe's rules, and nothing wider than the window. */
export async function expectAccessible(page: Page) {
  const { violations, passes } = await new AxeBuilder({ page }).setLegacyMode().options({ preload: false }).analyze();
  expect(violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))).toEqual([]);
  expect(passes.map(({ id }) => id)).toContain("color-contrast");
  expect(await page.evaluate("document.documentElement.scrollWidth - innerWidth")).toBeLessThanOrEqual(0);
}

export async function publish(root: string, ...args: string[]) {
  const { json } = await runCli(["site", "--json", ...args], { cwd: root });
  const { url, close } = await host(json.dest);
  onTestFinished(close);
  return url;
}

function skill(id: string, tokens: number, description?: string): Files {
  const body = "# Steps\n\nBe **exact**. ".padEnd(tokens * 4, "word ").replace(/ $/, ".");
  return {
    [`skills/${id}/SKILL.md`]: skillFile(id.split("/")[1]!, { description, body }),
    [`skills/${id}/benchmarks/prompts.json`]: suiteOf(10),
  };
}

/** In rank order: alpha, bravo, charlie, then delta (stale), echo (no suite) and foxtrot (fails `check`). */
export async function measuredLibrary() {
  const root = project({
    "tiers.yaml": "core: []\nverified: [alpha, bravo]\n",
    ...skill("code/alpha", 1000, "Reviews pull requests (C++ too). Use for code review."),
    "skills/code/alpha/scripts/run.sh": "#!/bin/sh\n",
    ...skill("code/bravo", 3000),
    ...skill("prose/charlie", 100),
    ...skill("prose/delta", 400),
  });
  commitAll(root, "2026-01-10T12:00:00Z");
  const results = {
    alpha: [{ tasks: "w" }, { tasks: "wl", profile: { runner: "claude-code" } }],
    bravo: [
      { tasks: "wwwwwwtsll", missed: 1, rival: "alpha" },
      { tasks: "w", profile: { runner: "claude-code" } },
    ],
    charlie: [{ tasks: "l", missed: 3, rival: "a-decoy", partial: true }],
    delta: [{ tasks: "w", missed: 2, rival: "charlie" }],
  };
  await plant(root, (id) => results[id.split("/")[2] as keyof typeof results]);
  writeFiles(root, skill("prose/delta", 500));
  commitAll(root, "2026-01-12T12:00:00Z");
  writeFiles(root, {
    "skills/prose/echo/SKILL.md": skillFile("echo"),
    "skills/prose/misnamed/SKILL.md": skillFile("foxtrot", { body: "Be quite exact." }),
  });
  return root;
}
