import { digestOf } from "../core/digest.ts";
import type { FileData } from "../core/files.ts";
import type { Column, UpliftColumn } from "../core/measurement.ts";
import { ARGUMENT, namesFolder, SHARED_FOLDER } from "../core/placeholders.ts";
import { PROTOCOL_VERSIONS } from "../core/protocol.ts";
import type { AgentSkill, SkillContent, Task } from "../core/skill.ts";
import type { ArmSkill } from "../core/trial.ts";
import { GRADERS } from "../graders/index.ts";
import { checkedBy } from "../library/suites/checks.ts";

const TERMS = "mit|apache|bsd|[al]?gpl|mpl|isc|cc0?|lesser|clause|md|txt|rst|html";
/** Licences and an agent's display settings: installed with a skill, but no part of what it tells the model. */
const METADATA = new RegExp(`^((un)?licen[cs]e|copying)([-.]((${TERMS})\\d?|v?\\d+))*$|^agents/openai\\.ya?ml$`, "i");
/** As likely a template or a guide, which is what it is taken for if the body names it. */
const MAYBE_METADATA = /^((UN)?LICEN[CS]E|COPYING|NOTICE)([-.][\w.-]*)?$|^[Nn]otice(\.(md|txt))?$/;

/** The skill as the with-skill arm holds it. */
export function armSkill({ name, body, text }: AgentSkill, content: SkillContent): ArmSkill {
  const isGiven = ({ path }: FileData): boolean =>
    !METADATA.test(path) && (!MAYBE_METADATA.test(path) || body.includes(path));
  const shared = (content.shared ?? []).map((file) => ({ ...file, path: `${SHARED_FOLDER}/${file.path}` }));
  return { name, body, text, files: [...content.files.filter(isGiven), ...shared] };
}

function contents(files: FileData[]): string[][] {
  return files.map(({ path, content }) => [path, content]);
}

/** A digest of what the with-skill arm is given. */
export function instructionsDigest({ body, files }: ArmSkill): string {
  return digestOf([body, contents(files)]);
}

/** A digest of what a column measures: when it changes, the column is stale. */
export function columnDigest(column: Column, skill: AgentSkill, content: SkillContent, runner?: string): string {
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
    measuredTasks(tasks),
    // A column without this mark was measured on a body with its variables unexpanded or its dollar signs replaced.
    ...(namesFolder(skill.body) || (runner === "claude-code" && ARGUMENT.test(skill.body)) ? ["as-written"] : []),
    // And without this one, by checks that saw only the files written.
    ...(tasks.some(checksAnInput) ? ["finished-workspace"] : []),
  ]);
}

/** Any further field of a task counts, and only when it is there, so that stored digests still hold. */
export function measuredTasks(tasks: Task[]): unknown[] {
  return tasks.map(({ prompt, criteria, files, checks, tools, id: _id, source: _source, ...further }) => [
    prompt,
    criteria,
    contents(files),
    checks,
    tools,
    ...Object.entries(further)
      .filter(([, value]) => value !== undefined)
      .sort(),
  ]);
}

function checksAnInput({ files, checks }: Task): boolean {
  const isChecked = checkedBy(checks);
  return files.some(({ path }) => isChecked(path));
}

export type Versions = Pick<UpliftColumn, "protocol_version" | "graders"> & Partial<Pick<UpliftColumn, "decided_by">>;

export function protocolOf(column: Column): number {
  return PROTOCOL_VERSIONS[column === "trigger" ? "trigger" : "answer"];
}

/** Whether a column's trials and grades follow today's rules. */
export function hasCurrentVersions(
  column: Column,
  { protocol_version: protocol, graders, decided_by: decider }: Versions,
): boolean {
  const used = graders ?? { ...(decider && { checks: 1 }), ...(decider === "judge" && { pairwise: 1 }) };
  return (
    protocol === protocolOf(column) &&
    Object.entries(used).every(([id, version]) =>
      GRADERS.some((grader) => grader.id === id && grader.version === version),
    )
  );
}

export function isCurrent(
  column: Column,
  measured: Versions & Pick<UpliftColumn, "content_digest">,
  digest: string,
): boolean {
  return measured.content_digest === digest && hasCurrentVersions(column, measured);
}
