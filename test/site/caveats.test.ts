import { join } from "node:path";
import { test } from "vitest";
import { ID, kindOf, plantedLibrary, plantedServer, plantedSuite, SUITE_FILE } from "../support/planted.ts";
import { expectAccessible, publish, textOf, useBrowser } from "./support.ts";

const visit = useBrowser();

test("the leaderboard, a skill's page and a run's report show a caveat, once", async () => {
  const root = plantedLibrary({ [SUITE_FILE]: plantedSuite(Array(6).fill("win")) });
  const server = await plantedServer((call) =>
    kindOf(call) === "answer" && !call.system.includes("METHOD") ? { text: "" } : undefined,
  );
  await server.bench(root, ID, "--only", "uplift", "--html", "report.html");
  const url = await publish(root);
  const board = await visit(url);
  await textOf(board, ".board .caveat.loss").toBe("empty-answers");
  await textOf(board, "main").toContain("1 that may help, with a caveat");
  await expectAccessible(board);
  for (const address of [`${url}#/skill/${ID}`, join(root, "report.html")]) {
    await textOf(await visit(address), ".notice:has-text('were empty')").toBe(
      "empty-answers. In the baseline arm, 12 of 12 answers were empty. This bars a tier above Community.",
    );
  }
});
