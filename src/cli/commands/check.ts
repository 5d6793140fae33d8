import { type Command, Option } from "commander";
import type { CheckReport } from "../../check/check.ts";
import { describeDiagnostic, type Severity } from "../../core/diagnostic.ts";
import { plural } from "../../core/text.ts";
import { EXIT, type Finish } from "../exit.ts";
import { NEWLINE, note, print, printAnnotation, printJson, style, warn } from "../terminal.ts";

interface Flags {
  format: "text" | "json" | "sarif" | "github";
  json?: boolean;
  fix?: boolean;
  convert?: boolean;
  out?: string;
}

const COLOURS = { error: "red", warning: "yellow", note: "cyan" } as const;

export function registerCheck(program: Command, finish: Finish): void {
  program
    .command("check")
    .description("validate skills, suites, tiers, measurements and the lock; calls no model")
    .argument("[path...]", "folders, skill files, ids or names (default: the current folder)")
    .addOption(
      new Option("--format <format>", "how to print the result")
        .choices(["text", "json", "sarif", "github"])
        .default("text"),
    )
    .addOption(new Option("--json", "the same as --format json").conflicts("format"))
    .option("--fix", "repair what is mechanical, and touch no other byte")
    .addOption(
      new Option("--convert", "print one skill's suite, or one suite file, as benchmarks/prompts.json").conflicts([
        "format",
        "fix",
      ]),
    )
    .option("--out <dir>", "where the measurements and the lock are, if not at the library's root")
    .action(async (paths: string[], { format, json, fix, convert, out }: Flags) => {
      if (convert) {
        const { file, diagnostics } = await (await import("../../check/convert.ts")).convert(paths, { out });
        for (const diagnostic of diagnostics) warn(describeDiagnostic(diagnostic));
        printJson(file);
        return finish(EXIT.done);
      }
      const { check } = await import("../../check/check.ts");
      const { toGithub, toSarif } = await import("../../check/formats.ts");
      const report = await check(paths, { fix, out });
      for (const file of report.fixed) note(`Fixed ${file}`);
      if (json || format === "json") printJson(report);
      else if (format === "sarif") printJson(toSarif(report.root, report.diagnostics));
      else if (format === "github") {
        for (const command of toGithub(report.root, report.diagnostics)) printAnnotation(command);
        print([...taskSummary(report), summary(report)].join(NEWLINE));
      } else print([...listing(report), ...taskSummary(report), summary(report)].join(NEWLINE));
      finish(report.diagnostics.some(({ severity }) => severity === "error") ? EXIT.failed : EXIT.done);
    });
}

function listing({ diagnostics }: CheckReport): string[] {
  return diagnostics.map(({ file, line, severity, code, message, fix }) => {
    const heading = `${style("bold", `${file}:${line}`)}  ${style(COLOURS[severity], severity)}  ${style("dim", code)}`;
    return [heading, `  ${message}`, `  Fix: ${fix}`, ""].join(NEWLINE);
  });
}

function taskSummary({ tasks: { total, as_written, need_shell, cut } }: CheckReport): string[] {
  const parts = [
    `${as_written} of ${plural(total, "task")} ${total === 1 ? "runs" : "run"} as written`,
    ...(need_shell > 0 ? [`${need_shell} ${need_shell === 1 ? "needs" : "need"} \`--shell\``] : []),
    ...(cut > 0 ? [`${cut} ${cut === 1 ? "is" : "are"} cut or left out`] : []),
  ];
  return total > 0 ? [`${parts.join("; ")}.`] : [];
}

function summary({ skills, diagnostics }: CheckReport): string {
  const count = (severity: Severity): string =>
    plural(diagnostics.filter((found) => found.severity === severity).length, severity);
  const unloadable = skills.filter(({ loadable }) => !loadable).length;
  const suites = skills.filter(({ suite }) => suite).length;
  const detail = `${suites} with a suite${unloadable > 0 ? `, ${unloadable} that will not load` : ""}`;
  return `Checked ${plural(skills.length, "skill")} (${detail}): ${count("error")}, ${count("warning")}, ${count("note")}.`;
}
