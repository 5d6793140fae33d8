import {
  copyFileSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import type { BundledFile } from "../catalog/bundle.ts";
import { hasEnded } from "../core/environment.ts";
import { codeOf, orElse, SkillgaugeError } from "../core/errors.ts";
import { writeError } from "../core/files.ts";
import { isTaken } from "./installed.ts";

export interface Swap {
  target: string;
  /** `null` deletes the target. */
  files: BundledFile[] | null;
  /** The target's own files that go on into the new folder. */
  keep?: string[];
}

const STAGE = /^\.skillgauge-(\d+)-\w{6}$/;

/** Replaces each target and then calls `record`. If any step fails, every target is left as it was. */
export function swapFolders(swaps: Swap[], record: () => void): void {
  const stages: string[] = [];
  const moves: [from: string, to: string][] = [];
  const move = (from: string, to: string): void => {
    renameSync(from, to);
    moves.push([from, to]);
  };
  let current = "";
  try {
    const staged = swaps.map((swap) => {
      current = swap.target;
      mkdirSync(dirname(current), { recursive: true });
      // Beside the target, so that a rename moves it; one level down, so that no agent takes it for a skill.
      const stage = mkdtempSync(join(dirname(current), `.skillgauge-${process.pid}-`));
      stages.push(stage);
      fill(stage, swap);
      return { ...swap, stage };
    });
    for (const { target, files, stage } of staged) {
      current = target;
      if (isTaken(target)) move(target, join(stage, "old", basename(target)));
      if (files) move(join(stage, "new"), target);
    }
    record();
  } catch (error) {
    // Should this fail too, the stages stay, and the old files with them.
    for (const [from, to] of moves.reverse()) renameSync(to, from);
    for (const stage of stages) rmSync(stage, { recursive: true, force: true });
    throw error instanceof SkillgaugeError || !codeOf(error) ? error : unwritable(current, error);
  }
  // Half a deleted folder must never be put back.
  for (const stage of stages) renameSync(join(stage, "old"), join(stage, "discarded"));
  for (const stage of stages) rmSync(stage, { recursive: true, force: true });
}

function fill(stage: string, { target, files, keep = [] }: Swap): void {
  mkdirSync(join(stage, "old"));
  writeFiles(join(stage, "new"), files ?? []);
  for (const path of keep) copyFileSync(join(target, path), withParent(join(stage, "new", path)));
}

/** None of them may be there yet. */
export function writeFiles(folder: string, files: BundledFile[]): void {
  for (const { path, bytes, executable } of files)
    writeFileSync(withParent(join(folder, path)), bytes, { flag: "wx", mode: executable ? 0o777 : 0o666 });
}

function withParent(file: string): string {
  mkdirSync(dirname(file), { recursive: true });
  return file;
}

/** Clears up after a run that was killed in this folder. A skill that it had moved away and not replaced goes back. */
export function recover(folder: string): void {
  const isFolder = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
  for (const name of orElse(() => readdirSync(folder), [])) {
    const [stage, pid] = [join(folder, name), STAGE.exec(name)?.[1]];
    if (pid === undefined || !hasEnded(Number(pid)) || !isFolder(stage)) continue;
    const old = join(stage, "old");
    for (const skill of isFolder(old) ? readdirSync(old) : [])
      if (!isTaken(join(folder, skill))) renameSync(join(old, skill), join(folder, skill));
    rmSync(stage, { recursive: true, force: true });
  }
}

export function unwritable(target: string, cause: unknown): SkillgaugeError {
  return writeError(target, cause, (hint) => `Nothing was changed. ${hint.replace("--out", "--dest")}`);
}
