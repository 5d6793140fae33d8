import type { Diagnostic } from "../../core/diagnostic.ts";

const CUTTING = [
  "suite-unsupported",
  "suite-unrecognised",
  "suite-pattern",
  "suite-input-missing",
  "suite-input-refused",
];
/** Most ignored keys are annotations. These would have changed a trial or its grade. */
const CUTTING_KEY =
  /(?:^|\.)(?:setup|commands|hidden_files|input_files|mocks|replies|turns|user|reference|asserts?) is not a key/;
const NO_PROMPT = /^(?!should).* has no prompt/;

/** Whether a diagnostic names something left out that bears on uplift. */
export function cutsSuite({ code, message }: Diagnostic): boolean {
  return CUTTING.includes(code) || (code === "suite-ignored" && (CUTTING_KEY.test(message) || NO_PROMPT.test(message)));
}
