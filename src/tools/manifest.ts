import { messageOf, SkillgaugeError } from "../core/errors.ts";
import { compileSchema } from "./builtins/schema-1.js";
import type { Skill, SkillManifest } from "./skill.ts";

const MANIFEST = {
  type: "object",
  required: ["name", "version", "description", "inputSchema"],
  properties: {
    name: { type: "string", pattern: "^[A-Za-z][A-Za-z0-9_.-]*$", maxLength: 64 },
    version: { type: "string", pattern: "^\\d+\\.\\d+\\.\\d+([-+][0-9A-Za-z.+-]+)?$" },
    description: { type: "string", minLength: 1 },
    inputSchema: { type: "object", properties: { type: { const: "object" } } },
    outputSchema: { type: "object" },
    tags: { type: "array", items: { type: "string" } },
    permissions: {
      type: "object",
      properties: {
        read: { type: "boolean" },
        write: { type: "boolean" },
        hosts: { type: "array", items: { type: "string", pattern: "^([A-Za-z0-9.-]+|\\[[0-9a-f:]+\\])(:\\d+)?$" } },
      },
      additionalProperties: false,
    },
  },
  additionalProperties: false,
};

/** Throws unless the skill has a sound manifest with valid schemas. `origin` names its class or its file. */
export function checkManifest(skill: Skill, origin: string): void {
  try {
    const violations = compileSchema(MANIFEST)(skill.manifest);
    if (violations.length > 0) throw new Error(violations.join("; "));
    checkSchema(skill.manifest, "inputSchema");
    checkSchema(skill.manifest, "outputSchema");
  } catch (cause) {
    throw new SkillgaugeError(
      "invalid-manifest",
      `The manifest of ${origin} is not valid: ${messageOf(cause)}.`,
      'createManifest() returns name, version (such as "1.0.0"), description and inputSchema, and may add outputSchema, tags and permissions.',
      { cause },
    );
  }
}

function checkSchema(manifest: SkillManifest, field: "inputSchema" | "outputSchema"): void {
  try {
    compileSchema(manifest[field] ?? true);
  } catch (cause) {
    throw new Error(`${field} is not JSON Schema: ${messageOf(cause)}`, { cause });
  }
}
