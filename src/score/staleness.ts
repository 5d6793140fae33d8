import { digestOf } from "../core/digest.ts";
import type { FileData } from "../core/files.ts";
import type { Column, Provenance } from "../core/measurement.ts";
import { PROTOCOL_VERSION } from "../core/protocol.ts";
import type { AgentSkill, SkillContent } from "../core/skill.ts";
import type { ArmSkill } from "../core/trial.ts";

/** A licence or an agent's display settings: installed with a skill, but no part of what it tells the model. */
const METADATA = /^((un)?licen[cs]e|copying|notice)([-.][\w.-]*)?$|^agents\/openai\.ya?ml$/i;

/** The skill as the with-skill arm holds it. */
export function armSkill({ name, body, text }: AgentSkill, content: SkillContent): ArmSkill {
  return { name, body, text, files: content.files.filter(({ path }) => !METADATA.test(path)) };
}

function contents(files: FileData[]): string[][] {
  return files.map(({ path, content }) => [path, content]);
}

/** A digest of what the with-skill arm is given. */
function instructionsDigest({ body, files }: ArmSkill): string {
  return digestOf([body, contents(files)]);
}

/** A digest of what a column measures: when it changes, the column is stale. */
export function columnDigest(column: Column, skill: AgentSkill, content: SkillContent): string {
  const { prompts = [], tasks = [] } = skill.suite ?? {};
  if (column === "trigger") {
    return digestOf([
      skill.name,
      skill.listing,
      skill.manualOnly,
      prompts.map((item) => [item.prompt, item.shouldTrigger]),
    ]);
  }
  return digestOf([
    instructionsDigest(armSkill(skill, content)),
    tasks.map((task) => [task.prompt, task.criteria, contents(task.files), task.checks, task.tools]),
  ]);
}

export function isCurrent(
  provenance: Pick<Provenance, "content_digest" | "protocol_version">,
  digest: string,
): boolean {
  return provenance.content_digest === digest && provenance.protocol_version === PROTOCOL_VERSION;
}
