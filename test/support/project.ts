import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

/** File contents by relative path. An object is written as JSON. */
export type Files = Record<string, string | Uint8Array | object>;

export function writeFiles(root: string, files: Files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    const raw = typeof content === "string" || content instanceof Uint8Array;
    writeFileSync(join(root, path), raw ? content : JSON.stringify(content, null, 2));
  }
}

/** A throwaway folder, removed when the current test ends. */
export function project(files: Files = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "skillgauge-test-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  writeFiles(root, files);
  return root;
}

export function skillFile(
  name: string,
  { description = `Handles ${name}. Use when asked about ${name}.`, body = "Be exact." } = {},
) {
  return `---\nname: ${name}\ndescription: ${JSON.stringify(description)}\n---\n\n${body}\n`;
}

export function git(root: string, args: string[], env: Record<string, string> = {}) {
  return execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], {
    cwd: root,
    encoding: "utf8",
    stdio: "pipe",
    env: { PATH: process.env.PATH, HOME: root, GIT_CONFIG_NOSYSTEM: "1", ...env },
  }).trim();
}

/** Commits everything, making the repository first if there is none, and returns the commit. */
export function commitAll(root: string, date = "2026-01-15T12:00:00Z") {
  git(root, ["init", "-q", "-b", "main"]);
  git(root, ["add", "-A"]);
  git(root, ["commit", "-q", "--allow-empty", "-m", "Test"], { GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date });
  return git(root, ["rev-parse", "HEAD"]);
}
