import type { Reason } from "../../core/measurement.ts";
import { EXIT, type ExitCode } from "../exit.ts";
import { note, style } from "../terminal.ts";

const ERRORS_SHOWN = 5;
const KEPT = "Every usable reply is stored: running the same command again makes only the missing calls.";
const UNKEPT = "No reply was kept. With --out DIR, a second run makes only the missing calls.";

/** Says on stderr why a run fell short, and gives its exit code. */
export function reportEnding(run: {
  status: string;
  errors: Reason[];
  calls: { made: number };
  unkept?: boolean;
}): ExitCode {
  const { status, calls } = run;
  const errors = [...new Map(run.errors.map((error) => [error.message, error])).values()];
  if (status === "interrupted") {
    note(`Interrupted. ${run.unkept ? UNKEPT : "Every finished call is stored: run the same command again to go on."}`);
    return EXIT.interrupted;
  }
  if (status !== "incomplete") return EXIT.done;
  for (const { message } of errors.slice(0, ERRORS_SHOWN)) note(`${style("red", "error:")} ${message}`);
  if (errors.length > ERRORS_SHOWN) note(`…and ${errors.length - ERRORS_SHOWN} more.`);
  // A server that does not know the model is a mistake in the command, not an outage.
  if (errors.some(({ code }) => code === "unknown-model")) return EXIT.usage;
  if (calls.made > 0) note(`Incomplete. ${run.unkept ? UNKEPT : KEPT}`);
  return EXIT.incomplete;
}
