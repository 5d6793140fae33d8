import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { SkillgaugeError } from "../core/errors.ts";
import type { AgentSkill } from "../core/skill.ts";
import type { HeldSkill } from "../core/trial.ts";
import { readContent } from "../library/content.ts";
import { resolveCommit } from "../library/git.ts";
import { type Library, loadLibrary } from "../library/library.ts";
import { heldSkill } from "../score/staleness.ts";
import { readEarlier } from "./earlier.ts";
import { badOption } from "./options.ts";
import { placeboFor } from "./placebo.ts";

/** What a skill is compared with, in place of no skill. */
export interface Baseline {
  /** What the other arm holds. */
  arm(skill: HeldSkill): HeldSkill | null;
  /** The other version's description, where there is one to compare triggers with. */
  listing?: string;
  warning?: string;
}

export const NO_COMPARISON = "none";

const SELF: Baseline = { arm: (skill) => skill };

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
  against: string,
  skills: AgentSkill[],
  library: Library,
  cwd = ".",
): Promise<Map<string, Baseline>> {
  if (against === "self" || against === "placebo")
    return new Map(skills.map(({ id }) => [id, against === "self" ? SELF : PLACEBO]));
  const versions = (other: Library, candidates: AgentSkill[], soleMatch: boolean): Map<string, Baseline> => {
    const found = new Map(
      skills.map((skill) => [skill.id, counterpart(skill, candidates) ?? (soleMatch ? candidates[0] : undefined)]),
    );
    return new Map(
      [...found].map(([id, version]) => [id, version ? versionBaseline(other, version) : absent(against)]),
    );
  };
  if (against.startsWith("git:")) {
    const commit = await resolveCommit(library.root, against.slice("git:".length));
    return readEarlier(library, commit, (earlier) => versions(earlier, earlier.skills, false));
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

function versionBaseline(library: Library, version: AgentSkill): Baseline {
  const held = heldSkill(version, readContent(library, version));
  return { arm: () => held, listing: version.listing };
}

function absent(against: string): Baseline {
  return { arm: () => null, warning: `${against} has no version of this skill, so it is compared with no skill.` };
}
