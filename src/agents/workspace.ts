// An agent's own settings and file tools act outside the sandbox, on a workspace that a stranger's commands made.

import { readlinkSync, rmSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { type Failed, fail, type Outcome, succeed } from "../core/outcome.ts";
import { excerpt } from "../core/text.ts";
import { listEntries, replaceFiles } from "../workspace/files.ts";
import { isProgram } from "../workspace/process.ts";
import { quoted } from "../workspace/sandbox/sandbox.ts";
import type { Adapter } from "./adapter.ts";

type Settings = Pick<Adapter, "title" | "settingsFiles">;

/** A link may stand for a folder of that name. */
function isSettings({ settingsFiles }: Settings, path: string): boolean {
  return [path, `${path}/`].some((each) => settingsFiles?.test(each));
}

/** Why the agent may not be started in this workspace, if `maker` has left a file there that it would obey. */
export function settingsFault(adapter: Settings, workspace: string, maker: string): Failed | null {
  const found = listEntries(workspace).find(({ path }) => isSettings(adapter, path));
  if (!found) return null;
  const message = `${adapter.title} would read ${excerpt(found.path, 100)}, which ${maker} made, as its own settings.`;
  return fail("unsafe-input", `${message} Use --runner builtin.`);
}

/**
 * Makes what a set-up left safe for an agent. A link that climbs could be moved to where it leads out of the workspace.
 * One to a program, as in `node_modules/.bin` or a virtual environment, becomes a script that starts it.
 */
export function adaptSetup(adapter: Settings, folder: string): Outcome<null> {
  for (const { path, isFile } of listEntries(folder)) {
    const full = join(folder, path);
    // Some packages ship their authors' settings.
    if (/(?:^|\/)node_modules\//.test(path) && isSettings(adapter, path)) rmSync(full);
    else if (!isFile) {
      const target = readlinkSync(full);
      if (!isAbsolute(target) && !target.split("/").includes("..")) continue;
      if (!isProgram(full)) {
        const message = `The set-up made the link ${excerpt(path, 100)}, which ${adapter.title} could follow out of the workspace.`;
        return fail("unsafe-input", `${message} Copy its target instead, or use --runner builtin.`);
      }
      const program = `${isAbsolute(target) ? "" : '"$(dirname "$0")"/'}${quoted(target)}`;
      const content = `#!/bin/bash\nexec -a "$0" ${program} "$@"\n`;
      replaceFiles(folder, [{ path, content, encoding: "utf8", executable: true }]);
    }
  }
  return settingsFault(adapter, folder, "the set-up") ?? succeed(null);
}
