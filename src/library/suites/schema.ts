import { z } from "zod";

const text = z.string().min(1);
const file = text.optional().describe("Test this file that the answer wrote, instead of its final text.");

const checkSchema = z.discriminatedUnion("type", [
  z.strictObject({
    type: z.enum(["contains", "not_contains"]),
    value: text,
    ignore_case: z.boolean().optional(),
    file,
  }),
  z.strictObject({
    type: z.enum(["regex", "not_regex"]),
    pattern: text.describe("RE2 syntax: no look-around or back-reference. Start with (?i) to ignore case."),
    file,
  }),
  z.strictObject({ type: z.enum(["min_length", "max_length"]), value: z.int().nonnegative(), file }),
  z.strictObject({ type: z.literal("json"), file }),
  z.strictObject({ type: z.enum(["file_exists", "file_absent"]), path: text }),
]);

const inputFileSchema = z.union([
  text.describe("A file or folder, from the suite's folder or the skill's."),
  z.strictObject({ path: text, content: z.string() }),
]);

const taskSchema = z.strictObject({
  id: text.optional().describe("A name for --task, reports and links."),
  prompt: text,
  criteria: z.array(text).describe("What a good answer does. Only the judge sees these."),
  files: z.array(inputFileSchema).optional().describe("Put in the working directory of both arms."),
  checks: z.array(checkSchema).optional().describe("Mechanical tests of each answer."),
  tools: z.array(text).optional().describe("The tool skills that the agent holds, instead of the four built-ins."),
});

/** `benchmarks/prompts.json` as it should be written. The reader also takes near misses, with a warning. */
export const suiteSchema = z.strictObject({
  $schema: z.string().optional(),
  schema_version: z.literal(1).optional(),
  drafted_by: text.optional().describe("The model that drafted it. A drafted suite counts towards no tier."),
  informed_by: text.optional().describe("The measurement from which `draft --top-up` chose the kind of task to add."),
  based_on: text.optional().describe("In a draft under --out: a digest of the skill's own file, which it replaces."),
  should_trigger: z.array(text).optional().describe("Requests for which an agent should load the skill."),
  should_not_trigger: z.array(text).optional().describe("Near misses, for which it should not."),
  tasks: z.array(taskSchema).optional().describe("Answered with and without the skill, then compared blind."),
});

export type SuiteFile = z.infer<typeof suiteSchema>;
