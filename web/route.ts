import { useLayoutEffect, useState } from "preact/hooks";

/** Routes live in the fragment, so the site needs no rewrite rule and works under any sub-path. */
export interface Route {
  path: string;
  query: URLSearchParams;
}

type Query = Record<string, string | number | null | undefined>;

const SKILL = "/skill/";

function parseRoute(hash: string): Route {
  const [, path = "", query] = /^#?([^?]*)\??(.*)$/s.exec(hash) ?? [];
  return { path: decoded(path) || "/", query: new URLSearchParams(query) };
}

function decoded(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

export function href(path: string, query: Query = {}): string {
  const given = Object.entries(query).flatMap(([key, value]) => (value ? [[key, String(value)]] : []));
  // Brackets are escaped so that the address survives inside a Markdown link.
  const escaped = path.split("/").map(encodeURIComponent).join("/").replaceAll("(", "%28").replaceAll(")", "%29");
  return `#${escaped}${given.length > 0 ? `?${new URLSearchParams(given)}` : ""}`;
}

export function skillHref(id: string, query?: Query): string {
  return href(SKILL + id, query);
}

export function skillIdOf({ path }: Route): string | null {
  return path.startsWith(SKILL) ? path.slice(SKILL.length) : null;
}

function current(): Route {
  return parseRoute(location.hash);
}

/** This page's address with some parameters changed. */
export function hrefWith(changes: Query): string {
  const { path, query } = current();
  return href(path, { ...Object.fromEntries(query), ...changes });
}

/** Changes parameters without adding to the history, so that Back leaves the page instead of undoing each keystroke. */
export function setQuery(changes: Query): void {
  history.replaceState(history.state, "", hrefWith({ at: null, ...changes }));
  dispatchEvent(new Event("hashchange"));
}

/** Adds a place on this page to the history. The reader's focus and scroll position stay as they are. */
export function pushAddress(address: string): void {
  if (address !== location.hash) history.pushState("seen", "", address);
  dispatchEvent(new Event("hashchange"));
}

export function useRoute(): Route {
  const [route, setRoute] = useState(current);
  useLayoutEffect(() => {
    const update = (): void => setRoute(current());
    // A link to the current address raises no event, yet the reader expects to be taken there again.
    const repeat = ({ target, defaultPrevented }: Event): void => {
      if (defaultPrevented || !(target instanceof Element) || target.closest("a")?.href !== location.href) return;
      history.replaceState(null, "");
      update();
    };
    const listening = new AbortController();
    addEventListener("hashchange", update, { signal: listening.signal });
    addEventListener("click", repeat, { signal: listening.signal });
    return () => listening.abort();
  }, []);
  return route;
}

let loading = true;

/** Once a page has its content: go to the section that `?at=` names, or to the top. Back keeps the browser's place. */
export function useArrival(route: Route, title: string, ready = true): void {
  useLayoutEffect(() => {
    document.title = title;
  }, [title]);
  useLayoutEffect(() => {
    if (!ready) return;
    const section = document.getElementById(route.query.get("at") ?? "");
    // After a reload the browser cannot restore a place in content that was not there yet.
    const first = loading;
    loading = false;
    if (history.state !== null && !(first && section)) return;
    history.replaceState("seen", "");
    if (section) section.scrollIntoView();
    else scrollTo(0, 0);
    if (first && !section) return;
    (section ?? document.querySelector("main"))?.focus({ preventScroll: true });
  }, [route, ready]);
}
