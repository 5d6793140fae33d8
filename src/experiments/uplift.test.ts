import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runWith } from "../../test/support/experiment.ts";
import { project } from "../../test/support/project.ts";
import { NO_USAGE } from "../core/model.ts";
import { fail, succeed } from "../core/outcome.ts";
import { packagePath } from "../core/package.ts";
import { gradersFor } from "../graders/index.ts";
import { distinct } from "../score/distinct.ts";
import { suiteFigures } from "../score/on-suite.ts";
import { columnDigest } from "../score/staleness.ts";
import { upliftExperiment } from "./uplift.ts";

const task = (prompt: string, checks = []) => ({ prompt, criteria: [], files: [], checks, tools: null });
const arm = (id: string) => ({ id, skill: { name: "s", body: id, text: "", files: [] } });
const answer = (text: string) => succeed({ text, files: [], usage: NO_USAGE });
const REPEATS = { runs: 3, allRuns: false };

test("the first arm is answered once and compared with each other, and one arm's outage spares the rest", async () => {
  const checks = ["a", "b"].map((value) => ({ type: "contains", value }));
  const asked: string[] = [];
  const { comparisons, failures } = await runWith(
    async ({ skill }) =>
      asked.push(skill.body) && skill.body === "down" ? fail("timeout", "Slow.") : answer(skill.body),
    upliftExperiment({
      ...REPEATS,
      tasks: [task("Go.", checks)],
      arms: ["a", "ab", "b", "x", "down"].map(arm),
      graders: gradersFor(false),
    }),
  );
  expect(comparisons.map(({ figures }) => figures.value?.win_rate ?? figures.failure.code)).toEqual([
    0,
    50,
    100,
    "open",
  ]);
  expect([asked.filter((id) => id === "a").length, failures.answer.length]).toEqual([3, 3]);
});

test("the grader on the contributors' page is under 40 lines, and gives a verdict", async () => {
  const [, source] = /```ts\n(.*?)```/s.exec(readFileSync(packagePath("docs/contributing.md"), "utf8"))!;
  expect(source!.split("\n").length).toBeLessThan(40);
  const placed = source!.replace(/from "(?=\.)/g, `from "${packagePath("src/graders")}/`);
  const { onTopic } = await import(join(project({ "on-topic.ts": placed }), "on-topic.ts"));
  const measure = async (judge) => {
    const perform = async (step) =>
      step.kind === "answer"
        ? answer(step.skill ? "Soup." : "Nice weather.")
        : answer(judge(step.request.messages[0].text));
    const tasks = ["Lunch?", "Dinner?", "Supper?"].map((prompt) => task(prompt));
    const arms = [arm("with"), { id: "without", skill: null }];
    return runWith(perform, upliftExperiment({ ...REPEATS, tasks, arms, graders: [onTopic] }));
  };

  const [{ tasks, figures }] = (await measure((text) => (text.includes("Soup") ? "Yes." : "No, it drifts.")))
    .comparisons;
  expect(figures.value).toMatchObject({ wins: 3, verdict: "inconclusive" });
  expect(tasks[0].runs[2].baseline.grades).toEqual([
    { criterion: "Stays on the task", pass: false, reasoning: "No, it drifts." },
  ]);
  expect(suiteFigures({ tasks, runs: 3, decided_by: "criteria" }).on_suite).toMatchObject({
    verdict: "better",
    points: 100,
    p_value: 0.00025,
  });

  const unread = await measure(() => "Perhaps.");
  expect([unread.comparisons[0].figures.ok, unread.failures.judge[0].code]).toEqual([false, "no-verdict"]);
});

test("a field that a task gains later tells tasks apart and makes a column stale, but only where it is set", () => {
  const skill = (...tasks) => ({ name: "s", body: "", suite: { prompts: [], tasks } });
  const digest = (one) => columnDigest("uplift", skill(one), { files: [] });
  const [plain, later] = [task("Go."), { ...task("Go."), setup: ["make"] }];
  expect(digest({ ...plain, setup: undefined })).toBe(digest(plain));
  expect(digest(later)).not.toBe(digest(plain));
  expect(distinct(skill(plain, later, plain)).tasks).toHaveLength(2);
});
