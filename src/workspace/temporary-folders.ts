import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, delimiter, join } from "node:path";
import type { Env } from "../core/environment.ts";
import { writeError } from "../core/files.ts";
import { atExit, searchPath } from "./process.ts";
import { restoreAccess } from "./sandbox/sandbox.ts";

/** What any program needs to reach its server and to print a time. */
const AMBIENT = /^(?:(?:https?|all|no)_proxy|NODE_EXTRA_CA_CERTS|SSL_CERT_(?:FILE|DIR)|LANG|TZ)$/i;

/** One trial's folders, all new. */
export interface TemporaryFolders {
  root: string;
  home: string;
  workspace: string;
  /** For commands. The agent has another for temporary files, since some unpack code there and load it. */
  scratch: string;
  temporary: string;
}

/** Runs `work` in new temporary folders, and removes them afterwards. */
export async function withTemporaryFolders<T>(work: (folders: TemporaryFolders) => Promise<T>): Promise<T> {
  const { folders, close } = openTemporaryFolders();
  try {
    return await work(folders);
  } finally {
    close();
  }
}

/** They are removed by `close`, or when this process exits. */
export function openTemporaryFolders(): { folders: TemporaryFolders; close(): void } {
  const folders = makeFolders();
  const close = (): void => {
    release();
    restoreAccess(folders.root);
    rmSync(folders.root, { recursive: true, force: true, maxRetries: 5 });
  };
  const release = atExit(close);
  return { folders, close };
}

export function ambientEnv(user: Env): Env {
  return Object.fromEntries(Object.entries(user).filter(([name]) => AMBIENT.test(name)));
}

function makeFolders(): TemporaryFolders {
  try {
    const root = realpathSync(mkdtempSync(join(tmpdir(), "skillgauge-")));
    const inner = {
      home: join(root, "home"),
      workspace: join(root, "project"),
      scratch: join(root, "scratch"),
      temporary: join(root, "tmp"),
    };
    for (const folder of Object.values(inner)) mkdirSync(folder);
    return { root, ...inner };
  } catch (error) {
    throw writeError(tmpdir(), error);
  }
}

/** The folders' names differ from trial to trial, and would make two equal texts look different. */
export function withStablePaths(text: string, { root, home, workspace, scratch, temporary }: TemporaryFolders): string {
  return text
    .replaceAll(`${workspace}/`, "")
    .replaceAll(workspace, ".")
    .replaceAll(home, "~")
    .replaceAll(scratch, "$TMPDIR")
    .replaceAll(temporary, "$TMPDIR")
    .replaceAll(basename(root), "skillgauge");
}

/** An agent's whole environment. A PATH in `own` goes before the user's. */
export function agentEnv({ root, home, workspace, temporary }: TemporaryFolders, user: Env, own: Env): Env {
  return {
    ...ambientEnv(user),
    TMPDIR: temporary,
    ...own,
    PATH: [...(own.PATH ? [own.PATH] : []), ...searchPath(user)].join(delimiter),
    HOME: home,
    PWD: workspace,
    NO_COLOR: "1",
    // Agents run git outside any sandbox, and a repository's settings can name programs for it to start.
    GIT_DIR: join(root, "no-repository"),
  };
}
