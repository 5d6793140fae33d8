import { expect, test } from "vitest";
import { plant, suiteOf } from "../support/measured.ts";
import { project, skillFile } from "../support/project.ts";
import { focused, measuredLibrary, names, PHONE, poll, publish, textOf, useBrowser } from "./support.ts";

const visit = useBrowser();

/** Enough skills for pages, and for the chart and the rivals to be drawn late. */
async function longLibrary() {
  const ids = Array.from({ length: 210 }, (_, index) => `s${index + 100}`);
  const files = ids.flatMap((id, index) => [
    [`${id}/SKILL.md`, skillFile(id)],
    ...(index < 12 ? [[`${id}/benchmarks/prompts.json`, suiteOf(3)]] : []),
  ]);
  const root = project(Object.fromEntries(files));
  await plant(root, (_, index) => (index < 12 ? [{ tasks: "w", missed: 1, rival: "s300" }] : []));
  return root;
}

test("the pager is a few keys away and hands the focus to the rows; Back keeps the place and the focus", async () => {
  const page = await visit(await publish(await longLibrary()));
  await page.getByRole("button", { name: "Skip to content" }).press("Enter");
  for (const key of ["Tab", "Enter"]) await page.keyboard.press(key);
  await focused(page).toBe("Next");
  await page.keyboard.press("Enter");
  await focused(page).toMatch(/^#Skill .*s125/);
  await page.locator(".board .named a").last().focus();
  await page.getByRole("button", { name: "Next" }).click();
  await focused(page).toMatch(/^#Skill .*s150/);
  await page.keyboard.press("Shift+Tab");
  await focused(page).toBe("Last");

  await page.getByRole("button", { name: "Show more" }).click();
  for (const [selector, name] of [
    ["#rivals tr:last-child th a", "s111"],
    ["#chart figcaption span:nth-child(2) a", "s101"],
  ] as const) {
    await page.locator(selector).scrollIntoViewIfNeeded();
    const place = await page.evaluate("scrollY");
    await page.locator(selector).click();
    await textOf(page, "#source h2").toBe("SKILL.md");
    await page.goBack();
    await focused(page).toBe(name);
    expect(await page.evaluate("scrollY")).toBe(place);
  }
});

test("a tap on the chart shows a card, a tap on that opens the skill, and Back returns to the chart", async () => {
  const page = await visit(await publish(await measuredLibrary()), PHONE);
  const mark = page.locator(".plot .mark.inconclusive:not(.hollow)");
  await mark.scrollIntoViewIfNeeded();
  const [{ x, y }, place] = [(await mark.boundingBox())!, await page.evaluate("scrollY")];
  await page.touchscreen.tap(x + 5, y + 5);
  await textOf(page, ".callout b").toBe("bravo");
  const card = (await page.locator(".callout").boundingBox())!;
  expect([card.x >= 0, card.x + card.width <= 390]).toEqual([true, true]);
  await page.getByText("Open its page").tap();
  await textOf(page, "#source h2").toBe("SKILL.md");
  await page.goBack();
  await poll(() => page.evaluate("[document.activeElement.id, scrollY]")).toEqual(["chart", place]);
});

test("search loads only when it is used, finds other forms of a word, and ranks", async () => {
  const descriptions = { "a-review": "Reviews a commit.", commit: "Writes messages.", zh: "生成单元测试" };
  const files = Object.entries(descriptions).map(([id, description]) => [
    `${id}/SKILL.md`,
    skillFile(id, { description }),
  ]);
  const page = await visit(await publish(project(Object.fromEntries(files))));
  await names(page).toHaveLength(3);
  const scripts = 'performance.getEntriesByType("resource").filter(({ name }) => name.includes("/data/")).length';
  expect(await page.evaluate(scripts)).toBe(0);
  await page.getByRole("searchbox").fill("commits");
  await names(page).toEqual(["commit", "a-review"]);
  await page.locator("thead .c-name button").click();
  await names(page).toEqual(["a-review", "commit"]);
  await page.getByRole("searchbox").fill("测试");
  await page.reload();
  await names(page).toEqual(["zh"]);
});
