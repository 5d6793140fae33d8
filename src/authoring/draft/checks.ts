import type { Check } from "../../core/skill.ts";
import { quietField } from "../../library/parse/field.ts";
import { noGrading } from "../../library/suites/assertions/grading.ts";
import { addGraders } from "../../library/suites/assertions/index.ts";
import { describeCheck, runChecks } from "../../library/suites/checks.ts";
import type { Dropped } from "./wording.ts";

/** The answers that a model wrote beside its checks. */
interface Samples {
  good: string;
  poor: string;
}

/** A drafted task has no files, so only its final text can be tested. */
const ON_TEXT = new Set(["contains", "not_contains", "regex", "not_regex", "min_length", "max_length", "json"]);
/** Poor answers to any task, one short and one long. */
const OFF_TOPIC = [
  "Sorry, I can't help with that.",
  "That is a good question, and much could be said.\n\n".repeat(200),
];

/** Reads a model's checks as a suite's are read, and keeps those that a good answer passes and a poor one fails. */
export async function soundChecks(offered: unknown[], samples: Samples, drop: (it: Dropped) => void): Promise<Check[]> {
  const kept = new Map<string, Check>();
  for (const value of offered) {
    const read = readChecks(value);
    if (typeof read === "string") drop({ kind: "check", text: JSON.stringify(value), reason: read });
    else {
      for (const check of read) {
        const [text, reason] = [describeCheck(check), await faultOf(check, samples)];
        if (reason) drop({ kind: "check", text, reason });
        else kept.set(text, check);
      }
    }
  }
  return [...kept.values()];
}

/** The checks that a value stands for, or why it is none. */
function readChecks(value: unknown): Check[] | string {
  const problems: string[] = [];
  const field = quietField([value]).reportingTo((code, _line, message) => {
    if (code !== "suite-syntax") problems.push(message.replace(/^\[0\]\./, "Its "));
  });
  const found = noGrading();
  addGraders(field, found, { isOwnSkill: () => false, readRubric: () => undefined });
  const isOnText = found.checks.length > 0 && found.checks.every((it) => ON_TEXT.has(it.type) && !("file" in it));
  return problems[0] ?? (isOnText ? found.checks : "It is no mechanical test of the answer's text.");
}

async function faultOf(check: Check, { good, poor }: Samples): Promise<string | null> {
  const passes = async (text: string): Promise<boolean> => (await runChecks([check], { text, files: [] }))[0] === true;
  if (good === "") return "No answer was shown to pass it.";
  if (!(await passes(good))) return "The model's own good answer cannot pass it.";
  const others = [poor, ...OFF_TOPIC, check.type === "not_contains" ? check.value : ""].filter((text) => text !== "");
  return (await Promise.all(others.map(passes))).includes(false) ? null : "It cannot fail: poor answers pass it too.";
}
