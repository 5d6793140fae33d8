import { statSync } from "node:fs";
import { posix } from "node:path";
import type { Diagnostic } from "../core/diagnostic.ts";
import { sha256 } from "../core/digest.ts";
import { SkillgaugeError } from "../core/errors.ts";
import { type FileData, REPORT_MARK } from "../core/files.ts";
import type { AgentSkill, SkillContent } from "../core/skill.ts";
import { codePoints, compareText, plural } from "../core/text.ts";
import { reportLink } from "./discover/discover.ts";
import {
  childPath,
  type Folder,
  isOutput,
  isOwnName,
  isSite,
  isWithin,
  lineage,
  nameOf,
  parentPath,
} from "./discover/tree.ts";
import { isWorkspaceInSkill, SUITE_AREA } from "./discover/workspaces.ts";
import { type Layout, type Library, layoutOf } from "./library.ts";
import { LIMITS, megabytes } from "./limits.ts";
import { type Problem, reporter } from "./lint/rules.ts";
import { readBytes, toFileData } from "./parse/decode.ts";
import { pluginPaths, pluginRoot } from "./plugin.ts";

interface SkillFile {
  /** From the skill's folder, with `/`. */
  path: string;
  /** Of the real file, where `path` is a link. */
  absolutePath: string;
  executable: boolean;
}

interface Listing {
  files: Omit<SkillFile, "executable">[];
  diagnostics: Diagnostic[];
}

const TOO_LARGE = `The skill is over the limit of ${plural(LIMITS.skillFiles, "file")} or ${megabytes(LIMITS.skillBytes)}.`;
const SHRINK = "Move what agents do not need out of its folder, or have git ignore it.";

/**
 * A skill's other files, read now. `library` may be `null` for a skill from `loadSkillFolder`. With an error among the
 * diagnostics the files are incomplete, and must be neither measured nor published.
 */
export function readContent(library: Library | null, skill: AgentSkill): SkillContent {
  const layout = layoutOf(library, skill);
  const listing = list(layout, skill);
  const files = readFiles(skill, skill.id, listing);
  const shared = readShared(layout, skill, files, listing.diagnostics);
  const references = files.filter(({ path, encoding }) => encoding === "utf8" && path.startsWith("references/"));
  let digest: string | undefined;
  return {
    files,
    ...(shared.length > 0 && { shared }),
    // `check` reads every file and never needs this.
    get digest() {
      digest ??= contentDigest(skill.text, files);
      return digest;
    },
    referenceTokens: Math.floor(references.reduce((sum, { content }) => sum + codePoints(content), 0) / 4),
    hasScripts: [...files, ...shared].some(isScript),
    diagnostics: listing.diagnostics,
  };
}

/** The plugin's files that the skill names with `${CLAUDE_PLUGIN_ROOT}`, and those that they name in turn. */
function readShared(layout: Layout, skill: AgentSkill, own: FileData[], diagnostics: Diagnostic[]): FileData[] {
  const namedIn = (files: FileData[]): string[] => files.flatMap(({ content }) => pluginPaths(content));
  const named = pluginPaths(skill.text);
  const wanted = new Set([...named, ...namedIn(own)]);
  if (wanted.size === 0) return [];
  const root = pluginRoot(layout.tree, skill);
  const holds = (files: FileData[], path: string): boolean => files.some((file) => isWithin(path, file.path));
  // A script may load its neighbours, or anything of the skill that it belongs to.
  const folderOf = ({ path }: FileData): string =>
    lineage(parentPath(path)).find((folder) => layout.tree.folder(posix.join(root, folder)).skillFile) ??
    parentPath(path);
  let shared: FileData[] = [];
  let listing: Listing = { files: [], diagnostics: [] };
  for (let known = 0; root !== skill.id && known < wanted.size; ) {
    known = wanted.size;
    listing = list(layout, skill, { root, wanted: [...wanted].filter((path) => path !== ".") });
    shared = readFiles(skill, root, listing);
    const folders = shared.filter(isScript).map(folderOf);
    for (const path of [...namedIn(shared), ...folders]) wanted.add(path);
  }
  diagnostics.push(...listing.diagnostics);
  const missing = [...new Set(named)].filter((path) => !holds(shared.length > 0 ? shared : own, path));
  if (missing.length > 0) {
    const message = `No arm gets ${missing.slice(0, 5).join(", ")} from the plugin's root: it is missing, ignored by git or part of a suite.`;
    reporter(diagnostics, skill.id, skill.file)(
      "file-left-out",
      1,
      message,
      "Correct the path, or copy the file into the skill.",
    );
  }
  return shared;
}

