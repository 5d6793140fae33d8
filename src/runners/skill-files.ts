// The built-in runner keeps a skill's files in the workspace, where they must not pass for the arm's work.

import { appendFileSync, lstatSync } from "node:fs";
import { join } from "node:path";
import type { FileData } from "../core/files.ts";
import { locatedAt, namesFolder } from "../core/placeholders.ts";
import type { ArmSkill } from "../core/trial.ts";
import { clearPath, listEntries, listFiles, type Start } from "../workspace/files.ts";

/** The skill's files keep the paths that its body uses for them, unless an input file is in the way. */
export function placed(skill: ArmSkill, { folder, files }: Start): ArmSkill {
  const inputs = folder && skill.files.length > 0 ? listEntries(folder) : files;
  const clashes = (a: string, b: string): boolean => `${a}/`.startsWith(`${b}/`) || `${b}/`.startsWith(`${a}/`);
  const blocked = (file: FileData): boolean => inputs.some(({ path }) => clashes(path, file.path));
  // A variable names one folder, so then they move together.
  const moved = namesFolder(skill.body) && skill.files.some(blocked);
  const located = locatedAt(skill, moved ? ".skill" : ".");
  const place = (file: FileData): FileData =>
    moved || blocked(file) ? { ...file, path: `.skill/${file.path}` } : file;
  return { ...located, files: located.files.map(place) };
}

/** Keeps them out of a repository that the set-up made. */
export function excludeFromGit(workspace: string, files: FileData[]): void {
  const steps = [".git", ".git/info", ".git/info/exclude"].map((path) => join(workspace, path));
  // A set-up may have put a link at any of these.
  const isPlain = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() === false;
  if (files.length === 0 || !lstatSync(join(workspace, ".git"), { throwIfNoEntry: false })?.isDirectory()) return;
  const lines = files.map(({ path }) => `\n/${path.replace(/[*?[\\ ]/g, "\\$&")}`);
  if (steps.every(isPlain)) appendFileSync(join(workspace, ".git/info/exclude"), `${lines.join("")}\n`);
}

/** Takes out those that the arm did not write over, so that the checks find the same in both arms. */
export function removeSkillFiles(workspace: string, files: FileData[], written: FileData[]): void {
  const present = new Set(files.length > 0 ? listFiles(workspace) : []);
  for (const { path } of written) present.delete(path);
  for (const { path } of files) if (present.has(path)) clearPath(workspace, path);
}
