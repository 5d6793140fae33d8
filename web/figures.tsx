import type { ComponentChildren, VNode } from "preact";
import type { Interval, Reason, Verdict } from "../src/core/measurement.ts";
import type { OnSuite } from "../src/core/on-suite.ts";
import { DASH, figure } from "../src/core/text.ts";
import { isDecisive, suiteLabel } from "../src/score/verdict-words.ts";

const WHOLE = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

export function whole(value: number): string {
  return WHOLE.format(value);
}

export function range([low, high]: Interval): string {
  return `${figure(low)}–${figure(high)}`;
}

/** It wraps between words, and not at a flag's or a name's hyphens. */
export function Command({ text }: { text: string }): VNode {
  return (
    <code class="command">
      {text.split(/( )/).map((word, index) => (index % 2 ? word : <span key={index}>{word}</span>))}
    </code>
  );
}

/** One of skillgauge's own messages, whose backticks mark commands. */
export function Message({ text }: { text: string }): VNode {
  return <>{text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <Command key={index} text={part} /> : part))}</>;
}

/** Something that explains itself when pointed at, focused or tapped. The shell shows the tip. */
export function Tip(props: { tip: string; label: string; class: string; children?: ComponentChildren }): VNode {
  const tip = props.tip.replaceAll("`", "");
  return (
    <button type="button" class={`tip ${props.class}`} data-tip={tip} aria-label={`${props.label}: ${tip}`}>
      {props.children ?? props.label}
    </button>
  );
}

/** The only way that a missing figure is shown, so that none lacks its reason. */
export function Dash({ reason }: { reason: Pick<Reason, "message"> | undefined }): VNode {
  return (
    <Tip class="dash" label="No figure" tip={reason?.message ?? "Not measured."}>
      {DASH}
    </Tip>
  );
}

interface EstimateProps {
  value: number | null | undefined;
  interval?: Interval | null;
  reason?: Pick<Reason, "message">;
}

/** A figure with its 95% interval in writing. */
export function Estimate({ value, interval, reason }: EstimateProps): VNode {
  if (typeof value !== "number") return <Dash reason={reason} />;
  return (
    <span class="estimate">
      <b>{figure(value)}</b> {interval && <small>{range(interval)}</small>}
    </span>
  );
}

interface BarProps {
  value: number;
  interval: Interval;
  /** Given for uplift, which is read against a line at 50. */
  verdict?: Verdict | null;
}

/** A figure with its interval, drawn on a scale of 0 to 100. It always stands beside the written one. */
export function IntervalBar({ value, interval: [low, high], verdict }: BarProps): VNode {
  return (
    <span class={`bar ${verdict ? `centred ${verdict}` : ""}`} aria-hidden="true">
      <i class="span" style={{ left: `${low}%`, width: `${high - low}%` }} />
      <i class="point" style={{ left: `${value}%` }} />
    </span>
  );
}

export function VerdictTag({ verdict }: { verdict: Verdict }): VNode {
  return <span class={`tag ${verdict}`}>{verdict}</span>;
}

/** The verdict on the suite, where it says something. */
export function SuiteTag({ suite }: { suite: OnSuite | null | undefined }): VNode | null {
  return isDecisive(suite) ? <span class={`tag on-suite ${suite.verdict}`}>{suiteLabel(suite)}</span> : null;
}

/** A few words for the uplift column, where there is room to say why it is empty without being asked. */
const BRIEFLY: Record<string, string> = {
  "not-measured": "not measured yet",
  "no-suite": "no test suite",
  "no-tasks": "no tasks in its suite",
  stale: "changed since it was measured",
};

/** Uplift in a table: written, drawn and judged. */
export function UpliftCell(
  props: Omit<EstimateProps, "reason"> & { verdict?: Verdict | null; suite?: OnSuite | null; reason?: Reason },
): VNode {
  const { value, interval, verdict, suite, reason } = props;
  if (typeof value !== "number" || !interval || !verdict) {
    return (
      <>
        <Dash reason={reason} /> <small>{reason && (BRIEFLY[reason.code] ?? reason.code.replaceAll("-", " "))}</small>
      </>
    );
  }
  return (
    <div class="uplift">
      <Estimate value={value} interval={interval} />
      <VerdictTag verdict={verdict} />
      <IntervalBar value={value} interval={interval} verdict={verdict} />
      <SuiteTag suite={suite} />
    </div>
  );
}

export function Notice({
  title,
  tone = "caveat",
  children,
}: {
  title: string;
  tone?: string;
  children: ComponentChildren;
}): VNode {
  return (
    <p class={`notice ${tone}`}>
      <b>{title}</b> {children}
    </p>
  );
}

interface SectionProps {
  id: string;
  title: string;
  lead?: ComponentChildren;
  children?: ComponentChildren;
}

export function Section({ id, title, lead, children }: SectionProps): VNode {
  return (
    <section id={id} tabIndex={-1}>
      <h2>{title}</h2>
      {lead && <p class="lead">{lead}</p>}
      {children}
    </section>
  );
}

interface TableProps {
  label: string;
  /** A title that starts with `>` is over numbers, and is set to the right. */
  columns: string[];
  /** On a phone each row becomes a block of labelled cells. */
  stacked?: boolean;
  children: ComponentChildren;
}

/** A table that scrolls sideways on a narrow screen, by keyboard too. */
export function Table({ label, columns, stacked, children }: TableProps): VNode {
  const titles = columns.map((title) => title.replace(/^>/, ""));
  const labels = Object.fromEntries(titles.map((title, index) => [`--label-${index + 1}`, JSON.stringify(title)]));
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must take focus (WCAG 2.1.1)
    <section class="card scroll" aria-label={label} tabIndex={0}>
      <table class={stacked ? "stacked" : undefined} style={stacked ? labels : undefined}>
        <thead>
          <tr>
            {columns.map((title, index) => (
              <th key={title} scope="col" class={title.startsWith(">") ? "number" : undefined}>
                {titles[index]}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </section>
  );
}
