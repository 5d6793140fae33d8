import type { AnswerEvidence } from "../../core/measurement.ts";
import type { Spending } from "../../core/model.ts";
import { type GraderName, graderPart } from "../../core/profile.ts";
import type { Task } from "../../core/skill.ts";
import { plural } from "../../core/text.ts";
import type { TrialRecord } from "../../core/trial.ts";
import { Executor } from "../../engine/executor.ts";
import { JUDGE } from "../../engine/experiment.ts";
import { type SessionOptions, withSession } from "../../engine/session.ts";
import type { ModelFlags } from "../../engine/sources.ts";
import { checks } from "../../graders/checks.ts";
import { type ColumnContext, measureUplift } from "../bench/columns.ts";
import { type Grading, graderControl, gradingFor } from "../grading.ts";
import { type UpliftExperiment, upliftExperiment } from "../uplift.ts";
import { finishJob, type ImportedSkill, type ImportJob, type ImportTarget, makeJobs } from "./jobs.ts";
import type { Recorded } from "./recorded.ts";

type Judged = Spending & { skills: ImportedSkill[] };

/** The arms were told where to write, so their answers often quote a path that names them. */
const ARM_NAME = /(?<![a-z])(?:with(?:out)?[-_ ]|(?:old|new|no)_)skill(?![a-z])/gi;

function blinded({ checks: _checks, grades: _grades, text, files, ...rest }: AnswerEvidence): Omit<TrialRecord, "arm"> {
  const mask = (written: string): string => written.replace(ARM_NAME, "[arm]");
  const masked = files.map((file) => ({ ...file, path: mask(file.path), text: file.text && mask(file.text) }));
  return { ...rest, trial: undefined, text: mask(text), files: masked };
}

/** An uplift experiment in which every answer is on file. */
function experimentOf({ tasks, given, provenance, folder }: ImportJob, grading: Grading): UpliftExperiment {
  const source = { file: folder, line: 1 };
  const runsOf = new Map(
    tasks.map(({ prompt, criteria, runs }) => {
      const task: Task = { prompt, criteria, files: [], checks: [], tools: null, source };
      return [task, runs];
    }),
  );
  return upliftExperiment({
    tasks: [...runsOf.keys()],
    arms: [
      { id: "with_skill", skill: given },
      { id: "baseline", skill: null },
    ],
    ...grading,
    runs: provenance.runs,
    allRuns: false,
    recorded(task, number) {
      const run = runsOf.get(task)?.[number - 1];
      return run ? [run.with_skill, run.baseline].map(blinded) : undefined;
    },
  });
}

/** Has a judge grade the recorded answers, as `bench` has it grade its own. */
export function judgeRecorded(
  recorded: Recorded[],
  target: ImportTarget,
  options: SessionOptions & ModelFlags & { judge: string; grader?: GraderName },
): Promise<Judged> {
  const { judge: spec, judgeBaseUrl, baseUrl, judgePrice, price, fresh } = options;
  const grader = graderPart(options.grader);
  const { graders: all, decider } = gradingFor({ judge: spec, ...grader });
  // Recorded tasks have no checks.
  const graders = all.filter((each) => each !== checks);
  const job = ["import", spec, grader, recorded.map(({ importedDigest }) => importedDigest)];
  const isFinished = ({ skills }: Judged): boolean => skills.every(({ uplift }) => uplift);
  return withSession({ out: target.out, job, isFinished }, options, async (session) => {
    const judge = await session.resolve({
      spec,
      baseUrl: judgeBaseUrl ?? baseUrl,
      price: judgePrice ?? price,
      role: "judge",
    });
    const jobs = (await makeJobs(recorded, target, { judge: judge.id, ...grader })).map((each) => ({
      ...each,
      stored: fresh ? undefined : each.stored,
      experiment: experimentOf(each, { graders, decider }),
    }));
    const open = jobs.filter(({ stored }) => !stored).map(({ experiment }) => experiment);
    const controls = open.length > 0 ? [graderControl(graders)] : [];
    const executor = new Executor(session, { models: { [JUDGE]: judge } });
    const calls = await executor.plan([...controls, ...open]);
    if (calls.length > 0)
      session.notice(`Judging the recorded answers with ${judge.id}: up to ${plural(calls.length, "call")}.`);
    await executor.prepare(calls);
    const [uplift] = await Promise.all(controls.map((control) => executor.run(control)));
    const skills = await executor.each(jobs, async (each) => {
      const { stored, experiment, digest, provenance } = each;
      const context: ColumnContext = {
        executor,
        controls: { uplift },
        graders,
        decider,
        conditions: { shell: false },
        provenance: async () => provenance,
      };
      return finishJob(each, stored ?? (await measureUplift({ experiment, digest, partial: false }, context)));
    });
    return { skills, ...session.spending };
  });
}
