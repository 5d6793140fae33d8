import type { Interval, Verdict } from "../../src/core/measurement.ts";
import { excerpt } from "../../src/core/text.ts";
import { hasVerdict } from "../../src/score/need-words.ts";
import type { Row } from "../rankings.ts";

export interface Point {
  row: Row;
  tokens: number;
  uplift: number;
  interval: Interval;
  verdict: Verdict;
}

export function pointsOf(rows: Row[]): Point[] {
  const points: Point[] = [];
  for (const row of rows) {
    const uplift = row.metrics.quality_uplift;
    const { uplift_interval: interval, verdict } = row.measurement ?? {};
    if (uplift !== null && interval && verdict)
      points.push({ row, tokens: row.entry.context_tokens, uplift, interval, verdict });
  }
  return points;
}

/** Only a full result that does not hurt, in general or on its suite, can be on the frontier. */
export function mayLead({ row: { measurement } }: Point): boolean {
  return !measurement?.partial && !hasVerdict(measurement, "hurts") && !hasVerdict(measurement, "worse");
}

/** The points that no other beats on one measure while matching on the other, cheapest first. */
export function frontierOf<P extends Pick<Point, "tokens" | "uplift">>(points: P[]): P[] {
  const frontier: P[] = [];
  for (const point of points.toSorted((a, b) => a.tokens - b.tokens || b.uplift - a.uplift)) {
    const best = frontier.at(-1);
    if (!best || point.uplift > best.uplift || (point.uplift === best.uplift && point.tokens === best.tokens))
      frontier.push(point);
  }
  return frontier;
}

export interface Frame {
  left: number;
  right: number;
  top: number;
  bottom: number;
  x(tokens: number): number;
  y(uplift: number): number;
  ticks: number[];
}

/** Cost is on a log scale: skills run from tens of tokens to tens of thousands. */
export function frameOf(points: Point[], width: number, height: number): Frame {
  const [left, right, top, bottom] = [34, width - 8, 28, height - 46];
  const from = points.reduce((least, { tokens }) => Math.min(least, tokens), Infinity) / 1.5;
  const to = points.reduce((most, { tokens }) => Math.max(most, tokens), 1) * 1.8;
  const decades = Math.log10(to / from);
  const perDecade = (right - left) / decades;
  const steps = perDecade > 700 ? [1, 1.5, 2, 3, 4, 5, 7] : perDecade > 150 ? [1, 2, 5] : [1];
  return {
    left,
    right,
    top,
    bottom,
    x: (tokens) => Math.round(left + perDecade * Math.log10(tokens / from)),
    y: (uplift) => Math.round(bottom - ((bottom - top) * uplift) / 100),
    ticks: Array.from({ length: 8 }, (_, power) => steps.map((step) => step * 10 ** power))
      .flat()
      .filter((tick) => Number.isInteger(tick) && tick >= from && tick <= to / 1.1),
  };
}

/** Verdicts differ in shape as well as colour. */
export function markShape(verdict: Verdict, r: number): string {
  if (verdict === "inconclusive") return `m${-r} 0a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
  const up = verdict === "helps" ? 1 : -1;
  return `m0 ${-1.25 * r * up}l${1.25 * r} ${2.25 * r * up}h${-2.5 * r}z`;
}

/** One path for any number of marks, with one mark for all that fall within the same `cell` pixels. */
export function marksPath(points: Point[], { x, y }: Frame, shape: string, cell: number): string {
  const marks = new Map<number, string>();
  for (const { tokens, uplift } of points) {
    const [px, py] = [x(tokens), y(uplift)];
    const key = Math.floor(px / cell) * 4096 + Math.floor(py / cell);
    if (!marks.has(key)) marks.set(key, `M${px} ${py}${shape}`);
  }
  return [...marks.values()].join("");
}

export function whiskersPath(points: Point[], { x, y }: Frame): string {
  return points
    .map(({ tokens, interval: [low, high] }) => `M${x(tokens) - 3} ${y(low)}h6m-3 0V${y(high)}m-3 0h6`)
    .join("");
}

interface Label {
  text: string;
  x: number;
  y: number;
}

/** Names beside their points, in order of priority, leaving out those that would cover another name or a named point. */
export function labelsOf(points: Point[], frame: Frame): Label[] {
  const boxes = points.map(({ tokens, uplift }) => ({ x: frame.x(tokens) - 6, y: frame.y(uplift), width: 12 }));
  // Where the chart writes "no effect".
  boxes.push({ x: frame.right - 56, y: frame.y(50) + 11, width: 56 });
  return points.flatMap(({ row, tokens, uplift }) => {
    const text = excerpt(row.name, 26);
    const width = [...text].reduce((sum, char) => sum + (char > "\u2e7f" ? 12 : 6.6), 0);
    const [px, py] = [frame.x(tokens), frame.y(uplift)];
    const place = [-11, 11]
      .flatMap((dy) => [px + 9, px - 9 - width].map((x) => ({ x, y: py + dy, width })))
      .find(
        ({ x, y }) =>
          x >= frame.left &&
          x + width <= frame.right &&
          boxes.every((box) => Math.abs(box.y - y) >= 14 || box.x >= x + width || box.x + box.width <= x),
      );
    if (!place) return [];
    boxes.push(place);
    return { text, x: place.x, y: place.y + 4 };
  });
}

export function nearest(points: Point[], { x, y }: Frame, at: { x: number; y: number }): Point | null {
  let [best, distance]: [Point | null, number] = [null, 24];
  for (const point of points) {
    const away = Math.hypot(x(point.tokens) - at.x, y(point.uplift) - at.y);
    if (away < distance) [best, distance] = [point, away];
  }
  return best;
}
