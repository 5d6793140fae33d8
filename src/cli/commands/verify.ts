import { homedir } from "node:os";
import type { Command } from "commander";
import { plural } from "../../core/text.ts";
import type { VerifyReport } from "../../install/verify.ts";
import { EXIT, type Finish } from "../exit.ts";
import { NEWLINE, print, printJson, style } from "../terminal.ts";

const SHOWN_CHANGES = 20;

export function registerVerify(program: Command, finish: Finish): void {
  program
    .command("verify")
    .description("check the installed skills against skillgauge.lock; exits 1 on drift")
    .option("--json", "print one JSON document")
    .action(async (flags: { json?: boolean }) => {
      const { verify } = await import("../../install/verify.ts");
      const report = verify({ cwd: process.cwd(), home: homedir() });
      if (flags.json) printJson(report);
      else print(verifyView(report));
      finish(report.ok ? EXIT.done : EXIT.failed);
    });
}

function verifyView({ ok, skills }: VerifyReport): string {
  const lines = skills.flatMap(({ path, status, changes }) => [
    `${style(status === "intact" ? "green" : "red", status.padEnd(7))}  ${path}`,
    ...changes.slice(0, SHOWN_CHANGES).map((file) => `           ${file.change.padEnd(8)}  ${file.path}`),
    ...(changes.length > SHOWN_CHANGES ? [`           …and ${changes.length - SHOWN_CHANGES} more`] : []),
  ]);
  const drifted = skills.filter(({ status }) => status !== "intact").length;
  const summary = ok
    ? `${plural(skills.length, "skill")}, as installed.`
    : `${drifted} of ${plural(skills.length, "skill")} drifted. To restore one, run its \`skillgauge add\` again with --force.`;
  return [...lines, summary].join(NEWLINE);
}
