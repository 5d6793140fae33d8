/** The command cannot go on. Everything milder is a diagnostic or a failed outcome. */
export class SkillgaugeError extends Error {
  override readonly name = "SkillgaugeError";
  /** Stable, in kebab case: scripts may match on it. */
  readonly code: string;
  /** What to do next. */
  readonly hint: string;

  /** A message or a hint of several lines is given as a list. */
  constructor(code: string, message: string | string[], hint: string | string[], options?: ErrorOptions) {
    super([message].flat().join("\n"), options);
    this.code = code;
    this.hint = [hint].flat().join("\n");
    errorLines.set(this, [message, hint].flat());
  }
}

const errorLines = new WeakMap<SkillgaugeError, string[]>();

/** The message and the hint in the lines that they were given in, which a line break in quoted text does not add to. */
export function linesOf(error: SkillgaugeError): string[] {
  return errorLines.get(error) ?? [];
}

export function badOption(message: string, hint: string): SkillgaugeError {
  return new SkillgaugeError("bad-option", message, hint);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  const code = typeof error === "object" && error !== null && "code" in error ? error.code : undefined;
  return typeof code === "string" ? code : undefined;
}

/** For an attempt whose failure is an answer, whatever its cause. */
export function orElse<Value>(attempt: () => Value, fallback: Value): Value {
  try {
    return attempt();
  } catch {
    return fallback;
  }
}
