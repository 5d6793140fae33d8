import { formatCount, plural } from "../../core/text.ts";
import { dollars } from "../../score/words.ts";
import type { Range } from "./report.ts";

export function range({ least, most }: Range, show: (value: number) => string = formatCount): string {
  return show(least) === show(most) ? show(least) : `${show(least)}–${show(most)}`;
}

/** An estimate has three significant digits, which cents would overstate. */
export function roughDollars(amount: number): string {
  return amount >= 100 ? `$${amount.toLocaleString("en-US")}` : dollars(amount);
}

/** `open` is how many skills need calls. */
export function capSentence(within: Range, open: number): string {
  return within.most === 0
    ? "By this estimate the cap covers no whole skill, so the smallest goes first; its replies are kept for the next run."
    : `By this estimate the cap covers ${range(within)} of the ${plural(open, "skill")}, never-measured and stale ones first.`;
}
