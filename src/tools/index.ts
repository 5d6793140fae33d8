import { dirname, resolve } from "node:path";
import { loadSkills, readSources } from "./load.ts";
import { Registry } from "./registry.ts";
import type { Grants } from "./skill.ts";

export type { Registry } from "./registry.ts";
export { type AgenticScore, scoreAgentic } from "./scoring/score.ts";
export type { Action, AgenticResponse, AgenticTask } from "./scoring/task.ts";
export type { Grants, SandboxContext, SkillContext, SkillManifest, SkillOutput } from "./skill.ts";
export { Skill, SkillInput } from "./skill.ts";

export interface RegistryOptions {
  /** The `modellens.lock` to check against. Without one, nothing is checked. */
  lockfilePath?: string;
  /** Tool files to run in the sandbox, by their paths from the lock's folder or else the current one. */
  files?: string[];
  grants?: Grants;
  /** Receives the mismatches of a lock in `warn` mode. The default is `process.emitWarning`. */
  onWarning?: (message: string) => void;
}

/** A registry that holds the built-ins and is open to more until `finalize()`. */
export async function createRegistry(options: RegistryOptions = {}): Promise<Registry> {
  const { lockfilePath, files = [], grants, onWarning } = options;
  const lock = lockfilePath === undefined ? undefined : (await import("./lockfile.ts")).readLock(lockfilePath);
  const root = resolve(dirname(lockfilePath ?? "."));
  return new Registry(await loadSkills(readSources(root, files), { lock, grants, out: root }), lock, onWarning);
}
