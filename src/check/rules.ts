import { join } from "node:path";
import type { Diagnostic, Severity } from "../core/diagnostic.ts";
import { CONFIG_FILE } from "../library/config.ts";
import type { Library } from "../library/library.ts";
import { SUITE_RULES } from "../library/lint/review/rules.ts";
import { FIXED_RULES, LIBRARY_RULES, reporter } from "../library/lint/rules.ts";
import { readDocument } from "../library/parse/document.ts";

/** About what skillgauge itself recorded, and the tiers that rest on it. */
export const CATALOG_RULES = {
  "tier-not-met": "error",
  "tier-lapsed": "warning",
  "tier-unmeasured": "warning",
  "tier-qualifies": "note",
  "shallow-clone": "warning",
  "measurement-unreadable": "error",
  "measurement-mismatch": "error",
  "measurement-stale": "note",
  "measurement-rivals": "warning",
  "measurement-orphan": "warning",
  caveat: "note",
  "caveat-bars-tier": "warning",
  "answer-key": "warning",
  "tool-unknown": "error",
} as const satisfies Record<string, Severity>;

export function catalogDiagnostic(
  code: keyof typeof CATALOG_RULES,
  { skill, file, line }: Pick<Diagnostic, "skill" | "file" | "line">,
  message: string,
  fix: string,
): Diagnostic {
  return { skill, severity: CATALOG_RULES[code], code, file, line, message, fix };
}

const LOCK_CODES = ["lock-version", "lock-checksum", "lock-unlisted", "lock-unregistered", "lock-mode", "lock-corrupt"];
const TOOL_FILE_CODES = ["tool-unreadable", "tool-invalid", "invalid-manifest", "duplicate-skill"];

export const ALL_CODES = [
  ...[LIBRARY_RULES, SUITE_RULES, CATALOG_RULES].flatMap(Object.keys),
  ...LOCK_CODES,
  ...TOOL_FILE_CODES,
];

/** A severity that is set to no effect would leave a gate open in silence. */
export function idleSeverities({ root, config }: Library): Diagnostic[] {
  const found: Diagnostic[] = [];
  const report = reporter(found, null, CONFIG_FILE);
  const idle = Object.entries(config.severities).filter(([code, severity]) =>
    Object.hasOwn(FIXED_RULES, code) ? severity !== "error" : !ALL_CODES.includes(code),
  );
  const document = idle.length > 0 ? readDocument(join(root, CONFIG_FILE)) : null;
  for (const [code] of idle) {
    const line = document?.ok ? document.lineOf(["severities", code]) : 1;
    const [message, fix] = ALL_CODES.includes(code)
      ? [`${code} is always an error, since the file cannot be used.`, "Remove it, or use exclude."]
      : [`No diagnostic has the code "${code}".`, "Use a code that `check` prints."];
    report("config-ignored", line, message, fix);
  }
  return found;
}
