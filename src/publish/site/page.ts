import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { REPORT_MARK } from "../../core/files.ts";
import { packagePath } from "../../core/package.ts";
import { errorRates } from "../../stats/error-rates.ts";
import type { Boot, ReportBoot, SiteBoot } from "./data.ts";

const ICON = `data:image/svg+xml,${encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><rect width="24" height="24" rx="6" fill="#4c3fd4"/>' +
    '<path d="M5 8v8M19 8v8M5 12h14" stroke="#fff" stroke-width="2"/><circle cx="13.5" cy="12" r="3.5" fill="#fff"/></svg>',
)}`;

export function escapeMarkup(text: string): string {
  return text.replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

export function built(name: string): string {
  return readFileSync(packagePath(`dist/web/${name}`), "utf8");
}

/** The site's typeface, with the licence that must go with it. A report makes do with the system's. */
export const FONT_FILES = ["inter.woff2", "inter-license.txt"] as const;

const FONT = `@font-face{font-family:"skillgauge Inter";font-weight:100 900;font-display:swap;src:url(${FONT_FILES[0]})}`;

function allow(text: string): string {
  return `'sha256-${hash("sha256", text, "base64")}'`;
}

function htmlPage({
  title,
  policy,
  icon,
  styles,
  body,
}: Record<"title" | "policy" | "icon" | "styles" | "body", string>): string {
  return `<!doctype html>
${REPORT_MARK}
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>${escapeMarkup(title)}</title>
<link rel="icon" href="${icon}">
<style>${styles}</style>
</head>
<body>
${body}
</body>
</html>
`;
}

/** The script and the styles are inside the HTML, so one file is a whole page and no cache can mix two versions. */
function page(boot: Boot, title: string): string {
  const site = boot.kind === "site";
  const [script, styles] = [built(`${boot.kind}.js`), (site ? FONT : "") + built("styles.css")];
  const own = site ? " 'self'" : "";
  const policy = [
    "default-src 'none'",
    `script-src ${allow(script)}${own}`,
    `style-src ${allow(styles)}`,
    `img-src data:${own}`,
    ...(site ? ["connect-src 'self'", "font-src 'self'"] : []),
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
  const body = `<div id="app"></div>
<noscript>This page needs JavaScript.</noscript>
<script type="application/json" id="boot">${JSON.stringify(boot).replaceAll("<", "\\u003c")}</script>
<script>${script}</script>`;
  return htmlPage({ title, policy, icon: ICON, styles, body });
}

/** A report as one file with no script. `main` is markup. */
export function staticPage(title: string, styles: string, main: string): string {
  const policy = `default-src 'none'; style-src ${allow(styles)}; img-src data:`;
  return htmlPage({ title, policy, icon: "data:,", styles, body: `<main>\n${main}\n</main>` });
}

export function sitePage(site: Omit<SiteBoot, "kind" | "error_rates">): string {
  return page({ kind: "site", ...site, error_rates: errorRates() }, `${site.title} · skill leaderboard`);
}

/** A run and its evidence as one file that loads nothing else. */
export function reportPage(run: Omit<ReportBoot, "kind" | "error_rates">): string {
  return page({ kind: "report", ...run, error_rates: errorRates() }, "skillgauge report");
}
