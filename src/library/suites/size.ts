import { plural } from "../../core/text.ts";
import { LIMITS, megabytes } from "../limits.ts";
import type { Field } from "../parse/field.ts";

/** Stops the reading of one suite, after the diagnostic that says why. */
export class SuiteTooLarge extends Error {}

/** What one skill's suite has come to. Whatever several tasks share counts for each, as a run sends it for each. */
export class SuiteSize {
  #values = 0;
  #characters = 0;
  #files = 0;
  #bytes = 0;

  /** `field` is where the suite is said to pass the limit. */
  add(field: Field, value: unknown): void {
    if (typeof value === "string") this.#characters += value.length;
    if (++this.#values > LIMITS.suiteValues || this.#characters > LIMITS.suiteCharacters) {
      const limit = `${plural(LIMITS.suiteValues, "value")} or ${plural(LIMITS.suiteCharacters, "character")}`;
      const message = `The suite is over the limit of ${limit}, counting what its tasks share for each of them.`;
      stop(field, message, "Use fewer tasks, or fewer shared rubrics, graders and globs.");
    }
    if (typeof value === "object" && value !== null) for (const item of Object.values(value)) this.add(field, item);
  }

  addInputs(field: Field, files: number, bytes: number): void {
    this.#files += files;
    this.#bytes += bytes;
    if (this.#bytes > LIMITS.suiteInputBytes || this.#files > LIMITS.suiteInputFiles) {
      const limit = `${megabytes(LIMITS.suiteInputBytes)} or ${plural(LIMITS.suiteInputFiles, "file")}`;
      stop(
        field,
        `The suite's inputs are over the limit of ${limit}.`,
        "Use smaller inputs, or give them to fewer tasks.",
      );
    }
  }
}

function stop(field: Field, message: string, fix: string): never {
  field.report("suite-unreadable", message, fix);
  throw new SuiteTooLarge(message);
}
