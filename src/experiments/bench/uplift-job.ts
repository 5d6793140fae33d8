import { describeDiagnostic } from "../../core/diagnostic.ts";
import type { UpliftColumn } from "../../core/measurement.ts";
import { ANSWER_TURNS } from "../../core/protocol.ts";
import type { SkillContent, Task } from "../../core/skill.ts";
import type { ResolvedRunner } from "../../engine/backend.ts";
import { WITHOUT_SCRIPTS } from "../../score/caveats/kinds.ts";
import { currentFigures } from "../../score/columns.ts";
import { unmeasurable } from "../../score/metrics.ts";
import { armSkill, columnDigest, protocolOf } from "../../score/staleness.ts";
import { numberedTasks, runnableTasks, SUITE_CUT } from "../../score/tasks.ts";
import { filesOfModel } from "../../store/measurements.ts";
import { missingGrants } from "../../tools/toolset.ts";
import { upliftExperiment } from "../uplift.ts";
import { hopelessChecks, oneSidedChecks } from "./check-warnings.ts";
import { type BenchContext, covers, type Job, type JobContext, notAsked, repeatWarning, workOf } from "./job.ts";
import { recordedRuns } from "./recorded.ts";
import { upliftFindings } from "./report.ts";
import type { Target } from "./targets.ts";

/** What the trials of this run are allowed, as a column records it. */
export function conditionsOf({ runner, size }: BenchContext): Pick<UpliftColumn, "shell" | "own_shell" | "max_turns"> {
  const { shell = false, suiteCommands } = runner.spec;
  return { shell, ...(shell && !suiteCommands && { own_shell: true }), max_turns: size.maxTurns };
}

/** Whether a skill's uplift is to be run, and on which tasks. */
export function upliftState(
  { skill, columns }: Target,
  content: SkillContent,
  context: JobContext,
  warnings: string[],
): Job["uplift"] {
  const { runner, judge, graders, decider, size, margin, baseline, stored } = context;
  const column = stored?.uplift;
  const reason = unmeasurable("uplift", skill);
  if (reason) return { reason };
  const unread = content.diagnostics.find(({ severity }) => severity === "error");
  if (unread) return { reason: { code: unread.code, message: describeDiagnostic(unread) } };
  if (!columns.includes("uplift")) {
    const current = currentFigures("uplift", skill, content, stored);
    return column && current.figures ? { report: upliftFindings(column, true, margin) } : notAsked(current.reason);
  }
  const inSuite = numberedTasks(skill);
  warnings.push(...repeatWarning(skill.suite?.tasks ?? [], inSuite, "task"));
  const all = inSuite.filter(({ id }) => size.tasks?.includes(id) ?? true);
  if (all.length === 0) return { reason: { code: "not-run", message: "It has no task that --task names." } };
  const lacking = unavailableTool(all, runner);
  if (lacking) return { reason: { code: "tool-unavailable", message: lacking } };
  const { shell = false, suiteCommands = false } = runner.spec;
  const runnable = runnableTasks(all, {
    runner: runner.spec.runner,
    shell,
    suiteCommands,
    decider,
    hasJudge: judge !== null,
  });
  if ("reason" in runnable) {
    const known = currentFigures("uplift", skill, content, stored).figures && runnable.reason.code === SUITE_CUT;
    return column && known && !size.fresh && !size.tasks ? { report: upliftFindings(column, true, margin) } : runnable;
  }
  // A dry run has no figure, and so no caveat to say these.
  warnings.push(...runnable.leftOut, ...hopelessChecks(runnable.tasks, runner.spec.runner));
  if (content.hasScripts && !shell) warnings.push(WITHOUT_SCRIPTS);
  const given = armSkill(skill, content);
  warnings.push(...oneSidedChecks(runnable.tasks, given));
  const named = content.files.filter((file) => !given.files.includes(file) && skill.body.includes(file.path));
  for (const { path } of named)
    warnings.push(
      `The body names ${path}, which is taken for the skill's licence or settings and not given to the arm. If the skill needs it, move it to assets/.`,
    );
  const obstacle = context.obstacle(given, runnable.tasks);
  if (obstacle) return { reason: { code: obstacle.code, message: obstacle.message } };

  const { maxTurns } = size;
  const tasks = runnable.tasks.slice(0, size.maxTasks).map((task) => (maxTurns ? { ...task, maxTurns } : task));
  const digest = columnDigest("uplift", skill, content, runner.spec.runner);
  const sameTools = (other: UpliftColumn): boolean => other.lock_digest === runner.toolset.lockDigest;
  if (
    column &&
    sameTools(column) &&
    (column.shell || !shell) &&
    column.max_turns === maxTurns &&
    !size.tasks &&
    tasks.every(({ prompt, checks }) =>
      column.tasks.some((it) => it.prompt === prompt && it.checks.length >= checks.length),
    ) &&
    covers("uplift", column, digest, skill, context)
  ) {
    const report = upliftFindings(column, true, margin);
    // A column of format 1 has no `graders`, and was complete as it stood.
    if (report.suite.on_suite || !column.graders) return { report };
  }
  const regradable = (size.fresh || context.unsaved ? [] : upliftOnFile(context, skill.id)).filter(
    (other) => sameTools(other) && other.shell === shell && other.runner_version === runner.version,
  );
  const experiment = upliftExperiment({
    ...size,
    tasks,
    graders,
    decider,
    arms: [
      { id: "with_skill", skill: given },
      { id: "baseline", skill: baseline?.arm(given) ?? null, redraw: baseline?.redraw },
    ],
    recorded: recordedRuns(regradable, inSuite, digest, (answer) =>
      context.session.served.accepts(context.model, answer),
    ),
  });
  const isShortened = runnable.tasks.some((task) => (maxTurns ?? Infinity) < (task.maxTurns ?? ANSWER_TURNS));
  const work = workOf(experiment, inSuite.length, size, digest);
  return { work: { ...work, partial: work.partial || runnable.leftOut.length > 0 || isShortened } };
}

/** Under this runner, model and protocol, by any judge. */
function upliftOnFile({ session, read, profile }: BenchContext, skill: string): UpliftColumn[] {
  return filesOfModel(session.out, skill, profile).flatMap((file) => {
    const found = read(file);
    const { profile: other, uplift } = found && "measurement" in found ? found.measurement : {};
    const same = other?.runner === profile.runner && other.model === profile.model;
    return same && uplift?.protocol_version === protocolOf("uplift") ? [uplift] : [];
  });
}

/** A tool that fails on every call would be measured as the skill's failure. */
function unavailableTool(tasks: Task[], { toolset: { registry }, grants }: ResolvedRunner): string | undefined {
  for (const task of tasks) {
    for (const name of task.tools ?? []) {
      const asks = (): string => `${task.source.file}:${task.source.line}: The task holds the tool skill ${name}`;
      if (!registry.has(name)) return `${asks()}, which does not exist. Add its file to \`tools\` in skillgauge.yaml.`;
      const flags = missingGrants(registry.get(name).manifest, grants);
      if (flags.length > 0) return `${asks()}, which asks for a permission. Add ${flags.join(" ")} to grant it.`;
    }
  }
  return undefined;
}
