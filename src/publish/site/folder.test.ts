import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project } from "../../../test/support/project.ts";
import { badgePath } from "./data.ts";
import { replaceSite } from "./folder.ts";

test("a build that fails leaves the old site whole, and nothing beside it", async () => {
  const root = project({ "site/.skillgauge-site": "", "site/index.html": "old" });
  const build = replaceSite(join(root, "site"), [], async (folder) => {
    writeFileSync(join(folder, "index.html"), "new");
    throw Object.assign(new Error("full"), { code: "ENOSPC" });
  });
  await expect(build).rejects.toMatchObject({ code: "disk-full" });
  expect(readFileSync(join(root, "site/index.html"), "utf8")).toBe("old");
  expect(readdirSync(root)).toEqual(["site"]);
});

test("a badge's address never changes, and ids that read alike do not share one", () => {
  expect(badgePath("skills/coding/commit-messages")).toBe("badges/skills-coding-commit-messages-6d4d1325.svg");
  const paths = [".", "a/b", "a-b", "A/b", "技能", "写作"].map(badgePath);
  expect(new Set(paths).size).toBe(paths.length);
  for (const path of paths) expect(path).toMatch(/^badges\/[a-z0-9][a-z0-9-]*\.svg$/);
});
