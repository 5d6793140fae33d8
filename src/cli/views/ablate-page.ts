import { plural } from "../../core/text.ts";
import type { Ablation } from "../../experiments/ablation/ablate.ts";
import type { Part } from "../../experiments/ablation/parts.ts";
import type { AblationReport, SectionRow } from "../../experiments/ablation/report.ts";
import { escapeMarkup as escaped, staticPage } from "../../publish/site/page.ts";
import { cutLines, effectOf, labelOf, pointsOf, scopeLines, setupLine } from "./ablate-words.ts";

const STYLES = `
:root{color-scheme:light dark;--ink:light-dark(#16161d,#ecedf2);--soft:light-dark(#565866,#a9adbb);--line:light-dark(#d9d9e2,#2f323d)}
body{max-width:56rem;margin:auto;padding:2rem 1rem;background:light-dark(#f8f8fa,#0e0f13);color:var(--ink);font:.9375rem/1.55 system-ui,sans-serif;overflow-wrap:anywhere}
h1{margin:0;font-size:1.75rem;line-height:1.2}h2{margin:2rem 0 .75rem;font-size:1.2rem}p{margin:.35rem 0}a{color:inherit}
.soft,caption{color:var(--soft)}caption{caption-side:bottom;padding-top:.5rem;text-align:left}
table{width:100%;border-collapse:collapse;font-variant-numeric:tabular-nums}
th,td{padding:.4rem .35rem;border-bottom:1px solid var(--line);text-align:right}th:first-child{text-align:left}
td,thead th{overflow-wrap:normal}tbody th{font-weight:400}
.part{margin:.5rem 0;padding:.6rem .9rem;border-left:4px solid var(--tone,var(--line));border-radius:4px;background:var(--wash,none)}
.part:target{outline:2px solid var(--ink)}b{color:var(--tone,var(--soft))}summary{cursor:pointer}
pre{margin:.4rem 0 0;white-space:pre-wrap;font:.8125rem/1.55 ui-monospace,Menlo,Consolas,"DejaVu Sans Mono",monospace}
.needed{--tone:light-dark(#0f7240,#55d090);--wash:light-dark(#e1f5e9,#12301f)}
.harmful{--tone:light-dark(#b92a22,#ff8b80);--wash:light-dark(#fde9e7,#3b1a19)}
.spare{--tone:light-dark(#4c3fd4,#a79fff);--wash:light-dark(#efedff,#252246)}
.inconclusive{--tone:light-dark(#7d5000,#edbd62);--wash:light-dark(#fdf3dc,#2e2410)}
@media(max-width:30rem){table{font-size:.8125rem}}
`;

/** The skill's source with each part coloured and labelled by its verdict, as one file with no script. */
export function ablationPage(ablation: Ablation): string {
  const { report } = ablation;
  const files = fileBlocks(ablation);
  const main = `<h1>Which parts of ${escaped(ablation.full.name)} do the work</h1>
${paragraphs([setupLine(report)], "soft")}
<h2>Verdicts</h2>
${verdictTable(report)}
${paragraphs([...scopeLines(report), ...report.warnings], "soft")}
<h2>The cut</h2>
${paragraphs(cutLines(report))}
<h2>${escaped(report.file)}${report.written ? ", before the cut" : ""}</h2>
${textBlocks(ablation)}
${files && `<h2>Reference files</h2>\n${files}`}`;
  return staticPage(`${ablation.full.name} · ablation`, STYLES, main);
}

function paragraphs(lines: string[], className?: string): string {
  return lines.map((line) => `<p${className ? ` class="${className}"` : ""}>${escaped(line)}</p>`).join("\n");
}

function badge({ verdict }: SectionRow): string {
  return verdict ? `<b class="${verdict}">${verdict}</b>` : "<b>not measured</b>";
}

function verdictTable({ sections }: AblationReport): string {
  const head = ["Part", "Tokens", "Points (95%)", "Verdict"].map((title) => `<th scope="col">${title}</th>`);
  const rows = sections.map(
    (row, at) =>
      `<tr><th scope="row"><a href="#part-${at + 1}">${escaped(labelOf(row))}</a></th>` +
      `<td>${row.tokens}</td><td>${pointsOf(row)}</td><td>${badge(row)}</td></tr>`,
  );
  return `<table>
<caption>Points are the full skill's score less the score without the part.</caption>
<thead><tr>${head.join("")}</tr></thead>
<tbody>${rows.join("\n")}</tbody>
</table>`;
}

function source(text: string): string {
  return `<pre>${escaped(text.trimEnd())}</pre>`;
}

function partBlock({ sections, trimmed }: AblationReport, { name, tokens }: Part, content: string): string {
  const at = sections.findIndex(({ members }) => members.includes(name));
  const row = sections[at];
  if (!row) return content;
  const notes = [
    plural(tokens, "token"),
    row.points !== null && `${pointsOf(row)} points`,
    row.members.length > 1 && `tested as one of ${plural(row.members.length, row.kind)}`,
    effectOf(row),
    trimmed?.removed.includes(name) && "in the cut",
    row.unmeasured.verdict?.message,
  ].filter((note) => typeof note === "string");
  const id = row.members[0] === name ? ` id="part-${at + 1}"` : "";
  const label = `<p>${badge(row)} <span class="soft">· ${escaped(notes.join(" · "))}</span></p>`;
  return `<div class="part ${row.verdict ?? ""}"${id}>${label}${content}</div>`;
}

function textBlocks({ report, full, parts }: Ablation): string {
  const lines = full.text.split("\n");
  const untested = (from: number, to?: number): string[] => {
    const text = lines.slice(from, to).join("\n");
    return text.trim() === "" ? [] : [`<div class="part"><p><b>not tested</b></p>${source(text)}</div>`];
  };
  const blocks: string[] = [];
  let shown = 0;
  for (const part of parts) {
    if (!part.lines) continue;
    blocks.push(
      ...untested(shown, part.lines[0]),
      partBlock(report, part, source(lines.slice(...part.lines).join("\n"))),
    );
    shown = part.lines[1];
  }
  return [...blocks, ...untested(shown)].join("\n");
}

function fileBlocks({ report, full, parts }: Ablation): string {
  return full.files
    .flatMap(({ path, content }) => {
      const part = parts.find(({ kind, name }) => kind === "file" && name === path);
      return part
        ? partBlock(report, part, `<details><summary>${escaped(path)}</summary>${source(content)}</details>`)
        : [];
    })
    .join("\n");
}
