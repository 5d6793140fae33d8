import { digestOf } from "../core/digest.ts";
import { toLf } from "../core/text.ts";
import { Skill, type SkillContext, type SkillInput, type SkillManifest, type SkillOutput } from "./skill.ts";

/** A skill that was loaded from files, so that its checksum can cover the very text that runs. */
export class LoadedSkill extends Skill {
  readonly sources: readonly string[];
  readonly #declared: SkillManifest;
  readonly #run: Skill["run"];

  constructor(manifest: SkillManifest, sources: string[], run: Skill["run"]) {
    super();
    this.sources = Object.freeze(sources);
    this.#declared = manifest;
    this.#run = run;
  }

  protected createManifest(): SkillManifest {
    return this.#declared;
  }

  run(input: SkillInput, ctx: SkillContext): Promise<SkillOutput> {
    return this.#run(input, ctx);
  }
}

/** The prototypes of a skill's own classes, from the most derived up to `Skill`. */
export function prototypesOf(skill: object): object[] {
  const prototype: object | null = Object.getPrototypeOf(skill);
  return prototype === null || prototype === Skill.prototype ? [] : [prototype, ...prototypesOf(prototype)];
}

/** Locks depend on this formula, so it never changes. */
export function checksumOf(skill: Skill): string {
  const sources = skill instanceof LoadedSkill ? skill.sources : classSources(skill);
  return digestOf({ manifest: skill.manifest, sources: sources.map(toLf) }).slice("sha256:".length);
}

/** Methods are listed apart from their class, whose text would not show one that was swapped before registering. */
function classSources(skill: Skill): string[] {
  return [skill, ...prototypesOf(skill)]
    .flatMap((holder) => Object.values(Object.getOwnPropertyDescriptors(holder)))
    .flatMap(({ value }) => (typeof value === "function" ? [Function.prototype.toString.call(value)] : []));
}
