import type { Command } from "commander";
import { plural } from "../../core/text.ts";
import type { VerifyReport } from "../../install/verify.ts";
import { EXIT, type Finish } from "../exit.ts";
import { addSelectionOptions, type SelectionFlags, selectionOf } from "../install-options.ts";
import { NEWLINE, print, printJson, style, warn } from "../terminal.ts";

const SHOWN = 20;

export function registerVerify(program: Command, finish: Finish): void {
  const command = program
    .command("verify")
    .description("check the installed skills against the project's lock and the user's; exits 1 if one differs");
  addSelectionOptions(command).action(async (flags: SelectionFlags) => {
    const { verify, HOW_TO_RECORD } = await import("../../install/verify.ts");
    const report = verify({ ...selectionOf(flags), warn });
    if (flags.json) printJson(report);
    else print(verifyView(report, HOW_TO_RECORD));
    finish(report.ok ? EXIT.done : EXIT.failed);
  });
}

function verifyView({ ok, skills, unlocked }: VerifyReport, howToRecord: string): string {
  const some = (lines: string[]): string[] => [
    ...lines.slice(0, SHOWN),
    ...(lines.length > SHOWN ? [`           …and ${lines.length - SHOWN} more`] : []),
  ];
  const lines = skills.flatMap(({ path, status, changes }) => [
    `${style(status === "intact" ? "green" : "red", status.padEnd(7))}  ${path}`,
    ...some(changes.map((file) => `           ${file.change.padEnd(8)}  ${file.path}`)),
  ]);
  const drifted = skills.filter(({ status }) => status !== "intact").length;
  const summary = ok
    ? `${plural(skills.length, "skill")}, as installed.`
    : `${drifted} of ${plural(skills.length, "skill")} drifted. \`skillgauge add\` restores the project's, and with --global your own. --force also replaces edits.`;
  const skipped = `Not checked: ${plural(unlocked.length, "skill")} in no lock. ${howToRecord}`;
  return [
    ...lines,
    ...some(unlocked.map((path) => `${style("yellow", "no lock")}  ${path}`)),
    summary,
    ...(unlocked.length > 0 ? [skipped] : []),
  ].join(NEWLINE);
}
