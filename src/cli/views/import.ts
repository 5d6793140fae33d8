import { groupBy } from "../../core/lists.ts";
import { describeProfile } from "../../core/profile.ts";
import { plural } from "../../core/text.ts";
import { AFTER_IMPORT } from "../../experiments/bench/findings.ts";
import type { ImportReport } from "../../experiments/import/import.ts";
import { spendLine } from "../../score/words.ts";
import { NEWLINE, style } from "../terminal.ts";
import { skillView } from "./bench.ts";

const SHOWN_OF_A_KIND = 3;

export function skippedLines(skipped: ImportReport["skipped"]): string[] {
  return [...groupBy(skipped, ({ code }) => code)].flatMap(([code, own]) => [
    ...own.slice(0, SHOWN_OF_A_KIND).map(({ file, message }) => `${file}: ${message}`),
    ...(own.length > SHOWN_OF_A_KIND
      ? [`${own.length - SHOWN_OF_A_KIND} more of this kind (${code}); --json lists all.`]
      : []),
  ]);
}

export function importView(report: ImportReport): string {
  const { skills, skipped, calls } = report;
  const saved = skills.filter(({ file }) => file !== null);
  const unchanged = saved.filter(({ uplift }) => uplift?.reused).length;
  const footer = [
    skills.some(({ against, uplift }) => uplift && against !== "none") &&
      "A comparison with old_skill is not saved as a measurement.",
    calls.made + calls.reused > 0 && spendLine(report),
    saved.length > 0 &&
      `Imported ${plural(saved.length, "measurement")}${unchanged > 0 ? `, ${unchanged} already on file` : ""}. An import earns no tier. \`skillgauge site\` shows the answers and their grades.`,
    saved.length > 0 && AFTER_IMPORT,
  ];
  return [
    ...skills.map((skill) =>
      skillView(skill, skill.against, `${describeProfile(skill.profile)}, from ${skill.imported_from}`),
    ),
    skipped.length > 0 &&
      [style("bold", "Skipped:"), ...skippedLines(skipped).map((line) => `  ${line}`)].join(NEWLINE),
    footer.filter(Boolean).join(NEWLINE),
  ]
    .filter(Boolean)
    .join(NEWLINE.repeat(2));
}
