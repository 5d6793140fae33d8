import { existsSync } from "node:fs";
import { posix, resolve } from "node:path";
import { describeDiagnostic } from "../../core/diagnostic.ts";
import { badOption, SkillgaugeError } from "../../core/errors.ts";
import type { AgentSkill } from "../../core/skill.ts";
import type { ArmSkill, ListedSkill } from "../../core/trial.ts";
import { readContent } from "../../library/content.ts";
import { resolveCommit } from "../../library/git.ts";
import { type Library, layoutOf, loadLibrary } from "../../library/library.ts";
import { listed } from "../../library/listing.ts";
import { armSkill } from "../../score/staleness.ts";
import { forkPoint, readEarlier } from "./earlier.ts";
import type { Scope } from "./options.ts";
import { placeboFor } from "./placebo.ts";
import type { Edit } from "./report.ts";

/** What a skill is compared with, in place of no skill. */
export interface Baseline {
  /** What the other arm holds. */
  arm(skill: ArmSkill): ArmSkill | null;
  /** It is the same skill, drawn again. */
  redraw?: boolean;
  /** The other version's name and description, where there is one to compare triggers with. */
  listed?: ListedSkill;
  /** The other version's, where there is one. */
  contextTokens?: number;
  /** What was changed from the other version, where there is one. */
  edit?(skill: ArmSkill): Edit;
  warning?: string;
}

const SELF: Baseline = { arm: (skill) => skill, redraw: true };

const PLACEBO: Baseline = {
  arm({ name, body }) {
    const filler = placeboFor(body);
    return {
      name,
      body: filler,
      text: `---\nname: ${name}\ndescription: Background notes.\n---\n\n${filler}\n`,
      files: [],
    };
  },
};

/** Each skill's baseline under `--against`, by id. */
export async function readBaselines(
  skills: AgentSkill[],
  library: Library,
  { against, cwd, changed, suite }: Scope,
): Promise<Map<string, Baseline>> {
  if (against === "self" || against === "placebo")
    return new Map(skills.map(({ id }) => [id, against === "self" ? SELF : PLACEBO]));
  const { editBetween } = await import("./edit.ts");
  const versions = (
    other: Library,
    candidates: AgentSkill[],
    soleMatch: boolean,
    commit: string | null = null,
  ): Map<string, Baseline> => {
    // The other version was read without --suite, and may hold that file and its inputs as its own.
    const isWithheld = (skill: AgentSkill) => (path: string) =>
      suite !== undefined && layoutOf(library, skill).withheld.has(posix.join(skill.id, path));
    const edit = (old: ArmSkill, now: ArmSkill): Edit => editBetween(old, now, commit);
    return new Map(
      skills.map((skill) => {
        const version = counterpart(skill, candidates) ?? (soleMatch ? candidates[0] : undefined);
        return [skill.id, version ? versionBaseline(other, version, isWithheld(skill), edit) : absent(against)];
      }),
    );
  };
  if (against.startsWith("git:")) {
    const ref = against.slice("git:".length);
    // A pull request answers for its own changes, not for what its base has gained since.
    const commit = await (ref === changed ? forkPoint : resolveCommit)(library.root, ref);
    return readEarlier(library, commit, (earlier) => versions(earlier, earlier.skills, false, commit));
  }
  if (!existsSync(resolve(cwd, against))) {
    throw badOption(
      `--against ${against} is not a path that exists.`,
      "Give none, self, placebo, git:REF, or the folder of another version.",
    );
  }
  const other = await loadLibrary(resolve(cwd, against));
  const candidates = other.skills.filter(({ id }) => other.selected.has(id));
  if (candidates.length === 0)
    throw new SkillgaugeError(
      "no-skills",
      `${against} holds no skill that loads.`,
      "Name the folder of another version.",
    );
  return versions(other, candidates, skills.length === 1 && candidates.length === 1);
}

/** The same id, or else the only one of that name, as after a move. */
function counterpart({ id, name }: AgentSkill, candidates: AgentSkill[]): AgentSkill | undefined {
  const namesakes = candidates.filter((other) => other.name === name);
  return candidates.find((other) => other.id === id) ?? (namesakes.length === 1 ? namesakes[0] : undefined);
}

function versionBaseline(
  library: Library,
  version: AgentSkill,
  isWithheld: (path: string) => boolean,
  edit: (old: ArmSkill, now: ArmSkill) => Edit,
): Baseline {
  const content = readContent(library, version);
  const unread = content.diagnostics.find(({ severity }) => severity === "error");
  if (unread)
    throw new SkillgaugeError(
      unread.code,
      "The version to compare with cannot be read whole.",
      describeDiagnostic(unread),
    );
  const held = armSkill(version, { ...content, files: content.files.filter(({ path }) => !isWithheld(path)) });
  return {
    arm: () => held,
    listed: listed(version),
    contextTokens: version.contextTokens,
    edit: (now) => edit(held, now),
  };
}

function absent(against: string): Baseline {
  return { arm: () => null, warning: `${against} has no version of this skill, so it is compared with no skill.` };
}
