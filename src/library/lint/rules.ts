import type { Diagnostic, Severity } from "../../core/diagnostic.ts";

/** A file that cannot be read stays an error, whatever skillgauge.yaml says. */
export const FIXED_RULES = {
  "skill-unreadable": "error",
  "frontmatter-missing": "error",
  "frontmatter-unreadable": "error",
  "description-missing": "error",
  "skill-too-large": "error",
  "suite-unreadable": "error",
  "config-unreadable": "error",
  "tiers-unreadable": "error",
} as const satisfies Record<string, Severity>;

/** The default severity of each diagnostic about a library's files. docs/check.md explains them. */
export const LIBRARY_RULES = {
  ...FIXED_RULES,
  "yaml-invalid": "error",
  "name-missing": "error",
  "name-invalid": "error",
  "name-mismatch": "error",
  "description-too-long": "error",
  "compatibility-invalid": "error",
  encoding: "warning",
  "byte-order-mark": "warning",
  "frontmatter-fence": "warning",
  "file-name": "warning",
  "wrong-type": "warning",
  "glued-key": "warning",
  "description-cut": "warning",
  "own-tier": "warning",
  "description-no-trigger": "warning",
  "description-duplicate": "warning",
  "name-duplicate": "note",
  "body-empty": "warning",
  "body-long": "note",
  "broken-link": "warning",
  "link-not-installed": "note",
  "path-not-installed": "note",
  secret: "warning",
  "hidden-unicode": "warning",
  "download-to-shell": "warning",
  "hidden-action": "warning",
  "credential-access": "warning",
  "permission-bypass": "warning",
  "shell-allowed": "note",
  "runs-commands": "note",
  "dollar-argument": "warning",
  "accidental-command": "warning",
  "frontmatter-type": "warning",
  "frontmatter-key": "warning",
  "description-tag": "warning",
  "name-reserved": "warning",
  "codex-manual-only": "note",
  "internal-skill": "note",
  "listing-budget": "warning",
  "symlink-broken": "warning",
  "symlink-loop": "warning",
  "symlink-outside": "warning",
  "symlink-duplicate": "note",
  "folder-unreadable": "warning",
  "file-left-out": "warning",
  "git-unavailable": "warning",
  "config-syntax": "warning",
  "config-ignored": "warning",
  "tier-unknown-skill": "error",
  "tier-ambiguous-name": "error",
  "tier-repeated": "error",
  "suite-syntax": "warning",
  "suite-unrecognised": "warning",
  "suite-unmatched": "warning",
  "suite-ignored": "warning",
  "suite-unsupported": "warning",
  "suite-trigger-only": "note",
  "suite-pattern": "warning",
  "suite-input-missing": "warning",
  "suite-input-refused": "warning",
} as const satisfies Record<string, Severity>;

export type Code = keyof typeof LIBRARY_RULES;

/** A diagnostic before it has a skill, a file and a code. */
export interface Problem {
  line: number;
  message: string;
  fix: string;
}

export type Report = (code: Code, line: number, message: string, fix: string) => void;

/** Collects diagnostics about one file in `into`. */
export function reporter(into: Diagnostic[], skill: string | null, file: string): Report {
  return (code, line, message, fix) => {
    into.push({ skill, severity: LIBRARY_RULES[code], code, file, line, message, fix });
  };
}

export function applySeverities(diagnostics: Diagnostic[], severities: Record<string, Severity | "off">): Diagnostic[] {
  return diagnostics.flatMap((diagnostic) => {
    const severity = Object.hasOwn(FIXED_RULES, diagnostic.code) ? undefined : severities[diagnostic.code];
    if (severity === undefined) return diagnostic;
    return severity === "off" ? [] : { ...diagnostic, severity };
  });
}
