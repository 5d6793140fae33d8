import { posix } from "node:path";
import type { FileData } from "../../core/files.ts";
import { getOrCreate } from "../../core/memo.ts";
import type { AgentSkill } from "../../core/skill.ts";
import { compareText, toLf } from "../../core/text.ts";
import type { Hider } from "../discover/ignored.ts";
import {
  childPath,
  isOutput,
  isOwnName,
  isWithin,
  nameOf,
  parentPath,
  type Target,
  type Tree,
} from "../discover/tree.ts";
import { LIMITS } from "../limits.ts";
import type { Problem } from "../lint/rules.ts";
import { readBytes, toFileData } from "../parse/decode.ts";
import type { Field } from "../parse/field.ts";
import type { SuiteSize } from "./size.ts";

const ESCAPES = /^(\/|\.\.(\/|$)|[A-Za-z]:|~\/)/;

function normalise(path: string): string {
  return posix.normalize(path.trim().replaceAll("\\", "/")).replace(/(.)\/$/, "$1");
}

const LEAVES = "it leaves the working directory";
const IN_SUITE = "it is part of the suite, criteria and all";

/** Why no input can be put at a path in a workspace. */
function placeFault(place: string): string | undefined {
  if (ESCAPES.test(place)) return LEAVES;
  const isName = (name: string): boolean => !name.includes("\0") && Buffer.byteLength(name) <= 255;
  return place.split("/").every(isName) ? undefined : "no file can have that name";
}

type Input = { file: FileData; bytes: number; loss?: Problem } | { cause: string };

// Tasks that name the same file share its content, in whichever skill they are.
const inputsByTree = new WeakMap<Tree, Map<string, Input>>();

function readInput(tree: Tree, path: string, place: string): Input {
  const known = getOrCreate(inputsByTree, tree, () => new Map());
  // The extension that a file is given decides whether it is text.
  return getOrCreate(known, `${path}\0${/\.\w+$/.exec(place)}`, () => {
    const read = readBytes(tree.absolute(path), LIMITS.fileBytes);
    if (!read.bytes) return { cause: read.cause };
    const losses: Problem[] = [];
    const file = toFileData(place, read.bytes, read.executable, (loss) => losses.push(loss));
    return { file, bytes: read.bytes.length, loss: losses[0] };
  });
}

/** The files that any of a library's tasks takes as input. */
export function inputPaths(tree: Tree): string[] {
  return [...(inputsByTree.get(tree)?.keys() ?? [])].map((key) => key.slice(0, key.indexOf("\0")));
}

export type SkillPlace = Pick<AgentSkill, "id" | "file" | "body">;

/** Where a file of a task came from, and whether the suite names that very file. */
const origins = new WeakMap<FileData, { path: string; named: boolean }>();

/** The library's file that a task's file was read from. One that the suite holds as text has none. */
export function sourcePath(file: FileData): string | undefined {
  return origins.get(file)?.path;
}

/**
 * `fixture`: the suite names it. `implied`: it lies where a format keeps inputs. `shared`: it stays part of its skill.
 * `secret`: it is for the checks or the judge.
 */
export type Role = "fixture" | "implied" | "shared" | "secret";

/** Reads the input files of one skill's tasks. None may come from outside the library or give the skill away. */
export class Inputs {
  /** The files handed out. Those in the skill's folder are thereby fixtures, and no part of it. */
  readonly used = new Set<string>();
  /** The files that are part of the suite: hidden ones, reference answers, prompts and scripts. */
  readonly secrets = new Set<string>();
  #role: Role = "fixture";
  readonly #tree: Tree;
  readonly #ignored: Hider;
  readonly #skill: SkillPlace;
  readonly #isSuite: (path: string) => boolean;
  readonly #size: SuiteSize;

  constructor(tree: Tree, ignored: Hider, skill: SkillPlace, size: SuiteSize, isSuite: (path: string) => boolean) {
    this.#tree = tree;
    this.#ignored = ignored;
    this.#skill = skill;
    this.#size = size;
    this.#isSuite = isSuite;
  }

