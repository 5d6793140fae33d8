import { readFileSync } from "node:fs";
import { relative, sep } from "node:path";
import type { Diagnostic } from "../core/diagnostic.ts";
import { decode } from "../core/encoding.ts";
import { SkillgaugeError } from "../core/errors.ts";
import { isInside } from "../core/files.ts";
import { loadSkills, readSources } from "./load.ts";
import { mismatches } from "./lock.ts";
import { findLock, readLock } from "./lockfile.ts";
import { Registry } from "./registry.ts";
import type { ToolsetPlace } from "./toolset.ts";

/** Each difference between a library's tool skills and its lock, and any tool file that does not load. */
export async function verifyLock({ root, out, files }: ToolsetPlace): Promise<Diagnostic[]> {
  const path = findLock(root, out);
  if (path === undefined && files.length === 0) return [];
  const file = path !== undefined && isInside(root, path) ? relative(root, path).replaceAll(sep, "/") : (path ?? "");
  try {
    const lock = path === undefined ? undefined : readLock(path);
    const registry = new Registry(await loadSkills(readSources(root, files), { lock }));
    if (path === undefined || lock === undefined) return [];
    const lines = decode(readFileSync(path)).split("\n");
    const at = (key: string): Pick<Diagnostic, "skill" | "file" | "line"> => ({
      skill: null,
      file,
      line: lines.findIndex((line) => line.includes(`"${key}"`)) + 1 || 1,
    });
    const severity = lock.mode === "strict" ? "error" : "warning";
    const differences = lock.mode === "ignore" ? [] : mismatches(lock.skills, registry.toLock().skills);
    const diagnostics = differences.map(({ name, ...rest }): Diagnostic => ({ ...at(name), severity, ...rest }));
    if (lock.mode !== "strict") {
      const message = `The lock is in ${lock.mode} mode, which bench and agentic refuse.`;
      const fix = "Run `skillgauge tools lock --mode strict`.";
      diagnostics.push({ ...at("mode"), severity, code: "lock-mode", message, fix });
    }
    return diagnostics;
  } catch (error) {
    if (!(error instanceof SkillgaugeError)) throw error;
    const { code, message, hint: fix } = error;
    const where = code === "lock-corrupt" ? file : "skillgauge.yaml";
    return [{ skill: null, severity: "error", code, file: where, line: 1, message, fix }];
  }
}
