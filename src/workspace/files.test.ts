import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project, writeFiles } from "../../test/support/project.ts";
import { withWorkspace } from "./files.ts";

const given = (path: string) => ({ path, content: "old\n", encoding: "utf8" as const });

test("gives what was made or changed, follows no link, and leaves nothing behind", async () => {
  const outside = project({ "secret.txt": "secret" });
  const { directory, changes } = await withWorkspace([given("in/kept.txt"), given("edited.txt")], async (workspace) => {
    writeFiles(workspace.directory(), {
      "edited.txt": "new\r\n",
      "out/a.bin": new Uint8Array([0, 255]),
      "huge.txt": "x".repeat(6e6),
    });
    symlinkSync(join(outside, "secret.txt"), join(workspace.directory(), "link.txt"));
    symlinkSync(outside, join(workspace.directory(), "folder"));
    return { directory: workspace.directory(), changes: workspace.changes() };
  });
  expect(changes).toEqual({
    files: [
      { path: "edited.txt", content: "new\n", encoding: "utf8" },
      { path: "out/a.bin", content: "AP8=", encoding: "base64" },
    ],
    omitted: ["huge.txt"],
  });
  expect(existsSync(directory)).toBe(false);
});

test("refuses an input file outside it", async () => {
  await expect(
    withWorkspace([given("../escape.txt")], async (workspace) => workspace.directory()),
  ).rejects.toMatchObject({ code: "path-escapes" });
});
