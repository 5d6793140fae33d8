import { bundleDigest } from "../../catalog/bundle.ts";
import { SkillgaugeError } from "../../core/errors.ts";
import { groupBy } from "../../core/lists.ts";
import type { Reason } from "../../core/measurement.ts";
import { figuresOf } from "../figures.ts";
import { bySource, offerFor, withLockedSource } from "../locked-source.ts";
import { openSource } from "../open-source.ts";
import type { SourceOptions } from "../source.ts";
import { type ListedSkill, type Row, setFigures, settle } from "./report.ts";
import { matchesHash } from "./skills-cli.ts";

const GONE: Reason = { code: "gone", message: "Its source no longer has it." };
const DAMAGED: Reason = { code: "digest-mismatch", message: "Its download does not match the site's index." };

/** Sets each skill's `outdated`. A source that cannot be read leaves its skills' `null`, and stops no other. */
export async function askSources(rows: Row[], options: SourceOptions): Promise<void> {
  // What a source says of its other skills' files is no concern of this list.
  const quiet = { ...options, dryRun: true, warn: (): void => undefined };
  const ask = async (group: { skill: ListedSkill }[], work: () => Promise<void>): Promise<void> => {
    try {
      await work();
    } catch (error) {
      if (!(error instanceof SkillgaugeError) || options.signal?.aborted) throw error;
      const reason = { code: error.code, message: error.message };
      for (const { skill } of group) if (skill.outdated === null) settle(skill, "outdated", reason);
      options.warn(`${error.message} Whether its skills are outdated is unknown.`);
    }
  };
  const own = bySource(rows.flatMap(({ skill, installed }) => (installed ? { ...installed, skill } : []))).map(
    (group) =>
      ask(group, () =>
        withLockedSource(group[0], quiet, async (source) => {
          for (const { entry, skill } of group) {
            const offer = offerFor(source, entry);
            const files = offer && !offer.listed ? await offer.fetch() : null;
            const digest = offer?.listed?.digest ?? (files && bundleDigest(files));
            settle(skill, "outdated", digest ? digest !== entry.digest : offer ? DAMAGED : GONE);
            if (offer && digest === entry.digest) setFigures(skill, figuresOf(offer));
          }
        }),
      ),
  );
  const foreign = rows.flatMap(({ skill, foreign: entry }) =>
    entry?.address ? { skill, entry, address: entry.address } : [],
  );
  const others = [...groupBy(foreign, ({ address }) => address)].map(([address, group]) =>
    ask(group, async () => {
      const source = await openSource(address, quiet);
      try {
        for (const { entry, skill } of group) {
          const offers = source.offers.filter(({ name }) => name === entry.name);
          const matches = offers.map((offer) => (offer.skill ? matchesHash(offer.skill.directory, entry) : null));
          const same = offers[matches.indexOf(true)];
          if (!matches.includes(null)) settle(skill, "outdated", offers.length > 0 ? !same : GONE);
          if (same) setFigures(skill, figuresOf(same));
        }
      } finally {
        source.close?.();
      }
    }),
  );
  await Promise.all([...own, ...others]);
}
