import { dirname, join, relative, sep } from "node:path";
import { decode } from "../../core/encoding.ts";
import { getOrCreate } from "../../core/memo.ts";
import { listIgnored, listIgnoredMeanwhile } from "../git.ts";
import { LIMITS } from "../limits.ts";
import { readBytes } from "../parse/decode.ts";
import { ignoreMatcher } from "./glob.ts";
import { folderHolding } from "./targets.ts";
import { lineage, parentPath, type Tree } from "./tree.ts";

export type Hider = Pick<Ignored, "hides">;

/** Which of a library's paths git ignores. Git is asked once for each repository, and only when it matters. */
export class Ignored {
  /** Why git could not be asked, in which case the .gitignore files were read directly. */
  failure: string | undefined;
  readonly #tree: Tree;
  readonly #byFolder = new Map<string, (path: string) => boolean>();
  readonly #listed = new Map<string, Set<string> | undefined>();

  constructor(tree: Tree) {
    this.#tree = tree;
  }

  /** Asks about the root's repository ahead of need. Git walks the whole tree to answer, so it does that beside our walk. */
  async askAhead(): Promise<void> {
    const repository = folderHolding(this.#tree.root, [".git"]);
    if (repository !== null) this.#listed.set(repository, await listIgnoredMeanwhile(repository));
  }

  /** Whether a file must stay out of a skill. A skill that is itself ignored, as installed ones often are, keeps its own. */
  hides(path: string, skillFile: string): boolean {
    if (!this.#ignores(path)) return false;
    const folder = parentPath(skillFile);
    return !((folder === "." || path.startsWith(`${folder}/`)) && this.#ignores(skillFile));
  }

  #ignores(path: string): boolean {
    return this.#testFor(parentPath(path))(path);
  }

  #testFor(folder: string): (path: string) => boolean {
    const isTop = (): boolean => folder === "." || this.#tree.folder(folder).isRepository;
    return getOrCreate(this.#byFolder, folder, () => (isTop() ? this.#ask(folder) : this.#testFor(parentPath(folder))));
  }

  #ask(folder: string): (path: string) => boolean {
    const directory = this.#tree.absolute(folder);
    const repository = folderHolding(directory, [".git"]);
    if (repository === null) return () => false;
    const listed = this.#listed.get(repository) ?? listIgnored(repository);
    const fromTop = relative(repository, directory).split(sep).join("/");
    const inRepository = (path: string): string =>
      (fromTop ? `${fromTop}/` : "") + (folder === "." ? path : path.slice(folder.length + 1));
    if (typeof listed !== "string") {
      return (path) => listed.size > 1 && lineage(inRepository(path)).some((step) => listed.has(step));
    }
    this.failure = listed;
    const matches = gitignoreReader(repository);
    return (path) => lineage(inRepository(path)).some(matches);
  }
}

/** Without git, whatever any .gitignore above a path names is left out, tracked or not. */
function gitignoreReader(repository: string): (path: string) => boolean {
  const matchers = new Map<string, (path: string) => boolean>();
  const matcherOf = (folder: string): ((path: string) => boolean) =>
    getOrCreate(matchers, folder, () => {
      const { bytes } = readBytes(join(repository, folder, ".gitignore"), LIMITS.yamlBytes);
      const lines = (bytes ? decode(bytes) : "").split("\n").map((line) => line.trim());
      return ignoreMatcher(lines.filter((line) => line !== "" && !line.startsWith("#")));
    });
  return (path) =>
    path !== "." &&
    lineage(dirname(path)).some((folder) => matcherOf(folder)(folder === "." ? path : path.slice(folder.length + 1)));
}
