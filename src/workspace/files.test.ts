import { existsSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project, writeFiles } from "../../test/support/project.ts";
import { withWorkspace } from "./files.ts";

const given = (path: string) => ({ path, content: "old\n", encoding: "utf8" as const });

test("gives what was made or changed, follows no link, and leaves nothing behind", async () => {
  const outside = project({ "secret.txt": "secret" });
  const { directory, changes } = await withWorkspace(
    { files: [given("in/kept.txt"), given("edited.txt")] },
    async (workspace) => {
      writeFiles(workspace.directory(), {
        "edited.txt": "new\r\n",
        "out/a.bin": new Uint8Array([0, 255]),
        "huge.txt": "x".repeat(6e6),
      });
      symlinkSync(join(outside, "secret.txt"), join(workspace.directory(), "link.txt"));
      symlinkSync(outside, join(workspace.directory(), "folder"));
      return { directory: workspace.directory(), changes: workspace.changes() };
    },
  );
  expect(changes).toEqual({
    files: [
      { path: "edited.txt", content: "new\n", encoding: "utf8" },
      { path: "out/a.bin", content: "AP8=", encoding: "base64" },
    ],
    deleted: [],
    omitted: ["huge.txt"],
  });
  expect(existsSync(directory)).toBe(false);
});

test("lists the given files that were removed or moved, and none in a folder that it does not read", async () => {
  const paths = ["z.txt", "moved.txt", "kept.txt", "gone/a.txt", "node_modules/kept.js"];
  const changes = await withWorkspace({ files: paths.map(given) }, async (workspace) => {
    const at = (path: string) => join(workspace.directory(), path);
    for (const path of ["z.txt", "gone"]) rmSync(at(path), { recursive: true });
    renameSync(at("moved.txt"), at("new.txt"));
    return workspace.changes();
  });
  expect(changes).toEqual({ files: [given("new.txt")], deleted: ["gone/a.txt", "moved.txt", "z.txt"], omitted: [] });
});

test("refuses an input file outside it", async () => {
  await expect(
    withWorkspace({ files: [given("../escape.txt")] }, async (workspace) => workspace.directory()),
  ).rejects.toMatchObject({ code: "path-escapes" });
});
