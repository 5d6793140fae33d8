// What stands between a skill and a rank or a tier: each cause, with the command or the edit that mends it.

import type { CatalogEntry } from "../../src/catalog/schema.ts";
import type { SkillDetail } from "../../src/publish/site/data.ts";
import { TIERS } from "../../src/score/words.ts";
import { type Caveat, isDemotedByResult, labelOf, PARTIAL, staleNotice, tierCaveat } from "../labels.tsx";
import { ELSEWHERE, profileName, type Ranking, type Rankings, type Row } from "../rankings.ts";
import { benchCommand, command } from "./commands.ts";

const MOST_ERRORS = 5;

/** `draft` writes what these lack. */
const UNWRITTEN = ["no-suite", "no-tasks", "no-prompts"];

export function noticesOf(row: Row, detail: SkillDetail, ranking: Ranking, rankings: Rankings): Caveat[] {
  const bench = benchCommand(row.id, ranking.profile);
  const stale = staleNotice(row);
  return [
    stale && { ...stale, meaning: stale.meaning.replace("`skillgauge bench`", bench) },
    row.measurement?.partial && { ...PARTIAL, meaning: `${PARTIAL.meaning} Run it in full: ${bench}.` },
    ...row.caveats.map(labelOf),
    unranked(row, detail, bench),
    tierNotice(row.entry, detail, rankings),
    detail.drafted_by !== null && {
      label: "Drafted suite",
      meaning: `${detail.drafted_by} wrote the suite and it is not marked as reviewed, so it counts towards no tier. Review ${suiteOf(detail)}, then remove its \`drafted_by\`.`,
    },
  ].filter((notice) => typeof notice === "object" && notice !== null);
}

function suiteOf({ suite_file: file }: SkillDetail): string {
  return file ? `\`${file}\`` : "its suite";
}

/** A stale result, and one under another profile, have notices of their own. */
function unranked({ id, rank, unmeasured, measurement }: Row, detail: SkillDetail, bench: string): Caveat | null {
  const reasons = [unmeasured.quality_uplift, unmeasured.trigger_accuracy, unmeasured.skill_score];
  // What `bench` alone would not mend comes first.
  const reason = reasons.find((each) => each && each.code !== "not-measured") ?? reasons.find(Boolean);
  if (rank !== null || !reason || measurement?.stale.length || reason.code === ELSEWHERE) return null;
  const { code, message } = reason;
  const cause = message.replace(/ (Run )?`skillgauge (draft|bench)`[^.]*\.$/, "");
  const needs = reason === unmeasured.trigger_accuracy ? "A score needs trigger accuracy. " : "";
  const step = (): string => {
    if (code === "manual-only") return "To have it ranked, remove `disable-model-invocation` from its frontmatter.";
    if (UNWRITTEN.includes(code)) return `${command("draft", id)} writes what is missing. Then run ${bench}.`;
    if (code === "suite-too-small" && !measurement?.partial)
      return `Add them to ${suiteOf(detail)}, or with ${command("draft", id, "--top-up")}. Then run ${bench}.`;
    return `Run ${bench}.`;
  };
  return { label: "Not ranked", meaning: `${needs}${cause} ${step()}` };
}

/** Tiers rest on the default profile, whichever is shown. */
function tierNotice(entry: CatalogEntry, detail: SkillDetail, rankings: Rankings): Caveat | null {
  const { id, tier, assigned_tier: assigned, tier_unmet: unmet } = entry;
  const [{ profile }] = rankings;
  const [model, bench] = [profileName(rankings[0], rankings), benchCommand(id, profile)];
  if (tier === null) {
    const errors = [...unmet, ...detail.errors.slice(0, MOST_ERRORS)].join(" ");
    return { label: "No tier", meaning: `${errors} Then confirm with ${command("check", id)}.` };
  }
  if (unmet.length > 0) {
    const step =
      tier === "verified"
        ? "Commit an update to the skill, or move it to `verified` in `tiers.yaml`."
        : `Mend that and run ${bench}, or take the skill off the \`${assigned}\` list in \`tiers.yaml\`.`;
    const where = isDemotedByResult(entry) ? ` on ${model}` : "";
    return {
      label: `Listed as ${TIERS[assigned]}, which does not hold${where}`,
      meaning: `${unmet.join(" ")} ${step}`,
    };
  }
  const caveat = tierCaveat(entry, model);
  const step =
    entry.tier_basis === "provisional"
      ? `More tasks may settle it: add some to ${suiteOf(detail)}, then run ${bench}.`
      : `Run ${bench}.`;
  return caveat && { ...caveat, meaning: `${caveat.meaning} ${step}` };
}
