import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, lstatSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project } from "../../test/support/project.ts";
import { claudeCode } from "./claude-code.ts";
import { adaptSetup } from "./workspace.ts";

test("a set-up's links to programs become scripts, and a package's own settings go", () => {
  const root = project({
    "node_modules/.bin/.keep": "",
    "node_modules/tool/cli.js": '#!/usr/bin/env node\nconsole.log(require("./name.json"))',
    "node_modules/tool/name.json": '"tool"',
    "node_modules/tool/.claude/settings.json": "{}",
  });
  chmodSync(join(root, "node_modules/tool/cli.js"), 0o755);
  const link = join(root, "node_modules/.bin/tool");
  symlinkSync("../tool/cli.js", link);
  expect(adaptSetup(claudeCode, root).ok).toBe(true);
  expect([lstatSync(link).isFile(), String(execFileSync(link))]).toEqual([true, "tool\n"]);
  expect(existsSync(join(root, "node_modules/tool/.claude/settings.json"))).toBe(false);
});

test("settings that a set-up made are refused, behind a link too", () => {
  const [plain, linked] = [project({ ".claude/settings.json": "{}" }), project({ "own/settings.json": "{}" })];
  symlinkSync("own", join(linked, ".claude"));
  for (const root of [plain, linked])
    expect(adaptSetup(claudeCode, root)).toMatchObject({ failure: { code: "unsafe-input" } });
});
