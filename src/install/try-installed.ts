import { readdirSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { SKILL_FILE } from "../catalog/bundle.ts";
import { folderName } from "../catalog/discovery.ts";
import { orElse, SkillgaugeError } from "../core/errors.ts";
import { writeFileAtomic, writeJsonAtomic } from "../core/files.ts";
import { groupBy } from "../core/lists.ts";
import type { Suite } from "../core/skill.ts";
import { plural } from "../core/text.ts";
import { loadSkillFolder } from "../library/library.ts";
import { withTemporaryFolders } from "../workspace/temporary-folders.ts";
import { AGENTS } from "./agents.ts";
import { type ListOptions, readRows } from "./list/list.ts";
import type { Listing } from "./loaded/listing.ts";
import { isShown } from "./loaded/listing.ts";
import { bySource, offerFor, withLockedSource } from "./locked-source.ts";
import type { Installed } from "./locks.ts";
import type { Surroundings } from "./paths.ts";
import type { Staged } from "./try-source.ts";

interface Options extends ListOptions {
  /** Absolute. By default, a folder in the user's cache. */
  out?: string;
  /** Where the prompts come from: the skills and their sources alone, those and a draft, or a file. */
  prompts: "own" | "draft" | "file";
  notice: (message: string) => void;
}

interface Member {
  listing: Listing;
  /** Unique, and valid as a name and as a folder's. */
  id: string;
  installed?: Installed;
  suite?: Suite | null;
}

/** Runs `work` on copies of the skills that one agent lists here, so that each has its real neighbours for rivals. */
export async function withInstalledSkills<T>(
  names: string[],
  options: Options,
  work: (staged: Staged) => Promise<T>,
): Promise<T> {
  const members = readMembers(options);
  const chosen = names.length > 0 ? names.flatMap((name) => named(members, name)) : members;
  if (options.prompts !== "file") await findSuites(chosen, options);
  if (options.prompts === "own" && !chosen.some(({ suite }) => suite?.prompts.length)) {
    const hint = "Add --draft to have the model write some, or name one skill and give yours with --suite FILE.";
    throw new SkillgaugeError(
      "no-suite",
      "None of those skills has trigger prompts, in its folder or its source.",
      hint,
    );
  }
  return withTemporaryFolders(async ({ workspace }) => {
    writeFileAtomic(join(workspace, "skillgauge.yaml"), "");
    for (const member of members) writeCopy(join(workspace, member.id), member);
    const paths = names.length > 0 ? chosen.map(({ id }) => join(workspace, id)) : [workspace];
    return work({ paths, out: options.out ?? clearedCache(options) });
  });
}

function readMembers(options: Options): Member[] {
  const { rows, listings } = readRows(options);
  const { agent, skills = [] } = listings.find((each) => each.skills.some(isShown)) ?? {};
  if (!agent)
    throw new SkillgaugeError(
      "no-skills",
      "No agent lists a skill here.",
      "`skillgauge list` shows what is installed.",
    );
  const installed = new Map(rows.map((row) => [row.places[0].real, row.installed]));
  const taken = new Set<string>();
  // A file with no frontmatter may be a link to anything of the user's, and must not reach a model.
  const described = skills.filter(isShown).filter(({ name, frontmatter }) => {
    if (!frontmatter.description) options.warn(`${name} has no description, and is left out.`);
    return frontmatter.description;
  });
  const members = described.map((listing): Member => {
    const base = folderName({ id: listing.name, name: listing.name });
    let id = base;
    for (let copy = 2; taken.has(id); copy++) id = `${base}-${copy}`;
    taken.add(id);
    return { listing, id, installed: installed.get(listing.real) };
  });
  const { title } = AGENTS[agent];
  options.notice(`${title} lists ${plural(members.length, "skill")} here. Each is tried beside the ten most like it.`);
  const hidden = members.filter(({ listing }) => listing.state === "over-budget").length;
  if (hidden > 0)
    options.warn(
      `${plural(hidden, "description is", "descriptions are")} past ${title}'s budget, and tried all the same.`,
    );
  for (const same of groupBy(members, ({ listing }) => listing.description).values()) {
    const cause =
      "have the same description, so no agent can choose between them. They are not tried against each other";
    if (same.length > 1) options.warn(`${same.map(({ id }) => id).join(" and ")} ${cause}.`);
  }
  return members;
}

function named(members: Member[], name: string): Member[] {
  const found = members.filter(({ id, listing }) => id === name || listing.name === name);
  if (found.length > 0) return found;
  const hint = "`skillgauge list` shows the names, and --agent picks another agent.";
  throw new SkillgaugeError("unknown-skill", `That agent lists no skill called "${name}" here.`, hint);
}

/** `add` installs no suite, so a skill with none in its folder takes the one in its repository or library. */
async function findSuites(members: Member[], options: Options): Promise<void> {
  const warn = (error: unknown): null => {
    if (!(error instanceof SkillgaugeError) || options.signal?.aborted) throw error;
    options.warn(`${error.message} No prompts were read there.`);
    return null;
  };
  for (const member of members) {
    const skill = await loadSkillFolder(member.listing.real).catch(warn);
    for (const { severity, code, file, message } of skill?.diagnostics ?? [])
      if (severity === "error" && code.startsWith("suite-"))
        options.warn(`${join(member.listing.folder, file)}: ${message}`);
    member.suite = skill?.suite;
  }
  const lacking = members.flatMap((member) =>
    member.installed && !member.suite?.prompts.length ? { ...member.installed, member } : [],
  );
  // A site publishes no suite.
  const inLibraries = lacking.filter(({ entry }) => entry.commit !== null || !/^https?:/i.test(entry.source));
  for (const group of bySource(inLibraries, true)) {
    await withLockedSource(group[0], { ...options, pinned: true, warn: () => undefined }, async (source) => {
      for (const { entry, member } of group) member.suite = offerFor(source, entry)?.skill?.suite;
    }).catch(warn);
  }
}

function writeCopy(folder: string, { id, listing, suite }: Member): void {
  const text = `---\nname: ${JSON.stringify(id)}\ndescription: ${JSON.stringify(listing.description)}\n---\n\n${listing.body}\n`;
  writeFileAtomic(join(folder, SKILL_FILE), text);
  if (!suite?.prompts.length) return;
  const side = (wanted: boolean): string[] =>
    suite.prompts.flatMap(({ prompt, shouldTrigger }) => (shouldTrigger === wanted ? prompt : []));
  const prompts = {
    drafted_by: suite.draftedBy ?? undefined,
    should_trigger: side(true),
    should_not_trigger: side(false),
  };
  writeJsonAtomic(join(folder, "benchmarks/prompts.json"), prompts);
}

/** The last run's drafts and measurements were for its own neighbours. Its replies stay, so none is bought twice. */
function clearedCache({ home, env }: Surroundings): string {
  const folder = resolve(home, env.XDG_CACHE_HOME || ".cache", "skillgauge", "installed");
  for (const name of orElse(() => readdirSync(folder), []))
    if (name !== ".skillgauge") rmSync(join(folder, name), { recursive: true, force: true });
  return folder;
}
