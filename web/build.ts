// One build of the site, as the page holds it. All that a page shows comes from the same one.

import { useLayoutEffect, useState } from "preact/hooks";
import type { Catalog } from "../src/catalog/schema.ts";
import { messageOf } from "../src/core/errors.ts";
import {
  BUILD_HEADER,
  type BuildEvent,
  CATALOG_SCRIPT,
  EVENTS_PATH,
  type SiteBoot,
  type Stamped,
} from "../src/publish/site/data.ts";
import { cached, type Loaded, loadScript } from "./load.ts";
import { type Rankings, rankingsOf } from "./rankings.ts";

export interface Build {
  boot: SiteBoot;
  catalog: Catalog;
  rankings: Rankings;
  /**
   * Loads a data file. If it is gone or has another stamp, the site has been rebuilt: the page then moves to the new
   * build as a whole, and this never settles.
   */
  data<T>(path: string, stamp?: string): Promise<T>;
}

interface Fetched {
  text: string;
  /** Only `serve` names its builds. */
  id: string | null;
}

async function fetchCatalog(): Promise<Fetched> {
  if (location.protocol === "file:") return { text: await loadScript(`${CATALOG_SCRIPT}?v=${Date.now()}`), id: null };
  const response = await fetch("catalog.json", { cache: "no-cache" });
  if (!response.ok) throw new Error(`catalog.json answered ${response.status}.`);
  return { text: await response.text(), id: response.headers.get(BUILD_HEADER) };
}

function buildOf(boot: SiteBoot, catalog: Catalog, isReplaced: () => Promise<boolean>): Build {
  const files = new Map<string, Promise<unknown>>();
  // A cache may hold an earlier build's file under the same name.
  const since = Date.now();
  const load = async <T>(path: string, stamp?: string): Promise<T> => {
    try {
      const value = JSON.parse(await loadScript(stamp === undefined ? path : `${path}?v=${since}`));
      if (stamp === undefined || (value as Stamped).stamp === stamp) return value;
      throw new Error("The site is being updated.");
    } catch (error) {
      if (await isReplaced()) return new Promise(() => {});
      throw error;
    }
  };
  return {
    boot,
    catalog,
    rankings: rankingsOf(catalog),
    data: (path, stamp) => cached(files, path, () => load(path, stamp)),
  };
}

/** Listens only while the tab is in view, since a browser allows six connections to a server in all. */
function followServer(listener: (event: BuildEvent) => void): void {
  let source: EventSource | undefined;
  const connect = (): void => {
    source?.close();
    if (document.hidden) return;
    source = new EventSource(EVENTS_PATH);
    source.onmessage = ({ data }) => listener(JSON.parse(data));
  };
  document.addEventListener("visibilitychange", connect);
  connect();
}

/** The newest build that the page knows of, and what `serve` last said of the library. */
export function useBuild(boot: SiteBoot): Loaded<Build> & { event?: BuildEvent } {
  const [loaded, setLoaded] = useState<Loaded<Build>>({});
  const [event, setEvent] = useState<BuildEvent>();
  useLayoutEffect(() => {
    let last: Fetched | undefined;
    let queue = Promise.resolve();
    const load = async (): Promise<void> => {
      const next = await fetchCatalog();
      if (next.text === last?.text && next.id === last.id) return;
      const value = buildOf(boot, JSON.parse(next.text), () => refresh().then(() => last !== next));
      last = next;
      setLoaded({ value });
    };
    const refresh = (): Promise<void> => {
      queue = queue.then(load).catch((error: unknown) => void (last ?? setLoaded({ error: messageOf(error) })));
      return queue;
    };
    const hear = (heard: BuildEvent): void => {
      setEvent(heard);
      if (heard.build !== last?.id) refresh();
    };
    refresh().then(() => boot.live && followServer(hear));
  }, []);
  return { ...loaded, event };
}
