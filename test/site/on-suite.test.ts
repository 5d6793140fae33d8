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
    await textOf(page, ".key li").toBe("× 4 still failing\n+ 4 gained\n· 8 passed either way");
    await textOf(page, ".findings a").toBe("tasks 1, 2, 3, 4: 0/8 → 0/8\ntasks 1, 2, 3, 4: 0/8 → 8/8");
    await expectAccessible(page);
    await page
      .getByRole("link", { name: /METHOD.*: gained/ })
      .nth(1)
      .click();
    await textOf(page, "#task-2 .answer").toContain("METHOD-1 answer");
  }
});
