import { REPORT_MARK } from "../../core/files.ts";
import { isIncomplete } from "../../experiments/bench/gate.ts";
import { notMeasured } from "../../experiments/bench/not-measured.ts";
import type { BenchReport, SkillReport } from "../../experiments/bench/report.ts";
import { caveatLine } from "../../score/caveats/kinds.ts";
import { verdictLines } from "../../score/verdict-words.ts";
import { withInterval } from "../../score/words.ts";
import { NEWLINE, plain } from "../terminal.ts";

/** Besides markup, XML 1.0 has no way to write a lone surrogate or U+FFFE and U+FFFF. */
function xml(value: string): string {
  return plain(value)
    .replace(/[\p{Cs}\uFFFE\uFFFF]/gu, "\uFFFD")
    .replace(/[<>&"\n]/g, (char) => `&#${char.charCodeAt(0)};`);
}

type Ending = { tag: "failure" | "error" | "skipped"; message: string } | null;

/** A regression is a failure and an outage is an error, so that CI shows them apart. */
function ending(skill: SkillReport, gate: NonNullable<BenchReport["gate"]>["skills"][number] | undefined): Ending {
  const message = notMeasured(skill).join(" ");
  if (gate?.status === "failed") return { tag: "failure", message: gate.findings.join(" ") };
  if (isIncomplete(skill)) return { tag: "error", message };
  return skill.trigger || skill.uplift ? null : { tag: "skipped", message };
}

/** One test case for each skill. */
export function benchJunit({ skills, gate, against }: BenchReport): string {
  const gates = new Map(gate?.skills.map((skill) => [skill.id, skill]));
  const cases = skills.map((skill) => ({ skill, end: ending(skill, gates.get(skill.id)) }));
  const count = (tag: string): number => cases.filter(({ end }) => end?.tag === tag).length;
  const totals = `name="skillgauge" tests="${cases.length}" failures="${count("failure")}" errors="${count("error")}"`;
  const lines = cases.flatMap(({ skill, end }) => {
    const { id, uplift, trigger } = skill;
    const output = [
      `Uplift ${withInterval(uplift?.win_rate, uplift?.interval)}, trigger F1 ${withInterval(trigger?.f1, trigger?.interval)}.`,
      ...(uplift ? verdictLines({ ...skill, uplift }, against) : []),
      ...(gates.get(id)?.findings ?? skill.caveats.map(caveatLine)),
    ];
    return [
      `    <testcase classname="skillgauge" name="${xml(id)}">`,
      ...(end ? [`      <${end.tag} message="${xml(end.message)}"/>`] : []),
      `      <system-out>${xml(output.join(NEWLINE))}</system-out>`,
      "    </testcase>",
    ];
  });
  const head = [
    '<?xml version="1.0" encoding="UTF-8"?>',
    REPORT_MARK,
    `<testsuites ${totals}>`,
    `  <testsuite ${totals} skipped="${count("skipped")}">`,
  ];
  return [...head, ...lines, "  </testsuite>", "</testsuites>", ""].join("\n");
}
