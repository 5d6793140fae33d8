import { isAbsolute, relative } from "node:path";
import { decode } from "../core/encoding.ts";
import { SkillgaugeError } from "../core/errors.ts";
import { toLf } from "../core/text.ts";
import { run as readConfined } from "./builtins/read_file-1.0.0.js";
import { loadBuiltins } from "./builtins.ts";
import type { Lock } from "./lockfile.ts";
import type { ToolSource } from "./sandbox/index.ts";
import type { Grants, Skill } from "./skill.ts";

export interface LoadOptions {
  /** Selects among the released versions of each built-in. */
  lock?: Lock;
  grants?: Grants;
  /** The output folder, where network replies are recorded. Without one they are kept in memory. */
  out?: string;
}

/** Reads tool files. Neither a path nor a link may leave the root, because the library may be a stranger's. */
export function readSources(root: string, files: readonly string[]): ToolSource[] {
  return [...new Set(files)].map((named) => {
    const file = isAbsolute(named) ? relative(root, named) : named;
    const read = /\.[cm]?[jt]s$/.test(file)
      ? readConfined({ path: file }, { workingDirectory: root })
      : { success: false as const, error: `${file} is not a TypeScript or JavaScript file.` };
    if (read.success) return { file, text: toLf(decode(Buffer.from(read.data))) };
    throw new SkillgaugeError(
      "tool-unreadable",
      read.error.replace("the working directory", "the library"),
      "List .ts or .js files under `tools` in skillgauge.yaml, by their paths from the library root.",
    );
  });
}

/** The built-ins, then the skills in the users' files. */
export async function loadSkills(sources: ToolSource[], options: LoadOptions): Promise<Skill[]> {
  const skills = await loadBuiltins(options.lock?.skills);
  if (sources.length === 0) return skills;
  const { sandboxedSkills } = await import("./sandbox/index.ts");
  const owners = new Map(skills.map(({ manifest }) => [manifest.name, "a built-in"]));
  for (const { file, skill } of await sandboxedSkills(sources, options.grants ?? {}, options.out)) {
    const { name } = skill.manifest;
    const owner = owners.get(name);
    if (owner !== undefined) {
      throw new SkillgaugeError("duplicate-skill", `${file} defines ${name}, and so does ${owner}.`, "Rename it.");
    }
    owners.set(name, file);
    skills.push(skill);
  }
  return skills;
}
