import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { plural } from "../../src/core/text.ts";
import { withInterval } from "../../src/score/words.ts";
import { Section, SuiteTag, VerdictTag, whole } from "../figures.tsx";
import { caveatsOf } from "../labels.tsx";
import type { Row } from "../rankings.ts";
import { skillHref } from "../route.ts";
import {
  type Frame,
  frameOf,
  frontierOf,
  labelsOf,
  markShape,
  marksPath,
  mayLead,
  nearest,
  type Point,
  pointsOf,
  whiskersPath,
} from "./plot.ts";

const VERDICTS = ["inconclusive", "hurts", "helps"] as const;

/** Past this many points, intervals and names would hide the points, so only the frontier's are drawn. */
const CROWD = 60;
const MOST_NAMED = 12;

export function Chart({ rows, profile }: { rows: Row[]; profile: string }): VNode {
  const points = useMemo(() => pointsOf(rows), [rows]);
  const frontier = useMemo(() => frontierOf(points.filter(mayLead)), [points]);
  const left = rows.length - points.length;
  return (
    <Section
      id="chart"
      title="Uplift against context cost"
      lead="Up and to the left is better: more help for fewer tokens. The frontier joins the skills that no cheaper one matches, among full results that do not hurt."
    >
      {points.length === 0 ? (
        <p class="card blank">No skill listed above has a current uplift, so there is nothing to plot.</p>
      ) : (
        <figure class="card chart">
          <Legend partial={points.some(({ row }) => row.measurement?.partial)} />
          <Plot points={points} frontier={frontier} profile={profile} />
          <figcaption>
            On the frontier: {frontier.length === 0 && "none"}
            {frontier.slice(-MOST_NAMED).map(({ row }, index) => (
              <span key={row.id}>
                {index > 0 && ", "}
                <a href={skillHref(row.id, { profile })}>{row.name}</a>
              </span>
            ))}
            {frontier.length > MOST_NAMED && ` and ${frontier.length - MOST_NAMED} more`}. It joins estimates, so a new
            measurement can move it. {points.length > CROWD && "Point at or tap any other skill to see its interval. "}
            {left > 0 && `Not plotted, for want of a current uplift: ${plural(left, "skill")}.`}
          </figcaption>
        </figure>
      )}
    </Section>
  );
}

function Legend({ partial }: { partial: boolean }): VNode {
  const key = (label: string, style: string, path: string): VNode => (
    <li key={label}>
      <svg viewBox="-8 -8 16 16" aria-hidden="true">
        <path class={style} d={`M0 0${path}`} />
      </svg>
      {label}
    </li>
  );
  return (
    <ul class="legend">
      {(["helps", "inconclusive", "hurts"] as const).map((verdict) =>
        key(verdict, `mark ${verdict}`, markShape(verdict, 4.5)),
      )}
      {partial && key("partial run", "mark inconclusive hollow", markShape("inconclusive", 4.5))}
      {key("95% interval", "whisker inconclusive", "m-3 7h6m-3 0v-14m-3 0h6")}
      {key("efficient frontier", "frontier", "m-8 0h16")}
    </ul>
  );
}

function Plot({ points, frontier, profile }: { points: Point[]; frontier: Point[]; profile: string }): VNode {
  const box = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  const [pointed, setPointed] = useState<Point | null>(null);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry?.contentRect.width ?? 0));
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => setPointed(null), [points]);
  const height = 420;
  const frame = useMemo(() => frameOf(points, width, height), [points, width]);
  const drawing = useMemo(() => width > 0 && <Drawing points={points} frontier={frontier} frame={frame} />, [frame]);
  // A tap shows the card only on its click. Any sooner, and that click would land on the card's link.
  const track = ({ clientX, clientY }: MouseEvent): void => {
    const { left = 0, top = 0 } = box.current?.getBoundingClientRect() ?? {};
    setPointed(nearest(points, frame, { x: clientX - left, y: clientY - top }));
  };
  return (
    <div
      ref={box}
      class="plot"
      style={{ height: `${height}px` }}
      onPointerLeave={({ pointerType }) => pointerType === "mouse" && setPointed(null)}
    >
      {/* biome-ignore lint/a11y/useKeyWithClickEvents: the table and the caption have the same links */}
      <svg
        role="img"
        aria-label={`Uplift against context cost for ${plural(points.length, "skill")}. The table has the same figures.`}
        onPointerMove={(event) => event.pointerType === "mouse" && track(event)}
        onClick={track}
      >
        {drawing}
        {pointed && <path class={`whisker pointed ${pointed.verdict}`} d={whiskersPath([pointed], frame)} />}
      </svg>
      {pointed && <Callout point={pointed} frame={frame} profile={profile} />}
    </div>
  );
}

