import type { FileData } from "../../core/files.ts";
import type { Suite, Task } from "../../core/skill.ts";
import { PATH_LIKE } from "./fields.ts";
import { sourcePath } from "./inputs.ts";
import type { SuiteFile } from "./schema.ts";

type WrittenTask = NonNullable<SuiteFile["tasks"]>[number];

/** A suite as `benchmarks/prompts.json`. Reading that gives the same prompts and tasks. */
export function toOwnFormat({ prompts, tasks, draftedBy, informedBy }: Suite): SuiteFile {
  const side = (wanted: boolean): string[] => prompts.flatMap((it) => (it.shouldTrigger === wanted ? it.prompt : []));
  return {
    schema_version: 1,
    ...(draftedBy && { drafted_by: draftedBy }),
    ...(informedBy && { informed_by: informedBy }),
    should_trigger: side(true),
    should_not_trigger: side(false),
    tasks: tasks.map(writeTask),
  };
}

function writeTask(task: Task): WrittenTask {
  const { id, prompt, criteria, weights, reference, files, hiddenFiles, setup, replies, user, mocks, checks } = task;
  return {
    id,
    prompt,
    criteria: criteria.map((text, at) => ((weights?.[at] ?? 1) === 1 ? text : { text, weight: weights?.[at] })),
    reference: reference && PATH_LIKE.test(reference) ? `${reference}\n` : reference,
    files: files.length > 0 ? files.map(writeFile) : undefined,
    hidden_files: hiddenFiles?.map(writeFile),
    setup,
    replies,
    user,
    max_turns: task.maxTurns,
    mocks: mocks?.map(({ name, description, inputSchema, responses }) => ({
      name,
      description,
      input_schema: inputSchema,
      responses,
    })),
    checks: checks.length > 0 ? checks : undefined,
    tools: task.tools ?? undefined,
  };
}

function writeFile(file: FileData): NonNullable<WrittenTask["files"]>[number] {
  const { path, content, executable } = file;
  const source = sourcePath(file);
  return source === undefined ? { path, content, executable } : { path, source, executable };
}
