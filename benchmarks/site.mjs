// How the leaderboard behaves with 10,000 measured skills. Run `npm run build` first; it needs Chromium.
// `--screenshot FILE` also saves the page. Exits 1 if a target is missed.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const [SKILLS, SEEDS, LOADS] = [10_000, 100, 5];
const WORDS = "review deploy query schema invoice chart release test migrate format email audit cache index".split(" ");
const path = (relative) => fileURLToPath(new URL(`../${relative}`, import.meta.url));
const { screenshot } = parseArgs({ options: { screenshot: { type: "string" } } }).values;

let state = 1;
function random() {
  state = (state * 48271) % 2147483647;
  return state / 2147483647;
}
const pick = (list) => list[Math.floor(random() * list.length)];
const median = (list) => list.toSorted((a, b) => a - b)[list.length >> 1];

/** The tests' helpers, which Node 20 cannot import as TypeScript. */
async function importSupport() {
  const outfile = path("node_modules/.cache/site-benchmark.mjs");
  const contents = 'export * from "./browser.ts"; export * from "./measured.ts";';
  const stdin = { contents, resolveDir: path("test/support") };
  await build({ stdin, outfile, bundle: true, packages: "external", format: "esm", platform: "node" });
  return import(outfile);
}

/** A real site of 100 skills with made-up results, whose catalog is then grown: the table reads nothing else. */
async function makeSite(root, { plant, suiteOf }) {
  for (let index = 0; index < SEEDS; index++) {
    const folder = join(root, `skills/seed-${index}`);
    mkdirSync(join(folder, "benchmarks"), { recursive: true });
    writeFileSync(join(folder, "SKILL.md"), `---\nname: seed-${index}\ndescription: A seed.\n---\nBe exact.\n`);
    writeFileSync(join(folder, "benchmarks/prompts.json"), JSON.stringify(suiteOf(8 + (index % 23))));
  }
  const outcomes = () => Array.from({ length: 30 }, () => pick("wwwwtll")).join("");
  await plant(root, (_, index) => [{ tasks: outcomes(), missed: index % 3 }]);
  execFileSync(process.execPath, [path("dist/cli.js"), "site", root], { stdio: "ignore" });
  const file = join(root, "site/catalog.json");
  const catalog = JSON.parse(readFileSync(file, "utf8"));
  const skills = Array.from({ length: SKILLS }, (_, index) => {
    const [name, category] = [`${pick(WORDS)}-${pick(WORDS)}-${index}`, pick(WORDS)];
    return {
      ...catalog.skills[Math.floor((index * SEEDS) / SKILLS)],
      ...{ id: `skills/${category}/${name}`, name, category, tier: pick(["core", "verified", "community"]) },
      description: Array.from({ length: 45 }, () => pick(WORDS)).join(" "),
      context_tokens: Math.round(10 ** (1.8 + 1.2 * (random() + random()))),
    };
  });
  const rivalry = skills
    .filter((_, index) => index % 3 === 0)
    .map(({ id }) => ({ skill: id, rival: pick(skills).name, prompts: ["A prompt that went astray"] }));
  writeFileSync(file, JSON.stringify({ ...catalog, count: SKILLS, skills, rivalry }));
  return join(root, "site");
}

/** In the page: `painted()` gives the time at which the next frame is done, and `firstRows` that of the first rows. */
function instrument() {
  window.painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))));
  window.firstRows = new Promise((done) => {
    const observer = new MutationObserver(() => {
      if (!document.querySelector(".board tbody tr")) return;
      observer.disconnect();
      done(window.painted());
    });
    observer.observe(document, { childList: true, subtree: true });
  });
}

/** In the page: from using a control until the changed rows are drawn. */
async function act([selector, value]) {
  const rows = () => document.querySelector(".board tbody").textContent;
  const [control, before, start] = [document.querySelector(selector), rows(), performance.now()];
  if (value === undefined) control.click();
  else {
    control.value = value;
    for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, { bubbles: true }));
  }
  await Promise.resolve();
  if (rows() === before) throw new Error(`${selector} changed no row.`);
  return (await window.painted()) - start;
}

/** The processor time of the page's main thread in ms, which other work on the machine does not stretch. */
async function processorClock(page) {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  return async () => {
    const { metrics } = await session.send("Performance.getMetrics");
    return 1000 * metrics.find(({ name }) => name === "TaskDuration").value;
  };
}

const ACTIONS = {
  "sort by name": ["thead .c-name button"],
  "sort by uplift": ["thead .c-uplift button"],
  "sort by context": ["thead .c-context button"],
  search: ["[type=search]", "deploy schema 1"],
  "clear the search": ["[type=search]", ""],
  "filter by tier": [".segments :nth-child(2)"],
  "filter by category": ["[aria-label=Category]", "audit"],
};

const support = await importSupport();
const root = mkdtempSync(join(tmpdir(), "skillgauge-bench-"));
const browser = await support.launch();
try {
  const server = await support.host(await makeSite(root, support));
  const times = Object.fromEntries(["first rows", "first search", ...Object.keys(ACTIONS)].map((name) => [name, []]));
  for (let load = 0; load < LOADS; load++) {
    const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
    await page.addInitScript(instrument);
    const processorTime = await processorClock(page);
    await page.goto(server.url, { waitUntil: "commit" });
    times["first rows"].push([await page.evaluate("firstRows"), await processorTime()]);
    await page.locator(".plot .frontier").waitFor({ state: "attached" });
    if (screenshot && load === 0) await page.screenshot({ path: screenshot, fullPage: true });
    // The index is built when the box gets the focus, and that wait is reported apart.
    const [asked, used] = [performance.now(), await processorTime()];
    await page.getByRole("searchbox").fill("invoices");
    await page.getByRole("status").filter({ hasNotText: "Searching" }).waitFor();
    times["first search"].push([performance.now() - asked, (await processorTime()) - used]);
    await page.getByRole("searchbox").fill("");
    for (const [name, action] of Object.entries(ACTIONS)) {
      await page.waitForTimeout(400);
      const before = await processorTime();
      times[name].push([await page.evaluate(act, action), (await processorTime()) - before]);
    }
    await page.close();
  }
  server.close();
  const report = (name, value, target, unit, more = "") => {
    const missed = value < target ? "" : "  MISSED";
    console.log(`${name.padEnd(20)}${value.toFixed(0).padStart(6)} ${unit}  (target ${target})${more}${missed}`);
    if (missed) process.exitCode = 1;
  };
  console.log(`${SKILLS} skills on loopback, median of ${LOADS} loads; load average ${loadavg()[0].toFixed(1)}`);
  for (const [name, list] of Object.entries(times)) {
    const [elapsed, processor] = [0, 1].map((index) => median(list.map((pair) => pair[index])));
    report(
      name,
      elapsed,
      { "first rows": 1000, "first search": 2000 }[name] ?? 100,
      "ms",
      `  main thread ${processor.toFixed(0)} ms`,
    );
  }
  report("script, gzipped", gzipSync(readFileSync(path("dist/web/site.js"))).length / 1000, 100, "KB");
} finally {
  await browser.close();
  rmSync(root, { recursive: true, force: true });
}
