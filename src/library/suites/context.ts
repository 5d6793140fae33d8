import type { AgentSkill, Suite } from "../../core/skill.ts";
import type { Folder } from "../discover/tree.ts";
import type { Field } from "../parse/field.ts";
import type { GraderContext } from "./assertions/grading.ts";
import type { Inputs, SkillPlace } from "./inputs.ts";
import type { Harmless } from "./keys.ts";
import type { Losses } from "./losses.ts";
import type { SuiteSize } from "./size.ts";

/** What reading a suite needs of its skill, and gives to it. */
export type SuiteOwner = SkillPlace & Pick<AgentSkill, "name" | "suite" | "suiteCopy" | "diagnostics">;

/** What a format's reader adds to, and how it reaches the files around it. */
export interface SuiteContext extends GraderContext {
  suite: Suite;
  losses: Losses;
  inputs: Inputs;
  size: SuiteSize;
  harmless: Harmless;
  /** Every skill of the library. */
  skills: AgentSkill[];
  /** The suite file's folder, and the folders that its input paths may start from. */
  folder: Folder;
  bases: string[];
  /** The documents opened so far, whose unread keys are still to be named. */
  opened: Field[];
  /** Opens the suite's other files that match a glob from a folder, or reports at `field` that there is none. */
  openAll(glob: string, field?: Field, from?: string): Field[];
  /** The library's folder at a path from the suite's folder, if there is one. */
  folderAt(path: string): Folder | undefined;
}

/** What a suite outside the skills' folders says of its skill, besides a `skill` key. */
export interface Clues {
  /** Texts that hold its name. */
  hints?: string[];
  /** Prose that may name it among other things. */
  prose?: string;
}

export interface SuiteFormat {
  /** The keys that change neither a trial nor its grade. A key that `read` does not take is named unless it is one. */
  harmless: Harmless;
  /** Released versions did not read it, so a fault in such a file must not cost a skill the rest of its suite. */
  optional?: boolean;
  read(top: Field, context: SuiteContext): void;
  /** `beside` opens the files that match a glob from the suite's folder. */
  clues?(top: Field, beside: (glob: string) => Field[]): Clues;
}
