import { hash } from "node:crypto";
import { REPORT_MARK } from "../../core/files.ts";
import { escapeMarkup } from "../../publish/site/page.ts";

/** A report as one file with no script. `main` is markup. */
export function staticPage(title: string, styles: string, main: string): string {
  const policy = `default-src 'none'; style-src 'sha256-${hash("sha256", styles, "base64")}'; img-src data:`;
  return `<!doctype html>
${REPORT_MARK}
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escapeMarkup(title)}</title>
<link rel="icon" href="data:,">
<style>${styles}</style>
</head>
<body>
<main>
${main}
</main>
</body>
</html>
`;
}
