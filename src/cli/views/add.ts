import { DASH, figure, plural } from "../../core/text.ts";
import type { AddedSkill, AddReport } from "../../install/add.ts";
import type { Review } from "../../install/review.ts";
import { verdictLabel } from "../../score/verdict-words.ts";
import { TIERS, withInterval } from "../../score/words.ts";
import { NEWLINE, note, style, warn } from "../terminal.ts";
import { caveatLines } from "./caveats.ts";

const ACTIONS = { installed: "Installed", updated: "Updated", replaced: "Replaced", unchanged: "Already installed:" };
const PLANNED = { ...ACTIONS, installed: "Would install", updated: "Would update", replaced: "Would replace" };
const SHOWN_NEEDS = 10;

export function addView({ skills, dry_run: dryRun }: AddReport): string {
  return skills.map((skill) => skillView(skill, dryRun)).join(NEWLINE.repeat(2));
}

export function restoreView({ skills, dry_run: dryRun }: AddReport): string {
  const changed = skills.filter(({ installs }) => installs.some(({ action }) => action !== "unchanged"));
  const summary = dryRun
    ? `${changed.length} of ${plural(skills.length, "skill")} would be restored.`
    : `${plural(skills.length, "skill")}, as the lock names them; ${changed.length} restored.`;
  return [...changed.flatMap((skill) => installLines(skill, dryRun)), summary].join(NEWLINE);
}

/** On stderr, before anything is installed. A hint's fix is for the skill's author, and is left out. */
export function showReview(name: string, { hints, needs }: Review): void {
  for (const { severity, code, file, line, message } of hints) {
    const text = `${name}/${file}:${line}: ${message} ${style("dim", `(${code})`)}`;
    if (severity === "note") note(`note: ${text}`);
    else warn(text);
  }
  if (needs.length === 0) return;
  const more = needs.length > SHOWN_NEEDS ? ` and ${needs.length - SHOWN_NEEDS} more` : "";
  warn(
    `${name} names files outside its folder, which are not installed: ${needs.slice(0, SHOWN_NEEDS).join(", ")}${more}.`,
  );
}

function installLines({ installs }: AddedSkill, dryRun: boolean): string[] {
  return installs.map(({ action, path }) => `${(dryRun ? PLANNED : ACTIONS)[action]} ${path}`);
}

function skillView(skill: AddedSkill, dryRun: boolean): string {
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
    ...installLines(skill, dryRun),
  ]
    .map((line) => line.trimEnd())
    .join(NEWLINE);
}

function tierText({ tier, tier_basis: basis, unmeasured }: AddedSkill): string {
  if (tier === null) return `${DASH} ${unmeasured.tier?.message}`;
  const label = Object.entries(TIERS).find(([key]) => key === tier)?.[1] ?? tier;
  return basis === null || basis === "measured" ? label : `${label} (${basis})`;
}
