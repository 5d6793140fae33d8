// What the build hands to the page. The page imports this file, so it needs nothing of Node's.

import type { Measurement, Reason } from "../../core/measurement.ts";
import type { BenchReport } from "../../experiments/bench/report.ts";
import type { ErrorRate } from "../../stats/error-rates.ts";

/** Written into the HTML: enough to know which page this is and to start it. */
export type Boot = SiteBoot | ReportBoot;

export interface SiteBoot {
  kind: "site";
  /** The library's folder name. */
  title: string;
  /** The public address, for when the page's own location is a file. */
  url: string | null;
  /** Changes whenever the catalog does. */
  version: string;
  error_rates: ErrorRate[];
}

export interface ReportBoot {
  kind: "report";
  report: BenchReport;
  evidence: Measurement[];
  error_rates: ErrorRate[];
}

/** What a skill's page needs beyond the catalog. */
export interface SkillDetail {
  /** The body, rendered by `renderMarkdown`. */
  html: string;
  files: string[];
  license: string | null;
  drafted_by: string | null;
  /** The name under which the site offers it, or why it does not. */
  install: { name: string } | { reason: Reason };
  measurements: Measurement[];
}

/** Data files are scripts that call this global, because a page opened from disk may load scripts but not fetch. */
export const RECEIVER = "skillgaugeData";
export const CATALOG_SCRIPT = "data/catalog.js";

/** Safe on any host and file system. Badges are linked from outside, so an id must always give the same slug. */
function slug(id: string): string {
  const fnv1a = new TextEncoder().encode(id).reduce((hash, byte) => Math.imul(hash ^ byte, 0x01000193), 0x811c9dc5);
  const words = id.toLowerCase().replace(/[^a-z0-9]+/g, "-");
  return `${words.slice(-60)}-${(fnv1a >>> 0).toString(16).padStart(8, "0")}`.replace(/^-+/, "");
}

export function detailPath(id: string): string {
  return `data/${slug(id)}.js`;
}

export function badgePath(id: string): string {
  return `badges/${slug(id)}.svg`;
}
