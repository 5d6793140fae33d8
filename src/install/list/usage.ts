import { createReadStream, readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { createInterface } from "node:readline";
import { messageOf, orElse } from "../../core/errors.ts";
import { groupBy } from "../../core/lists.ts";
import { plural } from "../../core/text.ts";
import type { AgentName } from "../agents.ts";
import { AGENT_NAMES } from "../agents.ts";
import { agentHome } from "../loaded/roots.ts";
import { realPath } from "../paths.ts";
import type { SourceOptions } from "../source.ts";
import { type Row, settle, USAGE_DAYS } from "./report.ts";
import { type Activation, TRANSCRIPTS } from "./transcripts.ts";

const DAY_MS = 24 * 3600 * 1000;
const NO_TRANSCRIPTS = {
  code: "no-transcripts",
  message: `No agent that loads it has a transcript of the last ${USAGE_DAYS} days. Only Claude Code's and Codex's are read.`,
};

/** Sets each skill's `uses`, and gives the number of transcripts that each agent has. Nothing of them is kept. */
export async function countUses(rows: Row[], options: SourceOptions): Promise<Map<AgentName, number>> {
  const since = Date.now() - USAGE_DAYS * DAY_MS;
  const transcripts = new Map<AgentName, number>();
  const uses = new Map<Row, Set<string>>();
  for (const agent of AGENT_NAMES) {
    const own = rows.filter(({ skill }) => skill.agents.includes(agent));
    const read = own.length > 0 ? await readTranscripts(agent, since, options) : null;
    if (!read) continue;
    transcripts.set(agent, read.count);
    for (const row of read.count > 0 ? own : []) uses.set(row, uses.get(row) ?? new Set());
    for (const [folder, events] of groupBy(read.activations, (event) => event.folder)) {
      const row = rowAt(folder, own);
      for (const { id } of events) if (row) uses.get(row)?.add(id);
    }
  }
  for (const row of rows) settle(row.skill, "uses", uses.get(row)?.size ?? NO_TRANSCRIPTS);
  return transcripts;
}

async function readTranscripts(
  agent: AgentName,
  since: number,
  options: SourceOptions,
): Promise<{ count: number; activations: Activation[] } | null> {
  const format = TRANSCRIPTS[agent];
  if (!format) return null;
  const files = format.folders
    .map((folder) => join(agentHome(agent, options), folder))
    .flatMap((folder) => orElse(() => readdirSync(folder, { recursive: true, withFileTypes: true }), []))
    .filter((entry) => entry.isFile() && /\.jsonl(\.\w+)?$/.test(entry.name))
    .map(({ parentPath, name }) => join(parentPath, name))
    .filter((file) => {
      const stats = orElse(() => statSync(file), null);
      return stats !== null && stats.size > 0 && stats.mtimeMs >= since;
    });
  const activations: Activation[] = [];
  const unread: string[] = [];
  for (const file of files) {
    try {
      if (!file.endsWith(".jsonl")) throw new Error("it is not plain JSON Lines");
      const read = format.reader(options.home);
      for await (const line of createInterface({ input: createReadStream(file, { signal: options.signal }) }))
        activations.push(...read(line).filter(({ time }) => time >= since));
    } catch (error) {
      options.signal?.throwIfAborted();
      unread.push(`${file}: ${messageOf(error)}`);
    }
  }
  if (unread.length > 0)
    options.warn(
      `Uses may be too low: ${plural(unread.length, "transcript")} could not be read, such as ${unread[0]}.`,
    );
  return { count: files.length - unread.length, activations };
}

/** A plugin's folder changes with its version, and a project's with each worktree, so there the folder's name decides. */
function rowAt(folder: string, rows: Row[]): Row | undefined {
  const real = realPath(folder);
  const plugin = /[/\\]plugins[/\\]cache[/\\]([^/\\]+)[/\\]([^/\\]+)/.exec(folder);
  const named = rows.filter(
    ({ skill, places }) =>
      skill.shadowed_by === null && places.some((place) => basename(place.folder) === basename(folder)),
  );
  const exact = rows.find(({ places }) => places[0].real === real);
  if (exact || !plugin) return exact ?? named.find(({ skill }) => skill.scope !== "user");
  const inPlugin = rows.filter(({ skill }) => skill.source === `${plugin[2]}@${plugin[1]}`);
  return inPlugin.length === 1 && !/[/\\]skills[/\\]/.test(folder)
    ? inPlugin[0]
    : inPlugin.find((row) => named.includes(row));
}