  /** Reads files in another role than that of a fixture. */
  as(role: Role, read: () => FileData[]): FileData[] {
    this.#role = role;
    const files = read();
    this.#role = "fixture";
    return files;
  }

  /** What a path leads to, from the first of `bases` that has it. */
  kindOf(written: string, bases: string[]): Target["kind"] {
    return this.#resolve(normalise(written), bases)?.kind ?? "missing";
  }

  /** Whether a path leads to a file that lists cases, whose text no task may hold. */
  isSuiteFile(written: string, bases: string[]): boolean {
    const target = this.#resolve(normalise(written), bases);
    return target?.kind === "file" && this.#isSuite(target.path) && nameOf(parentPath(target.path)) !== "graders";
  }

  isSkillFile(written: string, bases: string[]): boolean {
    const target = this.#resolve(normalise(written), bases);
    return target?.kind === "file" && this.isSkills(target.path);
  }

  /** Keeps a file or folder that is not used here, if there is one, from the arms. */
  withhold(field: Field, written: string, bases: string[]): void {
    const quiet = field.reportingTo((code, ...problem) => {
      if (code === "suite-unreadable") field.origin.report(code, ...problem);
    });
    this.as("secret", () => this.copy(quiet, written, null, bases));
  }

  #resolve(source: string, bases: string[]): Target | undefined {
    const places = bases.map((base) => posix.join(base, source)).filter((path) => !ESCAPES.test(path));
    if (places.length === 0 || /^(\/|[A-Za-z]:|~\/)/.test(source)) return { kind: "outside" };
    return places.map((path) => this.#tree.resolve(path)).find(({ kind }) => kind !== "missing");
  }

  /** The text of a file that is part of the suite. */
  text(field: Field, written: string, bases: string[]): string | undefined {
    if (written.trim() === "") return undefined;
    if (this.isSuiteFile(written, bases)) return void refuse(field, written, IN_SUITE);
    const isFolder = this.kindOf(written, bases) === "folder";
    const [file] = this.as("secret", () => (isFolder ? [] : this.copy(field, written, null, bases)));
    if (isFolder || file?.encoding === "base64") refuse(field, written, "it is not a text file");
    if (file?.encoding !== "utf8") return undefined;
    this.#size.add(field, file.content);
    return file.content.trim();
  }

