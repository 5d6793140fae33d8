import { z } from "zod";
import { catalogSchema } from "../src/catalog/schema.ts";
import { agenticResultSchema } from "../src/core/agentic.ts";
import { measurementSchema } from "../src/core/measurement.ts";
import { installLockSchema } from "../src/install/lock.ts";
import { configSchema, tiersSchema } from "../src/library/config-schema.ts";
import { suiteSchema } from "../src/library/suites/schema.ts";
import { lockSchema } from "../src/tools/lockfile.ts";
import { taskFileSchema, taskSchema } from "../src/tools/scoring/task-schema.ts";

// Any field of a task may come from `defaults`.
const task = taskSchema.partial();

const FORMATS: [name: string, title: string, z.ZodType][] = [
  ["suite", "benchmarks/prompts.json", suiteSchema],
  ["config", "skillgauge.yaml", configSchema],
  ["tiers", "tiers.yaml", tiersSchema],
  ["measurement", "A file in measurements/", measurementSchema],
  ["catalog", "catalog.json", catalogSchema],
  ["modellens-lock", "modellens.lock", lockSchema],
  ["skillgauge-lock", "skillgauge.lock", installLockSchema],
  [
    "agentic-tasks",
    "Tasks for skillgauge agentic",
    taskFileSchema.extend({ defaults: task.optional(), tasks: z.array(task) }),
  ],
  ["agentic-result", "A file in measurements/_models/", agenticResultSchema],
];

/** The text of each file in schemas/. Draft 7 is the one that every editor reads. */
export const JSON_SCHEMAS: Record<string, string> = Object.fromEntries(
  FORMATS.map(([name, title, schema]) => [
    `${name}.schema.json`,
    `${JSON.stringify({ title, ...z.toJSONSchema(schema, { target: "draft-7", io: "input" }) }, null, 2)}\n`,
  ]),
);
