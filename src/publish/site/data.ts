// What the build hands to the page. The page imports this file, so it needs nothing of Node's.

import type { Catalog, CatalogEntry, CatalogRow } from "../../catalog/schema.ts";
import type { AgenticAttempt, AgenticEvidence, AgenticFigures } from "../../core/agentic.ts";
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
  /** Changes whenever the page's code does. */
  version: string;
  /** It comes from `serve`, which announces each new build at `EVENTS_PATH`. */
  live: boolean;
  error_rates: ErrorRate[];
}

export interface ReportBoot {
  kind: "report";
  report: BenchReport;
  evidence: Measurement[];
  error_rates: ErrorRate[];
}

/** A data file names the part of the catalog that it was built with, so that the page can refuse another build's. */
export interface Stamped {
  stamp: string;
}

export interface SkillFile {
  path: string;
  script: boolean;
  /** The data file with its text; `null` for a binary file, and for any file of a skill that is not published. */
  data: string | null;
}

/** What a skill's page needs beyond the catalog. */
export interface SkillDetail extends Stamped {
  /** With its fences. */
  frontmatter: string;
  body: string;
  files: SkillFile[];
  license: string | null;
  /** From the library root. */
  suite_file: string | null;
  drafted_by: string | null;
  /** Those that leave it without a tier. */
  errors: string[];
  /** As SVG. */
  badge: string;
  /** The name under which the site offers it, or why it does not. */
  install: { name: string } | { reason: Reason };
  measurements: Measurement[];
}

/** A task that a model did not get wholly right, with its worst run. */
export interface FailedTask extends Omit<AgenticEvidence, "runs"> {
  /** The mean of its runs, from 0 to 100. */
  score: number;
  failed_runs: number;
  worst: AgenticAttempt;
}

/** What the models' page needs beyond the catalog: an item for each of its rankings, and in it for each entry. */
export interface ModelsDetail extends Stamped {
  rankings: {
    /** For a cut-down run, how many tasks the whole set has. */
    cut_from: number | null;
    kinds: { tag: string; tasks: number; figures: Pick<AgenticFigures, "score" | "interval">[] }[];
    /** `null` where the result could not be read. */
    failed: (FailedTask[] | null)[];
  }[];
}

/** What `serve` sends to an open page, at once and after each change to the library. */
export interface BuildEvent {
  /** Also in the `BUILD_HEADER` of catalog.json. */
  build: string;
  /** The library cannot be built as it is now, so `build` is the last that could. */
  failed: boolean;
  /** Empty unless the server is for this machine alone. */
  problems: string[];
}

export const EVENTS_PATH = "events";
export const BUILD_HEADER = "skillgauge-build";

/** Data files are scripts that call this global, because a page opened from disk may load scripts but not fetch. */
export const RECEIVER = "skillgaugeData";
export const CATALOG_SCRIPT = "data/catalog.js";
export const MODELS_SCRIPT = "data/models.js";

/** The parts of the page's code that load on demand. */
export const PARTS = ["reader", "search"] as const;

export function partPath(part: (typeof PARTS)[number], version: string): string {
  return `data/${part}.${version}.js`;
}

function fnv1a(text: string): string {
  const hash = new TextEncoder().encode(text).reduce((sum, byte) => Math.imul(sum ^ byte, 0x01000193), 0x811c9dc5);
  return (hash >>> 0).toString(16).padStart(8, "0");
}

/** `others` are the skill's rows in `rankings`. Install counts are left out, since they change within a build. */
export function skillStamp(version: string, entry: CatalogEntry, others: CatalogRow[]): string {
  const results = [entry, ...others].map(({ measurement, caveats }) => [measurement, caveats]);
  return fnv1a(JSON.stringify([version, entry.digest, entry.has_benchmarks, entry.tier_unmet, results]));
}

export function modelsStamp(version: string, { models }: Catalog): string {
  return fnv1a(JSON.stringify([version, models]));
}

/** Safe on any host and file system. Badges are linked from outside, so an id must always give the same slug. */
function slug(id: string): string {
  const words = id.toLowerCase().replace(/[^a-z0-9]+/g, "-");
  return `${words.slice(-60)}-${fnv1a(id)}`.replace(/^-+/, "");
}

export function detailPath(id: string): string {
  return `data/${slug(id)}.js`;
}

export function badgePath(id: string): string {
  return `badges/${slug(id)}.svg`;
}
