import { z } from "zod";
import { MOCK_NAME } from "./mocks.ts";

const text = z.string().min(1);
const file = text.optional().describe("Test this file of the finished workspace, instead of the final text.");

const weight = z.number().positive().optional().describe("Its share of the task's score. The default is 1.");

const checkSchema = z.discriminatedUnion("type", [
  z.strictObject({
    type: z.enum(["contains", "not_contains"]),
    value: text,
    ignore_case: z.boolean().optional(),
    file,
    weight,
  }),
  z.strictObject({
    type: z.enum(["regex", "not_regex"]),
    pattern: text.describe("RE2 syntax: no look-around or back-reference. Start with (?i) to ignore case."),
    file,
    weight,
  }),
  z.strictObject({ type: z.enum(["min_length", "max_length"]), value: z.int().nonnegative(), file, weight }),
  z.strictObject({ type: z.literal("json"), file, weight }),
  z.strictObject({ type: z.enum(["file_exists", "file_absent", "file_unchanged"]), path: text, weight }),
  z.strictObject({
    type: z.literal("command"),
    run: text.describe("Passes if it exits 0 in the finished workspace."),
    weight,
  }),
  z.strictObject({
    type: z.enum(["tool_called", "tool_not_called"]),
    tool: text.optional().describe("Any agent's name for the tool."),
    pattern: text.optional().describe("RE2 syntax. Tried on the call's input as JSON, and on each text in it."),
    weight,
  }),
  z.strictObject({ type: z.literal("finished"), weight }),
]);

const inputFileSchema = z.union([
  text.describe("A file or folder, from the suite's folder or the skill's."),
  z.strictObject({ path: text, content: z.string(), executable: z.boolean().optional() }),
  z.strictObject({
    path: text,
    source: text.describe("The file or folder to put at path."),
    executable: z.boolean().optional(),
  }),
]);

const jsonObject = z.record(z.string(), z.unknown());

const mockSchema = z.strictObject({
  name: z.string().regex(MOCK_NAME),
  description: text.optional(),
  input_schema: jsonObject.optional().describe("A JSON Schema of type object."),
  responses: z
    .array(z.strictObject({ when: jsonObject.optional(), result: z.unknown() }))
    .min(1)
    .describe("The first whose `when` is a subset of the input answers."),
});

const taskSchema = z.strictObject({
  id: text.optional().describe("A name for --task, reports and links."),
  prompt: text,
  criteria: z
    .array(z.union([text, z.strictObject({ text, weight })]))
    .describe("What a good answer does. Only the judge sees these."),
  reference: text.optional().describe("A right answer, or the path of one. Only the judge sees it."),
  files: z.array(inputFileSchema).optional().describe("Put in the working directory of both arms."),
  hidden_files: z.array(inputFileSchema).optional().describe("Put in place after the answer, for the checks."),
  setup: z.array(text).optional().describe("Bash commands that prepare the workspace. They need --shell."),
  replies: z.array(text).optional().describe("The user's later messages, in order."),
  user: text.optional().describe("What the user knows and wants. The judge's model plays that user."),
  max_turns: z.int().positive().optional(),
  mocks: z.array(mockSchema).optional().describe("Tools that stand in for a service."),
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
