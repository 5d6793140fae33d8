import type { Diagnostic } from "../core/diagnostic.ts";
import { openRootFile } from "./config.ts";
import { skillFinder, someOf } from "./discover/targets.ts";
import { Tree } from "./discover/tree.ts";
import type { Library } from "./library.ts";
import type { Field } from "./parse/field.ts";

export interface TierAssignments {
  /** By skill id. */
  assigned: Map<string, { tier: "core" | "verified"; line: number }>;
  diagnostics: Diagnostic[];
}

export const TIERS_FILE = "tiers.yaml";

export function readTiers(library: Library): TierAssignments {
  const result: TierAssignments = { assigned: new Map(), diagnostics: [] };
  const top = openRootFile(new Tree(library.root), TIERS_FILE, "tiers-unreadable", result.diagnostics);
  if (!top) return result;
  for (const other of top.others("core", "verified", "$schema", "schema_version")) {
    const message = `${other.label} is ignored: every skill outside core and verified is community.`;
    other.report("config-ignored", message, "Use the lists core and verified.");
  }
  const find = skillFinder(library);
  // A skill in both lists is an error, and meanwhile keeps the lower claim.
  for (const tier of ["verified", "core"] as const) {
    for (const [item, name] of namesIn(top.get(tier))) {
      const [id, ...others] = find(name);
      const earlier = id === undefined ? undefined : result.assigned.get(id);
      if (id === undefined) {
        item.report("tier-unknown-skill", `No skill has the id or name "${name}".`, "Correct it, or remove it.");
      } else if (others.length > 0) {
        const message = `"${name}" is the name of ${someOf([id, ...others])}.`;
        item.report("tier-ambiguous-name", message, "Write the id of the one that you mean.");
      } else if (earlier) {
        const message = `${id} is also listed under ${earlier.tier}, on line ${earlier.line}.`;
        item.report("tier-repeated", message, "List each skill once.");
      } else result.assigned.set(id, { tier, line: item.line });
    }
  }
  return result;
}

function namesIn(list: Field): [Field, string][] {
  return list.list().flatMap((item) => {
    const text = item.text() ?? "";
    const names = (item === list ? text.split(",") : [text]).map((name) => name.trim()).filter(Boolean);
    return names.map((name): [Field, string] => [item, name]);
  });
}
