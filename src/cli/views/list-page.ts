import { groupBy } from "../../core/lists.ts";
import { DASH, excerpt, plural } from "../../core/text.ts";
import { type ListedSkill, type ListReport, USAGE_DAYS } from "../../install/list/report.ts";
import { escapeMarkup as escaped, staticPage } from "../../publish/site/page.ts";
import { agentLine, caveatsOf, measuredText, notesOf, usageNote } from "./list-words.ts";

const STYLES = `
:root{color-scheme:light dark;--ink:light-dark(#16161d,#ecedf2);--soft:light-dark(#565866,#a9adbb);--line:light-dark(#d9d9e2,#2f323d);--page:light-dark(#f8f8fa,#0e0f13)}
body{max-width:60rem;margin:auto;padding:2rem 1rem;background:var(--page);color:var(--ink);font:.9375rem/1.55 system-ui,sans-serif}
h1{margin:0 0 .5rem;font-size:1.75rem;line-height:1.2}h2{margin:2rem 0 .75rem;font-size:1.2rem}p{margin:.35rem 0;overflow-wrap:anywhere}
.soft,small{color:var(--soft)}small{display:block}.wide{overflow-x:auto}.chart{display:block;min-width:40rem}
pre{margin:.25rem 0 .75rem;padding:.5rem .75rem;border:1px solid var(--line);border-radius:4px;white-space:pre-wrap;overflow-wrap:anywhere;font:.8125rem/1.5 ui-monospace,Menlo,Consolas,monospace}
table{width:100%;min-width:40rem;border-collapse:collapse;font-variant-numeric:tabular-nums}
th,td{padding:.35rem .5rem;border-bottom:1px solid var(--line);text-align:left}tbody th{font-weight:400}.number{text-align:right}
text{fill:var(--soft);font-size:13px}.name{fill:var(--ink)}line{stroke:var(--line)}.mark{fill:var(--tone);stroke:var(--page)}
.band{fill:light-dark(#fdf3dc,#2e2410)}
.helps{--tone:light-dark(#0f7240,#55d090)}.hurts{--tone:light-dark(#b92a22,#ff8b80)}.unknown{--tone:light-dark(#4c3fd4,#a79fff)}
b{color:var(--tone)}
`;

const PLOT = { left: 56, right: 900, top: 28, bottom: 380, width: 930, height: 440 };
const MARKS = { helps: "▲", hurts: "▼", unknown: "●" };
const SHAPES = { helps: "m0-7 7 12h-14z", hurts: "m0 7 7-12h-14z", unknown: "m-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0" };
const LETTER_WIDTH = 7;

/** Cost against use, the advice and the list, as one file with no script. */
export function listPage(report: ListReport): string {
  const paragraphs = (lines: string[]): string =>
    lines.map((line) => `<p class="soft">${escaped(line)}</p>`).join("\n");
  const advice = report.advice.map(
    ({ message, commands }) => `<p>${escaped(message)}</p><pre>${escaped(commands.join("\n"))}</pre>`,
  );
  const main = `<h1>Your skills: cost against use</h1>
${paragraphs([...report.agents.map(agentLine), ...usageNote(report)])}
${chart(report.skills.filter(({ uses }) => uses !== null))}
<h2>What to do</h2>
${advice.join("\n") || "<p>Nothing needs attention.</p>"}
<h2>${plural(report.skills.length, "skill")}, the least used and most costly first</h2>
${skillTable(report.skills)}
${paragraphs(caveatsOf(report))}`;
  return staticPage("Your skills: cost against use", STYLES, main);
}

function kindOf({ verdict, modified }: ListedSkill): keyof typeof MARKS {
  return !modified && (verdict === "helps" || verdict === "hurts") ? verdict : "unknown";
}

/** Round values from 0 to at least `most`. */
function ticksTo(most: number): number[] {
  const size = 10 ** Math.floor(Math.log10(Math.max(5, most) / 5));
  const step = ([1, 2, 5].find((factor) => factor * size * 6 >= most) ?? 10) * size;
  return Array.from({ length: Math.max(1, Math.ceil(most / step)) + 1 }, (_, index) => index * step);
}

