import { type Command, Option } from "commander";
import { writeFileAtomic } from "../../core/files.ts";
import { plural } from "../../core/text.ts";
import { type BenchReport, UNUSABLE } from "../../experiments/bench/report.ts";
import { addElsewhereOptions, benchAnywhere, type ElsewhereFlags } from "../bench-elsewhere.ts";
import { EXIT, type ExitCode, type Finish } from "../exit.ts";
import { addGrantOptions, type GrantOptions, grantsFrom } from "../grant-options.ts";
import {
  addProfileOptions,
  addSessionOptions,
  decimal,
  graderOption,
  repeated,
  type SessionFlags,
  wholeNumber,
  withTerminal,
} from "../session-options.ts";
import { print, printJson, warn } from "../terminal.ts";
import { reportEnding } from "../views/ending.ts";

type Flags = ElsewhereFlags & SessionFlags & GrantOptions & { verbose?: boolean; markdown?: string; junit?: string };

export function registerBench(program: Command, finish: Finish): void {
  const command = program
    .command("bench")
    .description("measure whether skills help, whether they trigger, and what they cost")
    .argument("[path...]", "skills or folders of skills, by path, id or name, or a source to try (default: here)");
  addProfileOptions(command)
    .addOption(graderOption("compare answers in pairs (default), or grade each on every criterion"))
    .option("--fallback-to-checks", "if the judge proves unfit, go on as --judge none")
    .option("--draft", "first have the model write what a suite lacks")
    .addOption(new Option("--only <column>", "measure one column").choices(["trigger", "uplift"]))
    .option("--runs <n>", "runs of each prompt and task (default: 3)", wholeNumber(1, 99))
    .option("--all-runs", "also make the calls that cannot change a figure")
    .option("--task <id>", "run only this task, by id or number; repeatable", repeated)
    .addOption(
      new Option("--suite <file>", "use this suite instead of the skill's own, and save nothing").conflicts("draft"),
    )
    .option("--max-tasks <n>", "use only the first n tasks", wholeNumber(1))
    .option("--max-prompts <n>", "use only the first n prompts on each side", wholeNumber(1))
    .option("--against <baseline>", "compare with self, placebo, a path or git:REF, and save nothing (default: none)")
    .option("--changed <ref>", "only skills changed since a git ref, and those with similar descriptions")
    .option("--gate", "exit 1 if a skill hurts or misses a threshold")
    .option("--min-f1 <score>", "the gate's minimum trigger F1 (default: 80)", decimal(0, 100))
    .option("--min-uplift <score>", "the gate's minimum uplift (default: 60; none in a comparison)", decimal(0, 100))
    .addOption(new Option("--fail-on <verdict>", "also fail the gate on this verdict on the suite").choices(["worse"]))
    .option(
      "--margin <points>",
      "the largest difference on the suite that counts as the same (default: 15)",
      decimal(0.1, 100),
    )
    .option("--shard <i/n>", "only the ith of n parts of the skills, for machines that share nothing")
    .option("--verbose", "with several skills, print each one's findings as well as its row")
    .option("--markdown <file>", "also write a Markdown report")
    .option("--junit <file>", "also write a JUnit report")
    .addOption(new Option("--html <file>", "also write the evidence as one web page").conflicts("dryRun"))
    .addOption(new Option("--open", "write that page, and open it in a browser").conflicts("dryRun"))
    .option("--dry-run", "print the calls, the price and what the suite can show; call nothing")
    .option(
      "--effect <uplift>",
      "with --dry-run, the true uplift to size the suite for (default: 70)",
      decimal(50.1, 100),
    );
  addGrantOptions(addSessionOptions(addElsewhereOptions(command))).action(async (paths: string[], flags: Flags) =>
    finish(await benchAnywhere(paths, flags, run)),
  );
}

async function run(paths: string[], flags: Flags): Promise<ExitCode> {
  const bench = flags.draft
    ? (await import("../../authoring/draft/before-bench.ts")).draftAndBench
    : (await import("../../experiments/bench/bench.ts")).bench;
  const { markdown, junit, html, out } = flags;
  if (markdown || junit || html)
    await (await import("../report-paths.ts")).checkReportPaths({ markdown, junit, html }, paths, out);
  const page = flags.open || flags.html ? (await import("../evidence-page.ts")).evidencePage(paths, flags) : undefined;
  const report = await withTerminal(flags, (session) =>
    bench(paths, { ...flags, ...session, grants: grantsFrom(flags), onEvidence: page?.collect }),
  );
  // A warning that names a file in the output folder would outlive that file.
  if (flags.unkept && out)
    for (const skill of report.skills) skill.warnings = skill.warnings.filter((text) => !text.includes(out));
  if (flags.markdown) writeFileAtomic(flags.markdown, (await import("../views/markdown.ts")).benchMarkdown(report));
  if (flags.junit) writeFileAtomic(flags.junit, (await import("../views/junit.ts")).benchJunit(report));
  page?.write(report);
  if (flags.json) printJson(report);
  else if (report.status === "planned") print((await import("../views/plan.ts")).planView(report));
  else print((await import("../views/bench.ts")).benchView(report, flags, flags.steps?.(report)));
  // The text views give each warning beside its skill.
  if (flags.json) for (const line of warningsOf(report)) warn(line);
  const errors = report.skills.flatMap((skill) => skill.errors);
  const unreached = `${plural(report.not_reached.length, "skill was", "skills were")} not reached under`;
  const code = reportEnding({
    ...report,
    unkept: flags.unkept,
    errors: errors.map((error) =>
      error.stage === "plan" ? { ...error, message: `${unreached} --${error.code}.` } : error,
    ),
  });
  return report.gate?.status === "failed" && code !== EXIT.interrupted ? EXIT.failed : code;
}

function warningsOf({ skills }: BenchReport): string[] {
  return skills.flatMap(({ id, unmeasured: { quality_uplift: reason }, warnings }) => [
    ...(reason && UNUSABLE.has(reason.code) ? [reason.message] : []),
    ...warnings.map((warning) => `${id}: ${warning}`),
  ]);
}
