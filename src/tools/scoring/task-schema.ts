import { z } from "zod";
import { COMPARISONS } from "./task.ts";

const object = z.record(z.string(), z.unknown());

const planSchema = z.array(
  z.strictObject({
    skill: z.string(),
    input: object.default({}),
    accept: z.record(z.string(), z.array(z.unknown())).optional(),
  }),
);

export const taskSchema = z.strictObject({
  id: z.union([z.string().min(1), z.number().transform(String)]),
  task: z.string().min(1),
  tags: z.array(z.string()).default([]),
  available_skills: z.array(z.string()),
  /** Shown to the model, which is told not to use them. */
  forbidden_skills: z.array(z.string()).default([]),
  /** Tools that are only described. They stand in for the registry, and nothing is executed. */
  functions: z.array(z.strictObject({ name: z.string(), description: z.string(), input_schema: object })).optional(),
  /** The workspace's starting files: text by path. */
  files: z.record(z.string(), z.string()).default({}),
  multi_turn: z.boolean().default(false),
  expected_actions: planSchema,
  accepted_plans: z.array(planSchema).default([]),
  any_order: z.boolean().default(false),
  compare: z.record(z.string(), z.enum(COMPARISONS)).default({}),
});

export const taskFileSchema = z.object({
  schema_version: z.literal([1, "1"], "this release reads 1").optional(),
  /** Fields for each task that does not give its own. */
  defaults: object.default({}),
  tasks: z.array(object),
});

export type Task = z.infer<typeof taskSchema>;
