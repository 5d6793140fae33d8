import { expect, test } from "vitest";
import { runCli } from "../support/cli.ts";
import { type Planted, plant, suiteOf } from "../support/measured.ts";
import { project, skillFile, writeFiles } from "../support/project.ts";
import { expectAccessible, names, PHONE, poll, publish, textOf, useBrowser } from "./support.ts";

const visit = useBrowser();
const NEW = { model: "compat:a-new-model-whose-name-is-too-long-for-one-line-2026-10-01" };
const NEW_KEY = `builtin~${NEW.model}~compat:judge`;

const RESULTS: Record<string, Planted[]> = {
  "docs/skills/dropped": [{ tasks: "w" }, { tasks: "t", profile: NEW }],
  "docs/skills/gained": [{ tasks: "t" }, { tasks: "w", profile: NEW }],
  "docs/skills/shaky": [{ tasks: "wwwwwwtsll" }, { tasks: "lllw", missed: 4, rival: "gained", profile: NEW }],
  "ops/skills/demoted": [{ tasks: "l" }],
  "ops/skills/newcomer": [{ tasks: "w", profile: NEW }],
  "ops/skills/small": [{ tasks: "w" }],
};

async function library() {
  const root = project({ "tiers.yaml": "core: []\nverified: [shaky, demoted]\n" });
  for (const id of Object.keys(RESULTS)) {
    const suite = { ...suiteOf(10), ...(id.endsWith("small") && { should_trigger: ["One", "Two"] }) };
    writeFiles(root, {
      [`plugins/${id}/SKILL.md`]: skillFile(id.split("/")[2]!),
      [`plugins/${id}/benchmarks/prompts.json`]: suite,
    });
  }
  await plant(root, (id) => RESULTS[id.replace("plugins/", "")]!);
  writeFiles(root, { "plugins/ops/skills/misnamed/SKILL.md": skillFile("other") });
  return root;
}

test("all follows the chosen profile, which the address names, and a tier names its own", async () => {
  const root = await library();
  const url = await publish(root);
  const page = await visit(url);
  await poll(() => page.url()).toBe(`${url}#/?profile=builtin~compat:model~compat:judge`);
  const shared = page.url();
  await textOf(page, ".elsewhere").toBe(`measured only on ${NEW.model}`);
  await page.getByLabel("Profile").selectOption(NEW_KEY);
  await textOf(page, "#rivals tbody tr").toMatch(
    /^shakygained4.*skillgauge tune plugins\/docs\/skills\/shaky --model compat:a-new\S+ --base-url URL\.$/,
  );
  await textOf(page, "tr:has-text('shaky') .c-tier").toBe("✅ Verified on compat:model provisional");
  await page.locator("#rivals").getByRole("link", { name: "shaky" }).click();
  await textOf(page, "#triggers").toContain(
    `from gained, or run skillgauge tune plugins/docs/skills/shaky --model ${NEW.model}`,
  );
  await textOf(page, "main > .notice").toContain("On compat:model it meets the tier's thresholds");
  for (const name of ["Method", "Skills"]) await page.locator(".top").getByRole("link", { name }).click();
  await textOf(page, ".profile b").toContain(NEW.model);

  await page.goto(`${url}#/skill/plugins/ops/skills/demoted?profile=${NEW_KEY}`);
  await textOf(page, "main > .notice").toContain(`Not measured on ${NEW.model}. It was measured on compat:model.`);
  await textOf(page, ".verdict h2").toBe("No verdict");
  await textOf(page, ".meta .tier").toContain("Community on compat:model demoted");
  await page.locator(".notice a").click();
  await textOf(page, ".verdict h2").toBe("It hurts");

  await runCli(["site", "--model", NEW.model], { cwd: root });
  await textOf(await visit(shared), ".profile b").toBe("compat:model, judged by compat:judge");
});