  /** Without the parts of the suite that came with a folder. A later task may be the one that makes a file secret. */
  withoutSecrets(files: FileData[]): FileData[] {
    return files.filter((file) => {
      const origin = origins.get(file);
      return !origin || origin.named || !(this.secrets.has(origin.path) || this.#isSuite(origin.path));
    });
  }

  /** A list of paths, `{path, content}` or `{source, path}` items. `bases` are the folders that paths start from. */
  read(list: Field, bases: string[]): FileData[] {
    return list.list().flatMap((item) => {
      if (typeof item.value !== "object") return this.copy(item, item.text() ?? "", null, bases);
      const source = item.get("source", "src").text();
      const path = item.get("dest", "path", "name").text() ?? source;
      const content = item.get("content").text();
      if (path === undefined) return item.reject("a path, or a path with its content") ?? [];
      const files =
        content === undefined
          ? this.copy(item, source ?? path, source === undefined ? null : path, bases)
          : inlineFile(item, path, content);
      const executable = item.get("executable").flag() || /x|^0?[57]/.test(item.get("chmod").word() ?? "");
      return executable ? files.map((file) => Object.assign(file, { executable })) : files;
    });
  }

  /** A file, or all of a folder's, placed at `destination` or else where the suite's own path puts it. */
  copy(field: Field, written: string, destination: string | null, bases: string[]): FileData[] {
    if (written.trim() === "") return [];
    const source = normalise(written);
    const target = this.#resolve(source, bases);
    if (target?.kind === "outside") return refuse(field, written, "it is outside the library");
    if (!target) {
      const message = `The input ${written} does not exist, so the task runs without it.`;
      field.report("suite-input-missing", message, "Add the file, or correct its path.");
      return [];
    }
    if (!("path" in target)) return refuse(field, written, "it leads outside the library's own files");
    const place = normalise(destination ?? source.replace(/^(\.\.(\/|$))+/, ""));
    const fault = placeFault(place);
    if (fault) return refuse(field, place, fault);
    if (target.kind === "file") return this.#file(field, target.path, place === "." ? nameOf(source) : place, false);
    if (isWithin(target.path, this.#skill.id)) return refuse(field, written, "it holds the skill itself");
    return this.#folder(field, target.path, place, 0);
  }

  #folder(field: Field, path: string, place: string, depth: number): FileData[] {
    if (depth > LIMITS.folderDepth) return refuse(field, path, `it is over ${LIMITS.folderDepth} folders deep`);
    const { files, links, folders } = this.#tree.folder(path);
    this.#size.add(field, [files, links, folders]);
    const linked = links.flatMap((name) => {
      const target = this.#tree.resolve(childPath(path, name));
      if (target.kind === "file") return this.#file(field, target.path, childPath(place, name), true);
      return refuse(field, childPath(path, name), "it is a link, and not to a file of the library");
    });
    return [
      ...linked,
      ...files.flatMap((name) => this.#file(field, childPath(path, name), childPath(place, name), true)),
      ...folders.flatMap((name) => this.#folder(field, childPath(path, name), childPath(place, name), depth + 1)),
    ];
  }

  #file(field: Field, path: string, place: string, inFolder: boolean): FileData[] {
    const named = !inFolder && this.#role !== "implied";
    if (this.#role !== "secret" && this.#isSuite(path)) return named ? refuse(field, path, IN_SUITE) : [];
    if (this.isSkills(path)) return refuse(field, path, "it is part of the skill, which the baseline must not see");
    if (isOwnName(path.split("/", 1)[0] ?? "") || isOutput(path)) return refuse(field, path, "it is skillgauge's own");
    if (this.#ignored.hides(path, this.#skill.file)) return refuse(field, path, "git ignores it");
    const input = readInput(this.#tree, path, place);
    if ("cause" in input) return refuse(field, path, input.cause);
    const { file, bytes, loss } = input;
    this.#size.addInputs(field, 1, bytes);
    if (this.#role !== "shared") (this.#role === "secret" ? this.secrets : this.used).add(path);
    if (loss) field.report("suite-syntax", `${path}:${loss.line}: ${loss.message}`, loss.fix);
    const placed = { ...file, path: place };
    origins.set(placed, { path, named });
    return [placed];
  }

  /** A file in the skill's folder is the skill's if it is where skills keep theirs, or if the body names it. */
  isSkills(path: string): boolean {
    const { id, file, body } = this.#skill;
    const folder = this.#tree.folder(id);
    if (path === file || this.#tree.absolute(path) === this.#tree.file(folder, nameOf(file))) return true;
    if (!isWithin(id, parentPath(path))) return false;
    return staysInSkill(id === "." ? path : path.slice(id.length + 1), body);
  }
}

/** Whether no suite can claim this file, which is named from the skill's folder. */
export function staysInSkill(path: string, body: string): boolean {
  if (/^(evals?|evaluations|benchmarks|tests?)\//.test(path)) return false;
  return /^(references?|scripts|assets)\//.test(path) || body.includes(path);
}

export function inlineFile(field: Field, path: string, content: string): FileData[] {
  const fault = normalise(path) === "." ? LEAVES : placeFault(normalise(path));
  return fault ? refuse(field, path, fault) : [{ path: normalise(path), content: toLf(content), encoding: "utf8" }];
}

function refuse(field: Field, path: string, reason: string): FileData[] {
  const fix = "Give the task an input of its own, kept beside the suite.";
  field.report("suite-input-refused", `The input ${path} is given to neither arm: ${reason}.`, fix);
  return [];
}

/** Sorted, and with the last of any that share a path. */
export function distinctFiles(files: FileData[]): FileData[] {
  const byPath = new Map<string, FileData>();
  for (const file of files) {
    const earlier = byPath.get(file.path);
    const isNamedAlready = earlier && origins.get(earlier)?.named && sourcePath(earlier) === sourcePath(file);
    if (!isNamedAlready) byPath.set(file.path, file);
  }
  return [...byPath.values()].sort((a, b) => compareText(a.path, b.path));
}