/** The ring around a point is a link, and the card hangs from it. */
function Callout({ point, frame, profile }: { point: Point; frame: Frame; profile: string }): VNode {
  const { row, tokens, uplift, interval, verdict } = point;
  const [x, y] = [frame.x(tokens), frame.y(uplift)];
  const side = x > frame.right / 2 ? "leftwards" : "";
  return (
    <a class={`ring ${side}`} style={{ left: `${x}px`, top: `${y}px` }} href={skillHref(row.id, { profile })}>
      <span class="callout card">
        <b>{row.name}</b>
        <span>Uplift {withInterval(uplift, interval)}</span>
        <span>{[plural(tokens, "token"), ...caveatsOf(row).map(({ label }) => label)].join(" · ")}</span>
        <VerdictTag verdict={verdict} />
        <SuiteTag suite={row.measurement?.on_suite} />
        <span class="open">Open its page</span>
      </span>
    </a>
  );
}

function Drawing({ points, frontier, frame }: { points: Point[]; frontier: Point[]; frame: Frame }): VNode {
  const { x, y, left, right, top, bottom } = frame;
  const crowded = points.length > CROWD;
  const detailed = crowded ? frontier.slice(-MOST_NAMED) : [...new Set([...frontier, ...points])];
  const marks = (shown: Point[], radius: number, style: string): VNode[] =>
    VERDICTS.flatMap((verdict) =>
      [false, true].map((partial) => {
        const group = shown.filter((point) => point.verdict === verdict && point.row.measurement?.partial === partial);
        const path = marksPath(group, frame, markShape(verdict, radius), Math.ceil(radius));
        return (
          <path key={`${verdict}${partial}`} class={`mark ${verdict} ${partial ? "hollow" : ""} ${style}`} d={path} />
        );
      }),
    );
  const steps = frontier.map(({ tokens, uplift }, index) =>
    index ? `H${x(tokens)}V${y(uplift)}` : `M${x(tokens)} ${y(uplift)}`,
  );
  return (
    <>
      {[0, 25, 50, 75, 100].map((tick) => (
        <g key={tick}>
          <path class={tick === 50 ? "even" : "grid"} d={`M${left} ${y(tick)}H${right}`} />
          <text x={left - 8} y={y(tick) + 4} text-anchor="end">
            {tick}
          </text>
        </g>
      ))}
      {frame.ticks.map((tick) => (
        <g key={tick}>
          <path class="grid" d={`M${x(tick)} ${top}V${bottom + 4}`} />
          <text x={x(tick)} y={bottom + 19} text-anchor="middle">
            {whole(tick)}
          </text>
        </g>
      ))}
      <text class="axis" x={0} y={11}>
        ↑ Uplift
      </text>
      <text class="axis" x={right} y={bottom + 41} text-anchor="end">
        Context cost in tokens, log scale →
      </text>
      {crowded && marks(points, points.length > 1000 ? 2 : 3, "faint")}
      {VERDICTS.map((verdict) => (
        <path
          key={verdict}
          class={`whisker ${verdict}`}
          d={whiskersPath(
            detailed.filter((point) => point.verdict === verdict),
            frame,
          )}
        />
      ))}
      {steps.length > 0 && <path class="frontier" d={`${steps.join("")}H${right}`} />}
      {marks(detailed, 5, "")}
      <text class="halo" x={right - 4} y={y(50) + 15} text-anchor="end">
        no effect
      </text>
      {labelsOf(detailed, frame).map((label) => (
        <text key={`${label.x} ${label.y}`} class="halo name" x={label.x} y={label.y}>
          {label.text}
        </text>
      ))}
    </>
  );
}
