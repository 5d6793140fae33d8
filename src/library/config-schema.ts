import { z } from "zod";
import { GRADER_NAMES } from "../core/profile.ts";

const version = { $schema: z.string().optional(), schema_version: z.literal(1).optional() };
const model = z.string().describe("PROVIDER:NAME, as for --model.");

/** `skillgauge.yaml` as it should be written. The reader also takes near misses, with a warning. */
export const configSchema = z.strictObject({
  ...version,
  profile: z
    .union([
      model,
      z.strictObject({
        runner: z.string().optional(),
        model: model.optional(),
        judge: model.optional(),
        grader: z.enum(GRADER_NAMES).optional(),
      }),
    ])
    .optional()
    .describe("The runner, model, judge and grader behind the catalog's metrics and tiers."),
  exclude: z.array(z.string()).optional().describe("Paths that are not searched for skills, as in .gitignore."),
  unlisted: z
    .array(z.string())
    .optional()
    .describe("Skills that the catalog and the site leave out, and `add` still installs. Paths, as for exclude."),
  severities: z
    .record(z.string(), z.enum(["error", "warning", "note", "off"]))
    .optional()
    .describe("By the code that `skillgauge check` prints."),
  tiers: z
    .strictObject({ require_helps: z.boolean().optional().describe("Verified needs the verdict `helps`.") })
    .optional(),
  tools: z.array(z.string()).optional().describe("Tool-skill files, from the library's root."),
});

const listed = z.array(z.string().describe("A skill's id, or a name that only one skill has.")).nullish();

/** `tiers.yaml`. Every skill in neither list is Community. */
export const tiersSchema = z.strictObject({ ...version, core: listed, verified: listed });