test("each state that keeps a skill from a rank or a tier has its cause and what mends it", async () => {
  const url = await publish(await library());
  const page = await visit(url);
  const notices = {
    "docs/skills/shaky":
      /inconclusive.*add some to plugins\/docs\/skills\/shaky\/benchmarks\/prompts\.json, then run skillgauge bench plugins\/docs\/skills\/shaky --model compat:model --judge compat:judge --base-url URL\./,
    "ops/skills/demoted": /does not hold on compat:model\. Uplift is 0, below 60\..*verified list in tiers\.yaml/,
    "ops/skills/small": /Not ranked\. A score needs 3 more prompts that should trigger the skill\. Add them .*--top-up/,
    "ops/skills/misnamed": /no suite\. skillgauge draft .*\nNo tier\..*misnamed\/SKILL\.md:2: .*skillgauge check/,
  };
  for (const [id, notice] of Object.entries(notices)) {
    await page.goto(`${url}#/skill/plugins/${id}`);
    await textOf(page, "main > .notice").toMatch(notice);
  }
});

test("a maintainer sees what to retire, filters by verdict and plugin, and compares two models", async () => {
  const page = await visit(await publish(await library()));
  await textOf(page, ".unneeded").toMatch(/does better without this skill.*demoted.*\n.*does as well without .*gained/);
  await textOf(page, "tr:has-text('gained') .c-score").toMatch(/^75\.0 .*no effect$/);
  for (const verdict of ["same", "no-effect"]) {
    await page.getByLabel("Verdict", { exact: true }).selectOption(verdict);
    await names(page).toEqual(["gained"]);
  }
  await page.getByLabel("Verdict", { exact: true }).selectOption("helps");
  await page.getByLabel("Plugin").selectOption("ops");
  await page.reload();
  await names(page).toEqual(["small"]);

  await page.getByRole("link", { name: "Compare" }).click();
  await page.getByLabel("New profile").selectOption(NEW_KEY);
  await textOf(page, "tbody th:has(.tag)").toMatch(
    /^dropped docsno longer needed\ngained docsnewly needed\nshaky docs.*newly failing to fire$/,
  );
  await poll(() => page.url()).toContain("from=builtin~compat:model~");
  await textOf(page, "[role=status]").toMatch(/^3 skills measured on both models, of which 3 showed a change/);
  await expectAccessible(page);
  await page.getByRole("link", { name: "1 no longer needed" }).click();
  await textOf(page, "tbody th a").toBe("dropped");
  await page.locator("tbody td a").last().click();
  await textOf(page, ".score").toContain("It showed no effect on these 10 tasks");
});

test("a list to retire and a comparison claim no more than the results show", async () => {
  const results: Record<string, Planted[]> = {
    "a/twin": [{ tasks: "t", partial: true }],
    "b/twin": [{ tasks: "t" }],
    vague: [{ tasks: "w" }, { tasks: "wl", profile: { ...NEW, judge: NEW.model } }],
  };
  const root = project();
  for (const id of Object.keys(results))
    writeFiles(root, {
      [`${id}/SKILL.md`]: skillFile(id.split("/").at(-1)!),
      [`${id}/benchmarks/prompts.json`]: suiteOf(10),
    });
  await plant(root, (id) => results[id]!);
  const url = await publish(root);
  const page = await visit(url);
  await textOf(page, ".unneeded").toMatch(/[ab]\/twin, [ab]\/twin\. Read with care for a\/twin: .*partial\./);
  await page.getByRole("link", { name: "Compare" }).click();
  await textOf(page, "[role=status]").toMatch(/of which none showed a change.* 1 inconclusive on one model or both/);
  await textOf(page, ".notice").toContain("The judges differ too");
  await page.goto(`${url}#/skill/a/twin?profile=builtin~${NEW.model}~${NEW.model}`);
  await textOf(page, "main > .notice").toContain(`--judge ${NEW.model}`);
});

test("a phone shows the rank and the model's whole name", async () => {
  const page = await visit(`${await publish(await library())}#/?profile=${NEW_KEY}`, PHONE);
  expect(await page.locator("td.c-rank").first().innerText()).toBe("1");
  expect(await page.locator("td.c-rank").first().isVisible()).toBe(true);
  await textOf(page, ".profile b").toContain(NEW.model);
  await expectAccessible(page);
  await page.getByRole("link", { name: "Compare" }).click();
  await page.locator(".compare").waitFor();
  await expectAccessible(page);
});
