import { resolve } from "node:path";
import { SkillgaugeError } from "../../core/errors.ts";
import { type LibraryConfig, readConfig } from "../../library/config.ts";
import { locate } from "../../library/targets.ts";
import { Tree } from "../../library/tree.ts";

/** The library around `path` and its settings. Tool skills need none of its Agent Skills, so none is looked for. */
export function libraryAround(path: string): { root: string; config: LibraryConfig } {
  const { root } = locate([resolve(path)], process.cwd());
  const { config, diagnostics } = readConfig(new Tree(root));
  const unusable = diagnostics.find(({ code }) => code === "config-unreadable");
  if (!unusable) return { root, config };
  throw new SkillgaugeError(unusable.code, `${unusable.file}:${unusable.line}: ${unusable.message}`, unusable.fix);
}
