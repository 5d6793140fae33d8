import { BUILTIN_RUNNER } from "../../core/profile.ts";
import type { Check, Task } from "../../core/skill.ts";
import { excerpt } from "../../core/text.ts";
import { commonToolName, isCommonTool } from "../../core/tool-names.ts";
import type { ArmSkill } from "../../core/trial.ts";
import { checkedBy } from "../../library/suites/checks.ts";
import { compilePattern } from "../../library/suites/patterns.ts";
import { BUILTIN_TOOLS } from "../../tools/builtins.ts";

/** Checks that fail whatever an arm does, which is more often a slip than meant. */
export function hopelessChecks(tasks: Task[], runner: string): string[] {
  return tasks.flatMap(({ checks, files, setup, tools, mocks = [], source }) => {
    const held = [...(tools ?? BUILTIN_TOOLS), "run_command", ...mocks.map(({ name }) => name)];
    const isHeld = (tool: string): boolean =>
      held.includes(commonToolName(tool)) || runner === "command" || (runner !== BUILTIN_RUNNER && isCommonTool(tool));
    const causeOf = (check: Check): string | false =>
      check.type === "tool_called"
        ? check.tool !== undefined && !isHeld(check.tool) && `no arm holds ${check.tool}. Add it to the task's mocks`
        : check.type === "file_unchanged" &&
          !setup &&
          !files.some(({ path }) => checkedBy([check])(path)) &&
          `the task gives no file ${check.path}. Add it to the task's files`;
    const causes = checks.flatMap((check) => causeOf(check) || []);
    return causes.map(
      (cause) => `${source.file}:${source.line}: A check cannot pass, since ${cause}, or correct the name.`,
    );
  });
}

/** Checks that a call names one of the skill's own files, which the baseline does not have. */
export function oneSidedChecks(tasks: Task[], skill: ArmSkill): string[] {
  const named = tasks.flatMap(({ prompt, files, checks }) =>
    checks.flatMap((check) => {
      const pattern = check.type === "tool_called" && check.pattern !== undefined ? compilePattern(check.pattern) : "";
      if (typeof pattern === "string" || [prompt, ...files.map(({ path }) => path)].some((it) => pattern.test(it)))
        return [];
      return skill.files.find(({ path }) => pattern.test(path))?.path ?? [];
    }),
  );
  if (named.length === 0) return [];
  return [
    `Some checks pass on a call that names ${excerpt([...new Set(named)].join(", "), 200)}, which only the skill's arm has. They show that the skill was followed, not that it helps.`,
  ];
}
