import type { VNode } from "preact";
import { Section } from "../figures.tsx";

function toneOf(line: string): string | undefined {
  if (/^(--- old\/|\+\+\+ new\/|@@)/.test(line)) return "tie";
  return { "+": "win", "-": "loss" }[line.charAt(0)];
}

/** The unified diff between the two versions of a comparison. */
export function EditDiff({ diff }: { diff: string }): VNode {
  return (
    <Section
      id="edit"
      title="The edit"
      lead="Only the old version has the lines marked −, and only the new one those marked +."
    >
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must take focus (WCAG 2.1.1) */}
      <div class="card diff" tabIndex={0}>
        {diff.split("\n").map((line, index) => (
          <div key={index} class={toneOf(line)}>
            {line}
          </div>
        ))}
      </div>
    </Section>
  );
}
