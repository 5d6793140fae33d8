import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { SKILL_FILE } from "../catalog/bundle.ts";
import { SkillgaugeError } from "../core/errors.ts";
import { ROOT_MARKERS } from "../library/discover/targets.ts";
import { withTemporaryFolders } from "../workspace/temporary-folders.ts";
import { openSource } from "./open-source.ts";
import { fetchChecked } from "./place.ts";
import { type OnReview, review } from "./review.ts";
import { choose, type SourceOptions } from "./source.ts";
import { writeFiles } from "./swap.ts";

/** Skills laid out for `bench`, and a folder for its output. */
export interface Staged {
  paths: string[];
  out: string;
}

interface TryOptions extends SourceOptions {
  /** Whether the run needs the suite that the source has for the skill. */
  ownSuite: boolean;
  onReview: OnReview;
}

/** Runs `work` on a source's skills without installing them. All that was fetched or written is then deleted. */
export async function withSourceSkills<T>(
  address: string,
  names: string[],
  options: TryOptions,
  work: (staged: Staged) => Promise<T>,
): Promise<T> {
  const source = await openSource(address, { ...options, dryRun: true });
  try {
    return await withTemporaryFolders(async ({ workspace, scratch }) => {
      const paths: string[] = [];
      // The source's own settings name a model and tools. With the user's suite, neither is used.
      writeFileSync(join(workspace, "skillgauge.yaml"), "");
      for (const offer of choose(source, names, false, "Name the one to try with --skill NAME.")) {
        if (options.ownSuite && !offer.skill?.suite) {
          const hint = "Give your own tasks with --suite FILE, or have the model write some with --draft.";
          throw new SkillgaugeError("no-suite", `${source.label} has no suite for ${offer.name}.`, hint);
        }
        const { files, refused } = await fetchChecked(offer);
        if (refused) throw new SkillgaugeError(refused.code, refused.message, refused.hint);
        options.onReview(offer.name, review(offer, files));
        if (options.ownSuite && offer.skill) {
          paths.push(offer.skill.directory);
          continue;
        }
        const folder = join(workspace, offer.folder);
        if (paths.includes(join(folder, SKILL_FILE)))
          throw new SkillgaugeError(
            "name-clash",
            `Two of the skills are called ${offer.folder}.`,
            "Try one at a time.",
          );
        writeFiles(
          folder,
          files.filter(({ path }) => !ROOT_MARKERS.includes(path.split("/")[0]?.toLowerCase() ?? "")),
        );
        paths.push(join(folder, SKILL_FILE));
      }
      return work({ paths, out: scratch });
    });
  } finally {
    source.close?.();
  }
}
