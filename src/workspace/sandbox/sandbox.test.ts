import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { NO_SANDBOX } from "../../../test/support/agents.ts";
import { project } from "../../../test/support/project.ts";
import { bubblewrapArguments } from "./bubblewrap.ts";
import { openSandbox } from "./sandbox.ts";
import { seatbeltProfile } from "./seatbelt.ts";

const NO_BUBBLEWRAP = NO_SANDBOX || process.platform !== "linux";

test.skipIf(NO_SANDBOX).for([
  [false, "made"],
  [true, "refused"],
] as const)("with a filter %s, a link is %s and other work goes on", async ([filtered, expected]) => {
  const sandbox = await openSandbox({ env: { PATH: process.env.PATH }, signal: new AbortController().signal });
  const [workspace, scratch] = [project({ "it's here": "text" }), project()];
  const script = sandbox.script({
    workspace,
    scratch,
    readable: [],
    filterFile: filtered ? join(project(), "f") : undefined,
  });
  const command = `cp "it's here" copy && cat copy && { ln -s copy link && echo " made" || echo " refused"; }`;
  const { stdout } = spawnSync("/bin/sh", ["-c", script, "sh", "-c", command], { cwd: workspace, encoding: "utf8" });
  expect(stdout).toBe(`text ${expected}\n`);
});

test.skipIf(NO_BUBBLEWRAP)(
  "a library inside a folder that is shown stays hidden, but for a toolchain inside it",
  () => {
    const shown = project({ "open.txt": "a", "library/suite.json": "b", "library/.venv/lib/tool.py": "c" });
    const system = ["/usr", "/bin", "/lib", "/lib64"].filter((path) => existsSync(path));
    const view = {
      system: [...system, shown],
      toolchains: [join(shown, "library/.venv/lib")],
      masked: [join(shown, "library")],
      path: "",
    };
    const args = [...bubblewrapArguments(view, { writable: [], readable: [] }), "/usr/bin/find", shown, "-type", "f"];
    const { stdout } = spawnSync("bwrap", args, { encoding: "utf8" });
    expect(stdout.replaceAll(`${shown}/`, "").trim().split("\n").sort()).toEqual([
      "library/.venv/lib/tool.py",
      "open.txt",
    ]);
  },
);

test("the Seatbelt profile denies by default, grants no network, and lets deeper rules follow", () => {
  const view = { system: ["/usr"], toolchains: ["/usr/src/app/.venv/lib"], masked: ["/usr/src/app"], path: "" };
  const profile = seatbeltProfile(view, { writable: ['/private/tmp/a "b" c d e f g'], readable: [] }, { links: false });
  expect(profile).toMatch(/^\(version 1\)\n\(deny default\)/);
  expect(profile).not.toContain("network");
  expect(profile.split("\n").slice(-5)).toEqual([
    '(allow file-read* (subpath "/usr"))',
    '(deny file-read* (subpath "/usr/src/app"))',
    '(allow file-read* (subpath "/usr/src/app/.venv/lib"))',
    '(allow file-read* file-write* (subpath "/private/tmp/a \\"b\\" c d e f g"))',
    "(deny file-write-create (vnode-type SYMLINK))",
  ]);
});
