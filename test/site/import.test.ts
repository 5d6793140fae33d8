import { join } from "node:path";
import { expect, test } from "vitest";
import { runCli } from "../support/cli.ts";
import { filesUnder, measurementIn } from "../support/planted.ts";
import { writeFiles } from "../support/project.ts";
import { ferryLibrary, ITERATION, taskFolder } from "../support/workspaces.ts";
import { expectAccessible, publish, textOf, useBrowser } from "./support.ts";

const visit = useBrowser();

test("an import shows each answer with its grades, and says what was not recorded or was cut", async () => {
  const task = `${ITERATION}/eval-0`;
  const files = {
    ...taskFolder(task, { with_skill: ["1111", "1110", "1100"], without_skill: ["1000", "1100"] }, "Ask <b>"),
    [`${task}/with_skill/run-1/transcript.md`]: "Read the timetable.",
    [`${task}/with_skill/run-1/outputs/map.png`]: Buffer.from("\x89PNG\r\n\x1a\n\0", "latin1"),
    [`${task}/with_skill/run-2/outputs/response.md`]: "x ".repeat(40_000),
  };
  delete files[`${task}/without_skill/run-2/outputs/response.md`];
  const root = ferryLibrary(files);
  await runCli(["import", "."], { cwd: root });
  // No importer records these two, which the page shows for any measurement.
  const measurement = measurementIn(root);
  const answer = measurement.uplift.tasks[0].runs[0].with_skill;
  answer.deleted = ["old.txt"];
  answer.files[0].extracted = "Oban to Mull";
  writeFiles(join(root, "measurements"), { [Object.keys(filesUnder(join(root, "measurements")))[0]!]: measurement });

  const page = await visit(await publish(root));
  await textOf(page, ".board tbody tr:first-child").toContain("imported");
  await page.getByRole("link", { name: "ferries", exact: true }).first().click();
  await textOf(page, "#tasks").toContain(`Imported from ${ITERATION}.`);
  await textOf(page, ".closing").toMatch(/skill: 75\.0% of criteria passed.*no skill: 37\.5% of/);
  await page.getByRole("link", { name: "Run 1: 100% against 25%" }).click();
  await textOf(page, ".answer:first-child").toMatch(
    /METHOD answer 1\. Ask <b>.*map\.png PNG.*Oban to Mull.*Deleted old\.txt/s,
  );
  await textOf(page, ".answer:last-child .checks").toContain("failed Gives the time Left out in line 2");
  expect(await page.getByText("Read the timetable.").isVisible()).toBe(true);
  await expectAccessible(page);
  await page.getByRole("link", { name: "Run 2: 75% against 50%" }).click();
  await textOf(page, ".answer").toMatch(/whole answer had 80,000 characters.*answer was not recorded/s);
  await page.getByRole("link", { name: "Run 3: one arm" }).click();
  await textOf(page, ".answer").toMatch(/METHOD answer 3.*missing, not failed/s);
});