function readFiles(skill: AgentSkill, root: string, { files: listed, diagnostics }: Listing): FileData[] {
  const files: FileData[] = [];
  let size = 0;
  for (const { path, absolutePath } of listed) {
    const read = readBytes(absolutePath, LIMITS.fileBytes);
    if (!read.bytes) {
      const report = reporter(diagnostics, skill.id, childPath(root, path));
      const [code, fix] = read.tooLarge
        ? (["skill-too-large", SHRINK] as const)
        : (["skill-unreadable", "Make it readable."] as const);
      report(code, 1, `The file cannot be read: ${read.cause}.`, fix);
      continue;
    }
    size += read.bytes.length;
    if (size > LIMITS.skillBytes) {
      reporter(diagnostics, skill.id, skill.file)("skill-too-large", 1, TOO_LARGE, SHRINK);
      break;
    }
    const report = (problem: Problem): void =>
      reporter(diagnostics, skill.id, childPath(root, path))("encoding", problem.line, problem.message, problem.fix);
    files.push(toFileData(path, read.bytes, read.executable, report));
  }
  return files;
}

/** Over a skill file's text and its other files, sorted by path and normalised by `toFileData`. */
export function contentDigest(text: string, files: FileData[]): string {
  return sha256(
    JSON.stringify([sha256(text), ...files.map((file) => [file.path, file.encoding, sha256(file.content)])]),
  );
}

export function isScript({ path, content }: FileData): boolean {
  return path.startsWith("scripts/") || content.startsWith("#!") || /\.(sh|bash|py|ps1|bat|cmd|exe)$/i.test(path);
}

/** The files of `readContent`, to copy or archive as they are. The skill file is not among them. */
export function listSkillFiles(library: Library | null, skill: AgentSkill): SkillFile[] {
  const { files, diagnostics } = list(layoutOf(library, skill), skill);
  const listed = files.map((file) => ({ file, stats: statSync(file.absolutePath) }));
  const size = listed.reduce((sum, { stats }) => sum + stats.size, 0);
  if (size > LIMITS.skillBytes || diagnostics.some(({ code }) => code === "skill-too-large")) {
    throw new SkillgaugeError("skill-too-large", `${skill.id}: ${TOO_LARGE}`, SHRINK);
  }
  return listed.map(({ file, stats }) => ({ ...file, executable: (stats.mode & 0o100) !== 0 }));
}

