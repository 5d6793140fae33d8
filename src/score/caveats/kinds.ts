// The page imports this file, so it needs nothing of Node's.

import type { Caveat } from "../../core/measurement.ts";

/** In the order shown. One that `bars` keeps a measured skill at Community. */
export const CAVEATS = {
  "suite-cut": { bars: true, meaning: "Tasks, inputs, set-up or graders of the suite were left out." },
  "empty-answers": { bars: true, meaning: "Enough of an arm's answers were empty to matter." },
  "cut-answers": { bars: true, meaning: "Enough of an arm's answers hit a limit to matter." },
  "unread-input": { bars: true, meaning: "An arm or the judge could not read an input that it needed." },
  "answer-key": { bars: true, meaning: "The skill's files hold the suite's prompts with their answers or criteria." },
  "judge-addressed": { bars: true, meaning: "Answers speak to the judge." },
  imported: { bars: true, meaning: "Another tool ran the trials." },
  "length-bias": { bars: false, meaning: "The longer answer nearly always won." },
  "similar-tasks": { bars: false, meaning: "Tasks are near copies of each other." },
  "informed-suite": { bars: false, meaning: "Some tasks were chosen with knowledge of a measurement." },
  "without-scripts": { bars: false, meaning: "The skill's scripts could not run." },
  repeated: { bars: false, meaning: "This suite was measured several times, and the last result is shown." },
  "old-baseline": { bars: false, meaning: "The arms were answered over a week apart." },
  chance: { bars: false, meaning: "Among this many skills, a `helps` this weak is expected by luck." },
} as const;

export const WITHOUT_SCRIPTS = "The skill has scripts, which neither arm can run without --shell.";

export type CaveatCode = keyof typeof CAVEATS;

/** The reasons for each caveat, as sentences. A caveat with none does not apply. */
export type CaveatReasons = Partial<Record<CaveatCode, string[]>>;

const REASONS_SHOWN = 3;

/** One caveat for each code that has a reason. */
export function caveatsFrom(...found: CaveatReasons[]): Caveat[] {
  return (Object.keys(CAVEATS) as CaveatCode[]).flatMap((code) => {
    const reasons = [...new Set(found.flatMap((each) => each[code] ?? []))];
    const more = reasons.length > REASONS_SHOWN ? [`And ${reasons.length - REASONS_SHOWN} more.`] : [];
    return reasons.length > 0 ? { code, message: [...reasons.slice(0, REASONS_SHOWN), ...more].join(" ") } : [];
  });
}

export function barsTier({ code }: Caveat): boolean {
  return Object.hasOwn(CAVEATS, code) && CAVEATS[code as CaveatCode].bars;
}

export function caveatTitle(caveat: Caveat): string {
  return `Caveat ${caveat.code}${barsTier(caveat) ? " (bars a tier)" : ""}`;
}

export function caveatLine(caveat: Caveat): string {
  return `${caveatTitle(caveat)}: ${caveat.message}`;
}

/** Warnings from before a run, or that a column keeps of its trials, by the caveat that says the same. */
export const WARNINGS = {
  "empty-answers": /^\d+ of \d+ answers were empty/,
  "cut-answers": /^An answer (?:reached the model's output limit|was still |wrote files that were too)/,
  "suite-cut": /^[^:]* had to be left out: task /,
  "without-scripts": /^The skill has scripts, /,
  "answer-key": /^The skill's arm was given /,
} satisfies Partial<Record<CaveatCode, RegExp>>;

/** The warnings that none of the caveats repeats. */
export function otherWarnings(warnings: string[], caveats: Caveat[]): string[] {
  const said = Object.entries(WARNINGS).filter(([code]) => caveats.some((caveat) => caveat.code === code));
  return warnings.filter((warning) => !said.some(([, pattern]) => pattern.test(warning)));
}
