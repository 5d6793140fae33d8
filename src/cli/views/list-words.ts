import { DASH, plural } from "../../core/text.ts";
import { AGENTS } from "../../install/agents.ts";
import { type AgentSummary, type ListedSkill, type ListReport, USAGE_DAYS } from "../../install/list/report.ts";
import { suiteLabel } from "../../score/verdict-words.ts";

const STATES: Record<string, string | undefined> = {
  "over-budget": "over budget",
  manual: "manual",
  off: "switched off",
  shadowed: "shadowed",
  duplicate: "duplicate",
  unloadable: "not loaded",
};

export function agentLine({ agent, skills, listing_tokens: tokens, transcripts }: AgentSummary): string {
  const read = transcripts ? ` Uses are from ${plural(transcripts, "transcript")}.` : "";
  return `${AGENTS[agent].title}: ${plural(skills, "skill")}, ${plural(tokens, "token")} a turn.${read}`;
}

export function wasAsked({ skills }: ListReport, key: "uses" | "outdated"): boolean {
  return skills.some(({ unmeasured }) => unmeasured[key]?.code !== "not-asked");
}

export function usageNote(report: ListReport): string[] {
  const unknown = report.skills.filter(({ uses }) => uses === null);
  if (!wasAsked(report, "uses") || unknown.length === 0) return [];
  const subject = plural(unknown.length, "skill");
  return [
    `Uses are unknown for ${subject}: only Claude Code's and Codex's transcripts are read, and none from the last ${USAGE_DAYS} days covers them.`,
  ];
}

/** What the source said. */
export function measuredText({ tier, tier_basis: basis, verdict, on_suite: suite }: ListedSkill): string {
  const result = verdict === "inconclusive" && suite && suite.verdict !== "inconclusive" ? suiteLabel(suite) : verdict;
  const level = tier && tier !== "community" && basis && basis !== "measured" ? `${tier} (${basis})` : tier;
  return [result ?? (tier && "unmeasured"), level?.replace(" (unmeasured)", "")].filter(Boolean).join(", ") || DASH;
}

export function notesOf(skill: ListedSkill): string[] {
  const states = [...new Set(skill.listings.map(({ state }) => state))].flatMap((state) => {
    const agents = skill.listings.filter((each) => each.state === state).map(({ agent }) => agent);
    const where = agents.length === skill.listings.length ? "" : ` in ${agents.join(", ")}`;
    return STATES[state] ? `${STATES[state]}${where}` : [];
  });
  return [
    ...states,
    skill.modified && (skill.installed_by === "skills" ? "differs from its lock" : "edited"),
    skill.outdated && "outdated",
    skill.unmeasured.outdated?.code === "gone" && "gone from its source",
    (skill.link_target !== null || skill.other_paths.length > 0) && "linked",
    skill.similar.length > 0 &&
      `like ${skill.similar[0]}${skill.similar.length > 1 ? ` +${skill.similar.length - 1}` : ""}`,
    ...skill.caveats.map(({ code }) => `caveat: ${code}`),
  ].filter((note) => typeof note === "string");
}

export function caveatsOf({ skills }: ListReport): string[] {
  return [
    ...new Set(
      skills.flatMap(({ name, caveats }) => caveats.map(({ code, message }) => `${name} (${code}): ${message}`)),
    ),
  ];
}
