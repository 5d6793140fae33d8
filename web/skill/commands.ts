import type { Profile } from "../../src/core/measurement.ts";
import { AGENT_DEFAULT, BUILTIN_RUNNER, IMPORTED_RUNNER } from "../../src/core/profile.ts";
import { badgePath } from "../../src/publish/site/data.ts";
import { skillHref } from "../route.ts";

/** One word to a POSIX shell, whatever it holds. */
export function shellQuote(word: string): string {
  return /^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** A command on one skill, run from the library's root, in the backticks that `Message` reads. */
export function command(name: string, id: string, ...flags: string[]): string {
  return `\`${["skillgauge", name, id.replace(/^-/, "./-"), ...flags].map(shellQuote).join(" ")}\``;
}

type Flags = Record<string, string | false | undefined>;

/** No server's address is published, so `URL` stands for it. */
function modelFlags({ runner, model }: Profile, more: Flags = {}): string[] {
  if (runner === IMPORTED_RUNNER) return [];
  const flags = {
    "--runner": runner !== BUILTIN_RUNNER && runner,
    "--model": model !== AGENT_DEFAULT && model,
    ...more,
    "--base-url": model.startsWith("compat:") && "URL",
  };
  return Object.entries(flags).flatMap(([flag, value]) => (value ? [flag, value] : []));
}

/** The command that measures a skill under a profile. It always names the judge, since the library may name another. */
export function benchCommand(id: string, profile: Profile | null): string {
  if (!profile) return command("bench", id);
  const { model, judge, grader } = profile;
  const judging = {
    "--judge": judge !== AGENT_DEFAULT && judge,
    "--grader": grader,
    "--judge-base-url": judge.startsWith("compat:") && !model.startsWith("compat:") && "URL",
  };
  return command("bench", id, ...modelFlags(profile, judging));
}

/** What mends a skill whose prompts go to these rivals under a profile. */
export function reclaimStep(id: string, rivals: string[], profile: Profile | null): string {
  const tune = command("tune", id, ...(profile ? modelFlags(profile) : []));
  return `Say in its description what sets it apart from ${rivals.join(", ")}, or run ${tune}.`;
}

/** The folder of the page at `address`, without its last slash. */
export function siteAddress(address: string): string {
  const { origin, pathname } = new URL(".", address);
  return origin + pathname.slice(0, -1);
}

export function installCommands(site: string, id: string, name: string): { add: string; curl: string } {
  const line = (...words: string[]): string => words.map(shellQuote).join(" ");
  return {
    add: line("skillgauge", "add", site, ...(id.startsWith("-") ? ["--"] : []), id),
    curl: `${line("curl", "-fsSL", `${site}/install.sh`)} | ${line("sh", "-s", "--", site, name)}`,
  };
}

export function badgeMarkdown(site: string, id: string): string {
  const base = site.replaceAll("(", "%28").replaceAll(")", "%29");
  return `[![Skill Score](${base}/${badgePath(id)})](${base}/${skillHref(id)})`;
}
