import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Diagnostic } from "../core/diagnostic.ts";
import { SkillgaugeError } from "../core/errors.ts";
import type { AgentSkill } from "../core/skill.ts";
import type { Library } from "../library/library.ts";
import { catalogDiagnostic } from "./rules.ts";

export function hasTools({ root, config }: Library, out: string): boolean {
  return config.tools.length > 0 || [root, out].some((folder) => existsSync(join(folder, "modellens.lock")));
}

/** The lock against the tool skills, and the tool skills that tasks name against both. */
export async function checkTools(library: Library, skills: AgentSkill[], out: string): Promise<Diagnostic[]> {
  const place = { root: library.root, out, files: library.config.tools };
  const found = hasTools(library, out) ? await (await import("../tools/verify.ts")).verifyLock(place) : [];
  const naming = skills.flatMap(({ id, suite }) =>
    (suite?.tasks ?? []).flatMap(({ tools, source }) => (tools ?? []).map((name) => ({ id, source, name }))),
  );
  if (naming.length === 0) return found;
  const { openToolset } = await import("../tools/toolset.ts");
  try {
    const names = (await openToolset({ ...place, writeLock: false })).registry.listNames();
    const fix = `Name one of ${names.join(", ")}, or add its file to tools in skillgauge.yaml.`;
    const unknown = naming
      .filter(({ name }) => !names.includes(name))
      .map(({ id, source, name }) =>
        catalogDiagnostic("tool-unknown", { skill: id, ...source }, `The library has no tool skill "${name}".`, fix),
      );
    return [...found, ...unknown];
  } catch (error) {
    // The lock's own diagnostics already say why the tool skills do not load.
    if (error instanceof SkillgaugeError && found.length > 0) return found;
    throw error;
  }
}
