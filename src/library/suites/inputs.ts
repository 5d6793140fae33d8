import { posix } from "node:path";
import type { FileData } from "../../core/files.ts";
import { getOrCreate } from "../../core/memo.ts";
import type { AgentSkill } from "../../core/skill.ts";
import { compareText, toLf } from "../../core/text.ts";
import type { Ignored } from "../discover/ignored.ts";
import { childPath, isOutput, isOwnName, isWithin, nameOf, parentPath, type Tree } from "../discover/tree.ts";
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

/** Reads the input files of one skill's tasks. None may come from outside the library or give the skill away. */
export class Inputs {
  /** The files handed out. Those in the skill's folder are thereby fixtures, and no part of it. */
  readonly used = new Set<string>();
  readonly #tree: Tree;
  readonly #ignored: Ignored;
  readonly #skill: AgentSkill;
  readonly #isSuite: (path: string) => boolean;
  readonly #size: SuiteSize;

  constructor(tree: Tree, ignored: Ignored, skill: AgentSkill, size: SuiteSize, isSuite: (path: string) => boolean) {
    this.#tree = tree;
    this.#ignored = ignored;
    this.#skill = skill;
    this.#size = size;
    this.#isSuite = isSuite;
  }

  /** A list of paths, `{path, content}` or `{source, path}` items. `bases` are the folders that paths start from. */
  read(list: Field, bases: string[]): FileData[] {
    return list.list().flatMap((item) => {
      if (typeof item.value !== "object") return this.copy(item, item.text() ?? "", null, bases);
      const source = item.get("source", "src").text();
      const path = item.get("dest", "path", "name").text() ?? source;
      const content = item.get("content").text();
      if (path === undefined) return item.reject("a path, or a path with its content") ?? [];
      if (content === undefined) return this.copy(item, source ?? path, source === undefined ? null : path, bases);
      const fault = normalise(path) === "." ? LEAVES : placeFault(normalise(path));
      if (fault) return refuse(item, path, fault);
      return { path: normalise(path), content: toLf(content), encoding: "utf8" as const };
    });
  }

  /** A file, or all of a folder's, placed at `destination` or else where the suite's own path puts it. */
  copy(field: Field, written: string, destination: string | null, bases: string[]): FileData[] {
    if (written.trim() === "") return [];
    const source = normalise(written);
    const places = bases.map((base) => posix.join(base, source)).filter((path) => !ESCAPES.test(path));
    if (places.length === 0 || /^(\/|[A-Za-z]:|~\/)/.test(source))
      return refuse(field, written, "it is outside the library");
    const target = places.map((path) => this.#tree.resolve(path)).find(({ kind }) => kind !== "missing");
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
    if (this.#isSuite(path)) return inFolder ? [] : refuse(field, path, "it is part of the suite, criteria and all");
    if (this.#isSkills(path)) return refuse(field, path, "it is part of the skill, which the baseline must not see");
    if (isOwnName(path.split("/", 1)[0] ?? "") || isOutput(path)) return refuse(field, path, "it is skillgauge's own");
    if (this.#ignored.hides(path, this.#skill.file)) return refuse(field, path, "git ignores it");
    const input = readInput(this.#tree, path, place);
    if ("cause" in input) return refuse(field, path, input.cause);
    const { file, bytes, loss } = input;
    this.#size.addInputs(field, 1, bytes);
    this.used.add(path);
    if (loss) field.report("suite-syntax", `${path}:${loss.line}: ${loss.message}`, loss.fix);
    return [{ ...file, path: place }];
  }

  /** A file in the skill's folder is the skill's if it is where skills keep theirs, or if the body names it. */
  #isSkills(path: string): boolean {
    const { id, file, body } = this.#skill;
    const folder = this.#tree.folder(id);
    if (path === file || this.#tree.absolute(path) === this.#tree.file(folder, nameOf(file))) return true;
    if (!isWithin(id, parentPath(path))) return false;
    const inner = id === "." ? path : path.slice(id.length + 1);
    if (/^(evals?|evaluations|benchmarks|tests?)\//.test(inner)) return false;
    return /^(references?|scripts|assets)\//.test(inner) || body.includes(inner);
  }
}

function refuse(field: Field, path: string, reason: string): FileData[] {
  const fix = "Give the task an input of its own, kept beside the suite.";
  field.report("suite-input-refused", `The input ${path} is given to neither arm: ${reason}.`, fix);
  return [];
}

/** Sorted, and with the last of any that share a path. */
export function distinctFiles(files: FileData[]): FileData[] {
  return [...new Map(files.map((file) => [file.path, file])).values()].sort((a, b) => compareText(a.path, b.path));
}
