import { type Command, Option } from "commander";
import type { AuditOptions } from "../../experiments/audit/judging.ts";
import type { Finish } from "../exit.ts";
import {
  addModelOptions,
  addSessionOptions,
  graderOption,
  MODEL_HELP,
  type SessionFlags,
  tokenPrice,
  wholeNumber,
  withTerminal,
} from "../session-options.ts";
import { print, printJson } from "../terminal.ts";
import { reportEnding } from "../views/ending.ts";

export function registerAudit(program: Command, finish: Finish): void {
  const command = program
    .command("audit")
    .description("measure a judge against labelled answers")
    .option("--judge <model>", `${MODEL_HELP} (default: the judge that bench would use)`)
    .option("--judge-base-url <url>", "the judge's server")
    .option("--judge-price <in,out>", "the judge's price, in dollars per million tokens", tokenPrice);
  addModelOptions(command, { model: "as in bench: the judge, unless one is named" })
    .addOption(graderOption("audit its choice between two answers (default), or its grade on each criterion"))
    .option("--pairs <file>", "labelled pairs, or answers labelled by criterion (default: 24 model-labelled pairs)")
    .addOption(
      new Option("--verdicts <file>", "score one of LLMBar's verdict files, and call no model").conflicts([
        "pairs",
        "judge",
        "judgeBaseUrl",
        "model",
        "baseUrl",
      ]),
    )
    .option("--max-pairs <n>", "use only the first n pairs or answers", wholeNumber(1));
  addSessionOptions(command).action(async (flags: AuditOptions & SessionFlags) => {
    const report =
      flags.grader === "criteria"
        ? await withTerminal(flags, (await import("../../experiments/audit/criteria-audit.ts")).auditCriteria)
        : await withTerminal(flags, (await import("../../experiments/audit/audit.ts")).audit);
    if (flags.json) printJson(report);
    else print((await import("../views/audit.ts")).auditView(report));
    finish(reportEnding(report));
  });
}
