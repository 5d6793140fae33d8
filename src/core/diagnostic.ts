/** `error`: will not load, or breaks the specification. `warning`: works but is risky. `note`: advice. */
export type Severity = "error" | "warning" | "note";

/** Something wrong with a file that a user wrote. */
export interface Diagnostic {
  /** The skill's id, or `null` for the library's own files. */
  skill: string | null;
  severity: Severity;
  /** Stable, in kebab case. */
  code: string;
  /** From the library root, with `/`. */
  file: string;
  /** From 1. */
  line: number;
  message: string;
  fix: string;
  /** It names a part of a suite that bears on uplift and was left out. */
  cuts?: true;
}

export function describeDiagnostic({ file, line, message, fix }: Diagnostic): string {
  return `${file}:${line}: ${message} ${fix}`;
}
