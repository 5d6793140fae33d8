import { relative } from "node:path";
import type { Approval } from "../../authoring/draft/approve.ts";
import { reviewNotes } from "../../authoring/draft/draft.ts";
import type { DraftedSkill } from "../../authoring/draft/run.ts";
import type { DraftBatch } from "../../authoring/draft/run-many.ts";
import { PARTS, type Part } from "../../authoring/draft/wording.ts";
import { describeDiagnostic } from "../../core/diagnostic.ts";
import { isInside } from "../../core/files.ts";
import { plural } from "../../core/text.ts";
import { someNames } from "../../score/name-words.ts";
import { spendLine } from "../../score/words.ts";
import { right, table } from "../table.ts";
import { NEWLINE, style } from "../terminal.ts";

const LABELS = { should_trigger: "prompts that should trigger", should_not_trigger: "near misses", tasks: "tasks" };

function outNote(out: string | undefined): string[] {
  return out === undefined ? [] : ["Give bench, check, catalog and draft --approve the same --out."];
}

export function shortfalls({ wanted, added }: DraftedSkill): string[] {
  return PARTS.filter((part) => added[part] < wanted[part]).map(
    (part) =>
      `Only ${added[part]} of ${wanted[part]} ${LABELS[part]} were usable. Add more with --top-up and a stronger --model.`,
  );
}

export function draftView(draft: DraftedSkill, out?: string): string {
  const { skill, file: path, wanted, added, checks, informed_by: informedBy, diagnostics } = draft;
  const counts = PARTS.filter((part) => wanted[part] > 0).map((part) => `  ${LABELS[part]}: ${added[part]}`);
  const faults = diagnostics.map((diagnostic) => `  ${describeDiagnostic(diagnostic)} [${diagnostic.code}]`);
  return [
    `Wrote ${style("bold", isInside(process.cwd(), path) ? relative(process.cwd(), path) : path)}`,
    ...counts,
    ...(wanted.tasks > 0 ? [`  mechanical checks: ${checks}`] : []),
    ...reviewNotes(draft),
    ...(informedBy
      ? [`The suite was chosen with knowledge of ${informedBy}. The file records that, and bench says so.`]
      : []),
    faults.length === 0 ? "The suite passes review." : style("yellow", "What still fails review:"),
    ...faults,
    `Read it and correct it. It counts towards no tier until \`skillgauge draft --approve ${skill}\` accepts it.`,
    ...outNote(out),
  ].join(NEWLINE);
}

export function batchView(batch: DraftBatch, { out }: { out?: string }): string {
  const { skills, unchanged, not_reached: unreached, failed, skipped } = batch;
  const rows = skills.map(({ skill, wanted, added, checks, dropped, unreviewed, diagnostics }) => {
    const count = (part: Part): string =>
      added[part] < wanted[part] ? `${added[part]} of ${wanted[part]}` : String(added[part]);
    const notes = [
      ...new Set(diagnostics.map(({ code }) => code)),
      ...(unreviewed > 0 ? [`${unreviewed} unreviewed`] : []),
    ];
    return [skill, ...PARTS.map(count), String(checks), String(dropped.length), notes.join(", ")];
  });
  const totals = [
    `Drafted ${plural(skills.length, "suite")}.`,
    unchanged.length > 0 && `${plural(unchanged.length, "skill has", "skills have")} one already.`,
    failed.length > 0 && `${failed.length} failed.`,
    skipped.length > 0 && `${skipped.length} skipped.`,
  ];
  const hasFaults = skills.some(({ diagnostics }) => diagnostics.length > 0);
  const titles = ["Prompts", "Near misses", "Tasks", "Checks", "Dropped"].map(right);
  return [
    ...(rows.length > 0 ? [table(["Skill", ...titles, "Review"], rows), ""] : []),
    style("bold", totals.filter(Boolean).join(" ")),
    ...(unreached.length > 0
      ? [`Not reached under the cap, ${plural(unreached.length, "skill")}: ${unreached.join(", ")}.`]
      : []),
    ...(rows.length + failed.length > 0 ? [spendLine(batch)] : []),
    ...(batch.status === "complete" ? [] : ["Next: run the same command again to draft the rest."]),
    ...(hasFaults ? ["`skillgauge check` explains what the Review column names."] : []),
    ...(rows.length > 0 && batch.status === "complete"
      ? [
          "Next: read the drafts and accept them with `skillgauge draft --approve`. Until then `skillgauge bench` measures them, but they earn no tier.",
          ...outNote(out),
        ]
      : []),
  ].join(NEWLINE);
}

export function approvalView({ approved, unchanged, skipped }: Approval): string {
  const warned = approved.filter(({ warnings }) => warnings > 0).map(({ skill }) => skill);
  const others = skipped.length > 0 ? ` ${skipped.length} skipped.` : "";
  if (approved.length === 0)
    return `Nothing was approved. ${plural(unchanged.length, "skill has", "skills have")} no draft.${others}`;
  return [
    `Approved ${plural(approved.length, "drafted suite")}${approved.length > 3 ? "" : `: ${approved.map(({ skill }) => skill).join(", ")}`}.${others}`,
    ...(warned.length > 0
      ? [
          `${plural(warned.length, "of them has", "of them have")} warnings, which \`skillgauge check\` lists: ${someNames(warned)}.`,
        ]
      : []),
    "They now count towards a tier, and no measurement went stale. Next: commit them.",
  ].join(NEWLINE);
}
