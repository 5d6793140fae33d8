import { type Command, Option } from "commander";
import type { CheckReport } from "../../check/check.ts";
import type { Severity } from "../../core/diagnostic.ts";
import { plural } from "../../core/text.ts";
import { EXIT, type Finish } from "../exit.ts";
import { note, print, printJson, style } from "../terminal.ts";

interface Flags {
  format: "text" | "json" | "sarif" | "github";
  json?: boolean;
  fix?: boolean;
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
    .option("--out <dir>", "where the measurements and the lock are, if not at the library's root")
    .action(async (paths: string[], { format, json, fix, out }: Flags) => {
      const { check } = await import("../../check/check.ts");
      const { toGithub, toSarif } = await import("../../check/formats.ts");
      const report = await check(paths, { fix, out });
      if (report.fixed.length > 0) note(report.fixed.map((file) => `Fixed ${oneLine(file)}`).join("\n"));
      if (json || format === "json") printJson(report);
      else if (format === "sarif") printJson(toSarif(report.root, report.diagnostics));
      else if (format === "github") print([...toGithub(report.root, report.diagnostics), summary(report)].join("\n"));
      else print([...listing(report), summary(report)].join("\n"));
      finish(report.diagnostics.some(({ severity }) => severity === "error") ? EXIT.failed : EXIT.done);
    });
}

/** A name may hold a line break, with which it could pose as another line of the report. */
function oneLine(text: string): string {
  return text.replaceAll("\n", " ");
}

function listing({ diagnostics }: CheckReport): string[] {
  return diagnostics.map(({ file, line, severity, code, message, fix }) => {
    const heading = `${style("bold", `${oneLine(file)}:${line}`)}  ${style(COLOURS[severity], severity)}  ${style("dim", code)}`;
    return `${heading}\n  ${oneLine(message)}\n  Fix: ${oneLine(fix)}\n`;
  });
}

function summary({ skills, diagnostics }: CheckReport): string {
  const count = (severity: Severity): string =>
    plural(diagnostics.filter((found) => found.severity === severity).length, severity);
  const unloadable = skills.filter(({ loadable }) => !loadable).length;
  const suites = skills.filter(({ suite }) => suite).length;
  const detail = `${suites} with a suite${unloadable > 0 ? `, ${unloadable} that will not load` : ""}`;
  return `Checked ${plural(skills.length, "skill")} (${detail}): ${count("error")}, ${count("warning")}, ${count("note")}.`;
}
