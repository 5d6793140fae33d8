import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { importModule } from "../core/import-module.ts";
import type { JsonObject } from "../core/json.ts";
import { packagePath } from "../core/package.ts";
import { LoadedSkill } from "./checksum.ts";
import type { Skill, SkillContext, SkillManifest, SkillOutput } from "./skill.ts";

/**
 * Every released version, oldest first. Each is a JavaScript file in builtins/ that ships as it is written, past the
 * bundler and the formatter, and is never edited: a change is a new file and a new entry here.
 */
export const RELEASES: Readonly<Record<string, readonly string[]>> = {
  diff: ["1.0.0"],
  json_parse: ["1.0.0"],
  read_file: ["1.0.0"],
  write_file: ["1.0.0"],
};

export const BUILTIN_TOOLS: readonly string[] = Object.keys(RELEASES);

interface BuiltinModule {
  manifest: SkillManifest;
  run(input: JsonObject, context: SkillContext): SkillOutput | Promise<SkillOutput>;
}

/** Each built-in at the version that the lock names, if that ships; otherwise at its newest. */
export function loadBuiltins(locked: Record<string, { version: string }> = {}, releases = RELEASES): Promise<Skill[]> {
  return Promise.all(
    Object.entries(releases).map(async ([name, versions]) => {
      const file = `${name}-${versions.find((version) => version === locked[name]?.version) ?? versions.at(-1)}.js`;
      const { manifest, run } = await importModule<BuiltinModule>(pathToFileURL(pathOf(file)).href);
      return new LoadedSkill(manifest, sourcesOf(file), async (input, context) => run(input.data, context));
    }),
  );
}

function pathOf(file: string): string {
  return packagePath(`src/tools/builtins/${file}`);
}

/** The text of a file and of every helper that it imports. */
function sourcesOf(file: string): string[] {
  const text = readFileSync(pathOf(file), "utf8");
  return [text, ...(text.match(/(?<=^import .* from "\.\/)[^"]+/gm) ?? []).flatMap(sourcesOf)];
}
