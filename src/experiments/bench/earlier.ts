import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { SkillgaugeError } from "../../core/errors.ts";
import { resolveCommit, runGit } from "../../library/git.ts";
import { inspectLibrary, type Library } from "../../library/library.ts";
import { withWorkspace } from "../../workspace/files.ts";

async function git(cwd: string, args: string[]): Promise<string> {
  const { ok, stdout, stderr } = await runGit(cwd, args);
  if (ok) return stdout.toString().trim();
  throw new SkillgaugeError("git-failed", `git ${args[0]} failed: ${stderr}`, "Fetch the full history and try again.");
}

/** Where the current branch left `ref`, so that what others have changed there since does not count as a change here. */
export async function forkPoint(root: string, ref: string): Promise<string> {
  const commit = await resolveCommit(root, ref);
  const base = await runGit(root, ["merge-base", commit, "HEAD"]);
  return base.ok ? base.stdout.toString().trim() : commit;
}

/**
 * Hands `read` the library as it was at a commit. It is checked out into a throwaway repository that borrows the
 * objects, which touches nothing of the user's and, unlike `git archive`, leaves no file out.
 */
export async function readEarlier<T>(library: Library, commit: string, read: (earlier: Library) => T): Promise<T> {
  const facts = await git(library.root, [
    "rev-parse",
    "--git-path",
    "objects",
    "--show-object-format",
    "--show-prefix",
  ]);
  const [objects = "", format, prefix = ""] = facts.split("\n");
  return withWorkspace({ files: [] }, async (workspace) => {
    const folder = workspace.directory();
    await git(folder, ["init", "--quiet", "--template=", `--object-format=${format}`]);
    writeFileSync(join(folder, ".git/objects/info/alternates"), `${resolve(library.root, objects)}\n`);
    const tree = `${commit}:${prefix}`;
    if ((await runGit(folder, ["cat-file", "-e", tree])).ok) {
      await git(folder, ["read-tree", tree]);
      await git(folder, ["checkout-index", "--all"]);
    }
    return read(await inspectLibrary(folder, {}));
  });
}