function chart(skills: ListedSkill[]): string {
  if (skills.length === 0) return "<p>No use was counted, so there is nothing to draw.</p>";
  const { left, right, top, bottom, width, height } = PLOT;
  const costs = ticksTo(Math.max(...skills.map((skill) => skill.listing_tokens)));
  const most = Math.max(1, ...skills.map(({ uses }) => uses ?? 0));
  const scale = [0, ...[1, 10, 100, 1000, 10_000].flatMap((size) => [size, 3 * size])];
  const counts = scale.filter((_, index) => (scale[index - 1] ?? 0) < most);
  const x = (tokens: number): number => Math.round(left + 12 + ((right - left - 24) * tokens) / (costs.at(-1) ?? 1));
  // A few skills take most uses, and on a linear scale one use would look like none.
  const y = (uses: number): number =>
    Math.round(bottom - 18 - ((bottom - top - 30) * Math.log1p(uses)) / Math.log1p(counts.at(-1) ?? 1));
  const points = [...groupBy(skills, (skill) => [skill.listing_tokens, skill.uses, kindOf(skill)].join()).values()]
    .map((same) => ({ same, x: x(same[0].listing_tokens), y: y(same[0].uses ?? 0) }))
    .sort((a, b) => b.x - a.x);
  const taken = points.map((point) => ({ from: point.x - 4, to: point.x + 4, y: point.y }));
  const labels = points.map((point) => {
    const text = `${excerpt(point.same[0].name, 28)}${point.same.length > 1 ? ` +${point.same.length - 1}` : ""}`;
    const size = text.length * LETTER_WIDTH;
    const beside = [
      { from: point.x + 10, y: point.y, x: point.x + 10, anchor: "start" },
      { from: point.x - 10 - size, y: point.y, x: point.x - 10, anchor: "end" },
    ];
    // The unused skills share one line, with no room between them.
    const places =
      point.y === y(0) ? [{ from: point.x - size / 2, y: point.y - 16, x: point.x, anchor: "middle" }] : beside;
    const place = places.find(
      ({ from, y: at }) =>
        from >= left &&
        from + size <= width &&
        !taken.some((box) => Math.abs(box.y - at) < 14 && from < box.to + 5 && from + size + 5 > box.from),
    );
    if (!place) return "";
    taken.push({ from: place.from, to: place.from + size, y: place.y });
    return `<text class="name" x="${place.x}" y="${place.y + 4}" text-anchor="${place.anchor}">${escaped(text)}</text>`;
  });
  const marks = points.map(({ same, x: atX, y: atY }) => {
    const [first] = same;
    const title = `${same.map(({ name }) => name).join(", ")}: ${plural(first.listing_tokens, "token")} a turn, ${plural(first.uses ?? 0, "use")}`;
    return `<path class="mark ${kindOf(first)}" d="M${atX} ${atY}${SHAPES[kindOf(first)]}"><title>${escaped(title)}</title></path>`;
  });
  const key = (kind: keyof typeof MARKS, text: string): string => `<b class="${kind}">${MARKS[kind]}</b> ${text}`;
  return `<div class="wide" tabindex="0" role="region" aria-label="Chart">
<svg class="chart" viewBox="0 0 ${width} ${height}" role="img" aria-label="Each skill's tokens a turn against its uses. The table below has the same figures.">
<rect class="band" x="${left}" y="${y(0) - 28}" width="${right - left}" height="${bottom - y(0) + 28}"/>
${counts.map((uses) => `<line x1="${left}" x2="${right}" y1="${y(uses)}" y2="${y(uses)}"/><text x="${left - 8}" y="${y(uses) + 4}" text-anchor="end">${uses || "never"}</text>`).join("\n")}
${costs.map((tokens) => `<text x="${x(tokens)}" y="${bottom + 20}" text-anchor="middle">${tokens}</text>`).join("\n")}
<text x="0" y="16">Uses in ${USAGE_DAYS} days</text>
<text x="${right}" y="${bottom + 44}" text-anchor="end">Tokens on every turn</text>
${[...marks, ...labels].join("\n")}
</svg></div>
<p class="soft">By its source's measurement: ${key("helps", "helps")}, ${key("hurts", "hurts")}, ${key("unknown", "not known")}. The skills at the lower right cost most for least.</p>`;
}

function skillTable(skills: ListedSkill[]): string {
  const order = ({ uses }: ListedSkill): number => uses ?? Number.MAX_SAFE_INTEGER;
  const rows = skills
    .toSorted((a, b) => order(a) - order(b) || b.listing_tokens - a.listing_tokens)
    .map(
      (
        skill,
      ) => `<tr><th scope="row">${escaped(skill.name)}<small>${escaped(skill.scope === "plugin" ? "plugin" : skill.path)}</small></th>
<td class="number">${skill.listing_tokens}</td><td class="number">${skill.uses ?? DASH}</td>
<td>${escaped(measuredText(skill))}<small>${escaped(skill.source ?? "")}</small></td><td>${escaped(notesOf(skill).join("; "))}</td></tr>`,
    );
  return `<div class="wide" tabindex="0" role="region" aria-label="Skills"><table>
<thead><tr><th>Skill</th><th class="number">Tokens</th><th class="number">Uses</th><th>Source says</th><th>Notes</th></tr></thead>
<tbody>${rows.join("\n")}</tbody></table></div>`;
}
