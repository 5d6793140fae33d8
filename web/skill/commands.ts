import { badgePath } from "../../src/publish/site/data.ts";
import { skillHref } from "../route.ts";

/** One word to a POSIX shell, whatever it holds. */
export function shellQuote(word: string): string {
  return /^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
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
