import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { type CatalogOptions, openCatalog } from "../../catalog/catalog.ts";
import { DISCOVERY_FOLDER, entryFinder, INDEX_PATH, type IndexEntry } from "../../catalog/discovery.ts";
import type { Summaries } from "../../catalog/profiles.ts";
import type { Catalog } from "../../catalog/schema.ts";
import { linesOf, messageOf, SkillgaugeError } from "../../core/errors.ts";
import { messagesTo } from "../../core/events.ts";
import { buildSite } from "../site/build.ts";
import type { BuildEvent } from "../site/data.ts";
import { reuseFrom, type Sources } from "../site/reuse.ts";
import { fileResponder, type Responder } from "./files.ts";
import { watchFolders } from "./watch.ts";

interface Options extends Omit<CatalogOptions, "now"> {
  /** Where the site is built. */
  folder: string;
  watched: string[];
  now: () => Date;
  warn: (message: string) => void;
}

interface Build {
  id: string;
  catalog: Catalog;
  /** Skill ids by the route of their archives. */
  archives: Map<string, string>;
  respond: Responder;
  /** What spares the next build from working on the skills that have not changed. */
  sources: Sources;
  summaries: Summaries;
}

export interface LiveSite {
  /** The last that succeeded. */
  readonly build: Build;
  /** Tells `listener` the state now and after each attempt at a build, until the signal or `close`. */
  follow(signal: AbortSignal, listener: (state: BuildEvent) => void): Promise<void>;
  close(): Promise<void>;
}

/** An editor's save and a checkout are several changes, which share a build. */
const SETTLE_MS = 50;

/** Builds the site, and again after each change. Only the first build throws: a later failure leaves the last in place. */
export async function liveSite(target: string, options: Options): Promise<LiveSite> {
  const listeners = new Set<(state: BuildEvent) => void>();
  const closed = new AbortController();
  let build: Build;
  let state: BuildEvent;
  let queue: Promise<void> = Promise.resolve();
  let waiting = false;

  const attempt = async (isFirst: boolean): Promise<void> => {
    const problems: string[] = [];
    let failed = false;
    try {
      build = await buildOnce(target, options, (message) => problems.push(message), build);
    } catch (error) {
      if (isFirst) throw error;
      failed = true;
      const cause = error instanceof SkillgaugeError ? linesOf(error).join(" ") : messageOf(error);
      problems.push(`The site was not updated. ${cause}`);
    }
    // Only news is printed, so that a log kept inside the library cannot start build after build.
    for (const problem of problems) if (isFirst || !state.problems.includes(problem)) options.warn(problem);
    state = { build: build.id, failed, problems };
    for (const listener of listeners) listener(state);
  };
  const changed = (): void => {
    if (waiting) return;
    waiting = true;
    queue = Promise.all([queue, setTimeout(SETTLE_MS)]).then(async () => {
      waiting = false;
      if (!closed.signal.aborted) await attempt(false);
    });
  };

  const watching = watchFolders(options.watched, changed, options.warn);
  const close = async (): Promise<void> => {
    closed.abort();
    await (await watching)();
    await queue;
  };
  const first = watching.then(() => attempt(true));
  queue = first.catch(() => closed.abort());
  await first.catch(async (error: unknown) => {
    await close();
    throw error;
  });
  return {
    get build() {
      return build;
    },
    async follow(signal, listener) {
      const ended = AbortSignal.any([signal, closed.signal]);
      listener(state);
      listeners.add(listener);
      if (!ended.aborted) await once(ended, "abort");
      listeners.delete(listener);
    },
    close,
  };
}

async function buildOnce(
  target: string,
  options: Options,
  say: (message: string) => void,
  last?: Build,
): Promise<Build> {
  const { folder } = options;
  const [sources, summaries]: [Sources, Summaries] = [new Map(), last?.summaries ?? new Map()];
  const opened = await openCatalog(target, { ...options, summaries, now: options.now(), onEvent: messagesTo(say) });
  await buildSite({
    ...opened,
    dest: folder,
    live: true,
    warn: say,
    reuse: reuseFrom(folder, last?.sources ?? new Map(), sources),
  });
  const { catalog } = opened;
  const index = JSON.parse(readFileSync(join(folder, INDEX_PATH), "utf8")) as { skills: IndexEntry[] };
  const entryOf = entryFinder(index.skills, catalog.skills);
  const archives = catalog.skills.flatMap((skill): [string, string][] => {
    const entry = entryOf(skill);
    return entry ? [[`/${DISCOVERY_FOLDER}/${entry.url}`, skill.id]] : [];
  });
  return { id: randomUUID(), catalog, archives: new Map(archives), respond: fileResponder(folder), sources, summaries };
}
