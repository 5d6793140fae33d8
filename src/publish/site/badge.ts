import type { CatalogRow } from "../../catalog/schema.ts";
import { barsTier } from "../../score/caveats/kinds.ts";
import { isDecisive, suiteLabel } from "../../score/verdict-words.ts";
import { escapeMarkup } from "./page.ts";

const LABEL = "Skill Score";
const COLOURS = { helps: "#15733f", hurts: "#b3261e", inconclusive: "#8a5a00", none: "#6b6b76" };

/** A README badge. The score never travels without its verdict and its caveats. */
export function badge({ name, metrics, caveats, measurement }: CatalogRow): string {
  const score = metrics.skill_score;
  const verdict = score === null ? null : measurement?.verdict;
  const suite = measurement?.on_suite;
  const finding =
    verdict === "inconclusive" && isDecisive(suite) ? suiteLabel(suite).replace(/these|this/, "its") : verdict;
  const missing = measurement?.stale.length ? "stale" : measurement ? "not scored" : "not measured";
  const doubt = caveats.length > 1 ? `${caveats.length} caveats` : caveats[0]?.code;
  const colour = verdict === "helps" && caveats.some(barsTier) ? COLOURS.inconclusive : COLOURS[verdict ?? "none"];
  const value =
    score === null
      ? missing
      : [score.toFixed(1), finding, doubt, measurement?.partial && "partial"].filter(Boolean).join(" · ");
  const [left, right] = [widthOf(LABEL), widthOf(value)];
  const title = escapeMarkup(`${name.replace(/[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, "")}: ${LABEL} ${value}`);
  const text = (words: string, start: number, width: number): string =>
    `<text x="${start + 7}" y="14" textLength="${width - 14}" lengthAdjust="spacingAndGlyphs">${words}</text>`;
  return (
    `<svg xmlns="http://www.w3.org/2000/svg" width="${left + right}" height="20" role="img" aria-label="${title}">` +
    `<title>${title}</title><rect width="${left + right}" height="20" rx="3" fill="${colour}"/>` +
    `<path d="M3 0H${left}V20H3a3 3 0 0 1-3-3V3a3 3 0 0 1 3-3" fill="#33333d"/>` +
    `<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">` +
    `${text(LABEL, 0, left)}${text(value, left, right)}</g></svg>\n`
  );
}

/** An estimate for Verdana at 11 px, with padding. `textLength` takes up the difference. */
function widthOf(text: string): number {
  return Math.round([...text].reduce((sum, char) => sum + (/[il .·rt]/.test(char) ? 3.9 : 6.8), 14));
}
