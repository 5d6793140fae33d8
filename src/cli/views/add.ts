import { DASH, figure } from "../../core/text.ts";
import type { AddedSkill, AddReport } from "../../install/add.ts";
import { verdictLabel } from "../../score/verdict-words.ts";
import { TIERS, withInterval } from "../../score/words.ts";
import { NEWLINE, style } from "../terminal.ts";
import { caveatLines } from "./caveats.ts";

const ACTIONS = { installed: "Installed", updated: "Updated", replaced: "Replaced", unchanged: "Already installed:" };

export function addView({ skills }: AddReport): string {
  return skills.map(skillView).join(NEWLINE.repeat(2));
}

function skillView(skill: AddedSkill): string {
  const { id, name, model, verdict, stale } = skill;
  const uplift = [
    withInterval(skill.quality_uplift, skill.uplift_interval),
    verdict && verdictLabel(verdict, skill.on_suite),
    skill.imported && "imported",
  ]
    .filter(Boolean)
    .join(", ");
  const facts = {
    Tier: tierText(skill),
    Score: `${figure(skill.skill_score)} ${skill.unmeasured.skill_score?.message ?? ""}`,
    ...(model !== null && {
      Uplift: stale.includes("uplift") ? `${DASH} stale` : uplift,
      Trigger: stale.includes("trigger") ? `${DASH} stale` : figure(skill.trigger_accuracy),
      Model: skill.partial ? `${model}, in a cut-down run` : model,
    }),
    ...(skill.has_scripts && { Scripts: "Yes. None was run, but an agent may run them: read them first." }),
  };
  return [
    style("bold", name) + (id === null || id === name || id === "." ? "" : ` (${id})`),
    ...Object.entries(facts).map(([title, text]) => `  ${title.padEnd(9)}${text}`),
    ...caveatLines(skill.caveats).map((line) => `  ${line}`),
    ...skill.installs.map(({ action, path }) => `${ACTIONS[action]} ${path}`),
  ]
    .map((line) => line.trimEnd())
    .join(NEWLINE);
}

function tierText({ tier, tier_basis: basis, unmeasured }: AddedSkill): string {
  if (tier === null) return `${DASH} ${unmeasured.tier?.message}`;
  const label = Object.entries(TIERS).find(([key]) => key === tier)?.[1] ?? tier;
  return basis === null || basis === "measured" ? label : `${label} (${basis})`;
}
