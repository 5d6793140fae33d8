import { SkillgaugeError } from "../core/errors.ts";
import { canonicalJson } from "../core/json.ts";
import { type AddReport, addedSkill, type InstallOptions, install, noneRefused, type SkillPlacement } from "./add.ts";
import { figuresIn } from "./figures.ts";
import { fingerprintsOf, isIntact } from "./installed.ts";
import { bySource, offerFor, withLockedSource } from "./locked-source.ts";
import { nearestLocks, noLock, readInstalled, requireConfined, type Selection, select, warnIfGlobal } from "./locks.ts";
import { shellWord } from "./paths.ts";
import { review } from "./review.ts";

/** Installs exactly what a lock names: the project's or, with the scope `user`, the user's. It leaves the lock as it is. */
export async function restore(options: InstallOptions & Selection): Promise<AddReport> {
  const locks = nearestLocks(options);
  const forUser = options.scope === "user";
  const named = select(
    readInstalled(locks, options).filter(({ lock }) => forUser || lock.scope === "project"),
    options,
  );
  if (forUser && named.length === 0)
    throw new SkillgaugeError(
      "no-lock",
      "No global install is recorded.",
      "Name a source: skillgauge add SOURCE --global.",
    );
  if (!forUser && !locks.some(({ scope }) => scope === "project"))
    throw noLock(options, "Name a source: skillgauge add SOURCE. With --global, your own skills are restored.");
  for (const each of named) requireConfined(each, options, options);

  const all = named.map((each) => ({ ...each, skill: addedSkill(figuresIn(each.entry), options) }));
  const skills = all.map(({ skill }) => skill);
  const placements: SkillPlacement[] = [];
  const intact = new Set(all.filter(({ target, entry }) => isIntact(target, entry.files)));
  for (const each of intact) placements.push({ ...each, files: null });
  for (const { skill, entry } of all) skill.digest = entry.digest;
  const wanted = all.filter((each) => !intact.has(each));
  for (const group of bySource(wanted, true)) {
    if (!noneRefused(skills)) break;
    await withLockedSource(group[0], { ...options, pinned: true }, async (source) => {
      for (const each of group) {
        const { entry, skill } = each;
        const offer = offerFor(source, entry);
        const files = offer && (offer.listed?.digest ?? entry.digest) === entry.digest ? await offer.fetch() : null;
        if (offer && files && canonicalJson(fingerprintsOf(files)) === canonicalJson(entry.files)) {
          Object.assign(skill, review(offer, files));
          placements.push({ ...each, files });
          warnIfGlobal(each, options);
          continue;
        }
        const message = `${entry.source} no longer has the version of ${entry.name} that the lock names.`;
        const command = `skillgauge ${offer ? "update" : "remove"} ${shellWord(entry.name)}`;
        const hint = `Run \`${command}\`. Only a git source keeps its earlier versions.`;
        skill.refused = { code: "digest-mismatch", message, hint };
      }
    });
  }
  return install(skills, placements, { source: null, commit: null }, options);
}
