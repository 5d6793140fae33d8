// Names what made a column stale. Whether it is stale is decided by its digest alone: see staleness.ts.

import { digestOf } from "../core/digest.ts";
import type { Column, Measurement } from "../core/measurement.ts";
import type { AgentSkill, SkillContent } from "../core/skill.ts";
import { excerpt, plural } from "../core/text.ts";
import { armSkill, columnDigest, measuredTasks } from "./staleness.ts";

type Parts = Record<string, string>;

const FILE = "file:";
const MOST_NAMED = 3;

/** A short digest of each part of what a column measures. */
export function contentParts(column: Column, skill: AgentSkill, content: SkillContent): Parts {
  const { prompts = [], tasks = [] } = skill.suite ?? {};
  const parts: [string, unknown][] =
    column === "trigger"
      ? [
          ["name", skill.name],
          ["description", [skill.listing, skill.manualOnly]],
          ["trigger prompts", prompts.map((item) => [item.prompt, item.shouldTrigger])],
        ]
      : [
          ["body", skill.body],
          ...armSkill(skill, content).files.map((file): [string, string] => [FILE + file.path, file.content]),
          ["tasks", measuredTasks(tasks)],
        ];
  return Object.fromEntries(parts.map(([name, value]) => [name, digestOf(value).slice(-8)]));
}

/** The measurement with the parts of each column that is of the skill as it is now. */
export function withParts(measurement: Measurement, skill: AgentSkill, content: SkillContent): Measurement {
  const pinned = <C extends Column>(name: C): Measurement[C] => {
    const column = measurement[name];
    return column && column.content_digest === columnDigest(name, skill, content, measurement.profile.runner)
      ? { ...column, content_parts: contentParts(name, skill, content) }
      : column;
  };
  return { ...measurement, trigger: pinned("trigger"), uplift: pinned("uplift") };
}

/** As in "The body and references/a.md"; `null` if no part differs. */
export function changedParts(before: Parts, now: Parts): string | null {
  const changed = Object.keys({ ...now, ...before }).filter((name) => before[name] !== now[name]);
  const files = changed.filter((name) => name.startsWith(FILE));
  const names = [
    ...changed.filter((name) => !name.startsWith(FILE)).map((name) => `the ${excerpt(name, 40)}`),
    ...files.slice(0, MOST_NAMED).map((name) => {
      const how = before[name] === undefined ? " (added)" : now[name] === undefined ? " (removed)" : "";
      return `the file ${excerpt(name.slice(FILE.length), 100)}${how}`;
    }),
    ...(files.length > MOST_NAMED ? [plural(files.length - MOST_NAMED, "more file")] : []),
  ];
  return names.length === 0 ? null : `T${new Intl.ListFormat("en-GB").format(names).slice(1)}`;
}
