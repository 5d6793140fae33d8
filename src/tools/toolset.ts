import { join } from "node:path";
import { digestOf } from "../core/digest.ts";
import { SkillgaugeError } from "../core/errors.ts";
import { writeJsonAtomic } from "../core/files.ts";
import { loadSkills, readSources } from "./load.ts";
import { LOCK_FILE } from "./lock.ts";
import { findLock, type Lock, readLock } from "./lockfile.ts";
import { Registry } from "./registry.ts";
import type { ToolSource } from "./sandbox/index.ts";
import type { Grants, Skill, SkillManifest } from "./skill.ts";

/** Plain JSON from which a worker with no checkout builds the same toolset. It carries no grant. */
interface ToolsetSpec {
  lock: Lock;
  sources: ToolSource[];
}

/** A finalized registry that matches a strict lock. */
export interface Toolset {
  registry: Registry;
  lockDigest: string;
  spec: ToolsetSpec;
}

/** Where a library's tool skills are. */
export interface ToolsetPlace {
  root: string;
  out: string;
  /** `tools` in skillgauge.yaml: paths from the root. */
  files: string[];
}

/** The toolset for a benchmark. With no lock yet, what is there now is pinned, and saved if `writeLock`. */
export async function openToolset(options: ToolsetPlace & { grants?: Grants; writeLock: boolean }): Promise<Toolset> {
  const { root, out, files, grants, writeLock } = options;
  const path = findLock(root, out);
  const lock = path === undefined ? undefined : strict(readLock(path), path);
  const sources = readSources(root, files);
  const toolset = finalizeToolset(await loadSkills(sources, { lock, grants, out }), lock, sources);
  if (path === undefined && writeLock) writeJsonAtomic(join(out, LOCK_FILE), toolset.spec.lock);
  return toolset;
}

export async function buildToolset({ lock, sources }: ToolsetSpec, grants?: Grants): Promise<Toolset> {
  return finalizeToolset(await loadSkills(sources, { lock: strict(lock, LOCK_FILE), grants }), lock, sources);
}

function finalizeToolset(skills: Skill[], locked: Lock | undefined, sources: ToolSource[]): Toolset {
  const registry = new Registry(skills, locked);
  registry.finalize();
  const lock = registry.toLock();
  return { registry, lockDigest: digestOf(lock.skills), spec: { lock, sources } };
}

function strict(lock: Lock, path: string): Lock {
  if (lock.mode === "strict") return lock;
  throw new SkillgaugeError(
    "lock-mode",
    `${path} is in ${lock.mode} mode, and a benchmark needs strict.`,
    "Run `skillgauge tools lock --mode strict`.",
  );
}

/** The flags that would grant what a skill's manifest asks for and `granted` lacks. */
export function missingGrants({ permissions: asked = {} }: SkillManifest, granted: Grants = {}): string[] {
  const bare = (host: string): string => host.toLowerCase().replace(/:\d+$/, "");
  const hosts = (asked.hosts ?? []).filter((host) => !granted.hosts?.some((given) => bare(given) === bare(host)));
  const rights = (["read", "write"] as const).filter((right) => asked[right] && !granted[right]);
  return [...rights.map((right) => `--allow-${right}`), ...hosts.map((host) => `--allow-host ${host}`)];
}