/** Lists the skill's own folder, or else the paths that are wanted of its plugin. */
function list(
  { tree, ignored, withheld }: Layout,
  skill: AgentSkill,
  plugin?: { root: string; wanted: string[] },
): Listing {
  const root = plugin?.root ?? skill.id;
  const listing: Listing = { files: [], diagnostics: [] };
  const at = (file: string): ReturnType<typeof reporter> => reporter(listing.diagnostics, skill.id, file);
  const isReserved = (path: string): boolean => {
    const name = nameOf(path);
    if (withheld.has(path) || isOutput(path)) return true;
    // A skill that is excluded from the library has suites too, which nothing has read.
    if (plugin && !isWithin(path, root) && (path === skill.file || SUITE_AREA.test(name))) return true;
    if (name !== "evals" && !isOwnName(name)) return false;
    const parent = parentPath(path);
    if (parent === "." || tree.folder(parent).skillFile !== undefined) return true;
    return (
      name === "catalog.json" &&
      readBytes(tree.absolute(path), LIMITS.fileBytes).bytes?.includes('"score_version"') === true
    );
  };
  const isRecorded = (path: string): boolean => path !== "." && isWorkspaceInSkill(tree, tree.folder(path));
  let entries = 0;
  const visit = (folder: Folder, inner: string, open: string[]): void => {
    if (folder.failure)
      at(folder.path)("skill-unreadable", 1, `The folder cannot be read: ${folder.failure}.`, "Make it readable.");
    if (open.length > LIMITS.folderDepth) {
      at(folder.path)(
        "skill-too-large",
        1,
        `The folder is over the limit of ${LIMITS.folderDepth} deep.`,
        "Flatten it.",
      );
      return;
    }
    const add = (name: string, kind: "file" | "folder", real: string): void => {
      if (entries > LIMITS.skillFiles || ignored.hides(real, skill.file)) return;
      if (kind === "file" || real !== childPath(folder.path, name)) entries++;
      if (kind === "file") listing.files.push({ path: childPath(inner, name), absolutePath: tree.absolute(real) });
      else {
        const child = tree.folder(real);
        if ((plugin || child.skillFile === undefined) && !isSite(child) && !isRecorded(real))
          visit(child, childPath(inner, name), [...open, real]);
      }
    };
    for (const [kind, names] of [
      ["file", folder.files],
      ["folder", folder.folders],
      ["link", folder.links],
    ] as const) {
      for (const name of names) {
        const path = childPath(folder.path, name);
        if (inner === "." && name.toLowerCase() === "skill.md") continue;
        const own = childPath(inner, name);
        if (plugin && !plugin.wanted.some((wanted) => isWithin(wanted, own) || isWithin(own, wanted))) continue;
        if (isReserved(path)) {
          if (isOwnName(name) && skill.id !== "." && skill.body.includes(kind === "folder" ? `${name}/` : name)) {
            at(path)(
              "file-left-out",
              1,
              `${name} is a name that skillgauge writes, so it is no part of the skill.`,
              "Rename it.",
            );
          }
        } else if (kind === "file" && mayBeReport(inner, name) && isReport(tree.absolute(path))) continue;
        else if (kind !== "link") add(name, kind, path);
        else if (!ignored.hides(path, skill.file)) {
          const target = tree.resolve(path);
          if (!("path" in target)) reportLink(target.kind, at(path));
          else if (target.kind === "folder" && open.some((above) => isWithin(target.path, above)))
            reportLink("loop", at(path));
          else if (
            lineage(target.path).some((step) => isReserved(step) || isRecorded(step)) ||
            ignored.hides(target.path, skill.file)
          ) {
            const message =
              "This link leads to a suite, to recorded results, to skillgauge's output or to a file that git ignores, and was not followed.";
            at(path)("file-left-out", 1, message, "Remove the link.");
          } else add(name, target.kind, target.path);
        }
      }
    }
  };
  visit(tree.folder(root), ".", [root]);
  if (ignored.failure !== undefined && listing.files.length > 0) {
    const message = `Git could not say which files it ignores (${ignored.failure}), so .gitignore was read directly.`;
    at(skill.file)("git-unavailable", 1, message, "Make `git status` work in this folder.");
  }
  if (entries > LIMITS.skillFiles) {
    at(skill.file)("skill-too-large", 1, TOO_LARGE, SHRINK);
    listing.files = [];
  }
  listing.files.sort((a, b) => compareText(a.path, b.path));
  return listing;
}

/** Only these are looked into, so that the bulk of a library is read once. */
function mayBeReport(folder: string, name: string): boolean {
  return /\.(md|xml|html?)$/i.test(name) && !/^(references|assets|scripts)(\/|$)/.test(folder);
}

export function isReport(path: string): boolean {
  return readBytes(path, LIMITS.fileBytes).bytes?.subarray(0, 100).includes(REPORT_MARK) ?? false;
}
