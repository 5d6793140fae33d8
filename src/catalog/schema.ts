import { z } from "zod";
import { caveatSchema, intervalSchema, profileSchema, reasonSchema, verdictSchema } from "../core/measurement.ts";
import { criterionRowSchema, onSuiteSchema } from "../core/on-suite.ts";
import { modelLeaderboardSchema } from "./models.ts";

const figure = z.number().nullable();
const tier = z.enum(["core", "verified", "community"]);

/** The newest column, summed up. */
const summarySchema = profileSchema.extend({
  runner_version: z.string().nullable(),
  measured_at: z.string(),
  commit: z.string().nullable(),
  dirty: z.boolean().nullable(),
  /** The most often that either column's content was measured. */
  attempts: z.int(),
  tasks: z.int().nullable(),
  uplift_interval: intervalSchema.nullable(),
  trigger_interval: intervalSchema.nullable(),
  /** Older catalogs do not have it. */
  trigger_recall: figure.optional(),
  skill_score_interval: intervalSchema.nullable(),
  verdict: verdictSchema.nullable(),
  /** `null` when `verdict` is, and `criteria` under the pairwise judge too. Older catalogs have neither. */
  on_suite: onSuiteSchema.nullish(),
  criteria: z.array(criterionRowSchema).nullish(),
  stale: z.array(z.enum(["trigger", "uplift"])),
  /** Cut down to fewer runs, tasks or prompts: it counts towards no tier. */
  partial: z.boolean(),
  /** The skill has scripts, and its uplift was measured without a shell to run them. */
  without_scripts: z.boolean(),
  /** The measurement file with the evidence, from the output folder. */
  file: z.string(),
});

/** A skill's figures under one profile. */
const rowSchema = z.object({
  id: z.string(),
  name: z.string(),
  metrics: z.object({
    skill_score: figure,
    quality_uplift: figure,
    trigger_accuracy: figure,
    efficiency: z.number(),
    installs_30d: figure,
  }),
  /** The reason for each metric that is `null`. */
  unmeasured: z.record(z.string(), reasonSchema),
  /** The doubts about its current figures. Older catalogs have no such list. */
  caveats: z.array(caveatSchema).default([]),
  measurement: summarySchema.nullable(),
});

const entrySchema = rowSchema.extend({
  description: z.string(),
  category: z.string().nullable(),
  /** The name of the plugin that holds it. Older catalogs have none. */
  group: z.string().nullable().default(null),
  /** `null` when the skill's own files have an error. */
  tier: tier.nullable(),
  assigned_tier: tier,
  /** What Verified or Core rests on: the thresholds, those with an inconclusive verdict, or the maintainers' word. */
  tier_basis: z.enum(["measured", "provisional", "unmeasured"]).nullable(),
  /** Why `tier` is below `assigned_tier`. */
  tier_unmet: z.array(z.string()),
  updated: z.string().nullable(),
  context_tokens: z.int(),
  reference_tokens: z.int(),
  has_scripts: z.boolean(),
  has_benchmarks: z.boolean(),
  digest: z.string(),
});

const rivalrySchema = z.array(z.object({ skill: z.string(), rival: z.string(), prompts: z.array(z.string()) }));

export const catalogSchema = z.object({
  schema_version: z.literal(1),
  score_version: z.string(),
  generated: z.iso.date(),
  /** The profile behind `skills`, and how it was picked. `null` when nothing is measured or named. */
  profile: profileSchema.extend({ chosen_by: z.enum(["flag", "config", "coverage"]) }).nullable(),
  count: z.int(),
  /** In rank order: by score, then the unscored by name. */
  skills: z.array(entrySchema),
  /** The other profiles, each with the skills measured under it, in its own rank order. */
  rankings: z.array(profileSchema.extend({ skills: z.array(rowSchema), rivalry: rivalrySchema.optional() })),
  /** Under `profile`: which rival fired on the prompts that a skill missed. */
  rivalry: rivalrySchema,
  /** From `agentic`: models ranked on tool use. */
  models: modelLeaderboardSchema,
});

export type Catalog = z.infer<typeof catalogSchema>;
export type CatalogEntry = z.infer<typeof entrySchema>;
export type CatalogRow = z.infer<typeof rowSchema>;

export const NOT_SERVED = { code: "not-served", message: "The install counter does not offer this skill." };
