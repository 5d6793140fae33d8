import { join } from "node:path";
import { expect, test } from "vitest";
import { badgePath } from "../../src/publish/site/data.ts";
import { checkedLibrary, ID, plantedServer } from "../support/planted.ts";
import { expectAccessible, publish, textOf, useBrowser } from "./support.ts";

const visit = useBrowser();

test("the leaderboard, a skill's page and a run's report show both verdicts, and the last two the criteria", async () => {
  const root = checkedLibrary(4);
  await (await plantedServer()).bench(root, ID, "--judge", "none", "--html", "report.html");
  const url = await publish(root);
  await textOf(await visit(url), ".board .uplift .tag").toBe("inconclusive\nbetter on these 4 tasks");
  expect(await (await fetch(url + badgePath(ID))).text()).toContain("84.0 · better on its 4 tasks");
  for (const [address, width] of [
    [`${url}#/skill/${ID}`, 390],
    [join(root, "report.html"), 1280],
  ] as const) {
    const page = await visit(address, { viewport: { width, height: 900 } });
    await textOf(page, ".verdict h2").toBe("Better on these 4 tasks");
    await textOf(page, ".verdict > p").toMatch(
      /^\+25 points .* cannot show that it helps in general.*\n.*won 4, tied 0/,
    );
    await textOf(page, "#criteria .lead").toMatch(/^4 still failing, 4 gained, 8 passed either way\./);
    await textOf(page, "#criteria > section tbody tr:nth-child(6) td").toBe("Task 2\n2 of 2\n0 of 2\ngained");
    await expectAccessible(page);
    await page.locator("#criteria").getByRole("link", { name: "Task 2" }).first().click();
    await textOf(page, "#task-2 .answer").toContain("METHOD-1 answer");
  }
});
