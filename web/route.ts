import { useLayoutEffect, useState } from "preact/hooks";
import { recordDeparture } from "./arrival.ts";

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
  const readable = String(new URLSearchParams(given)).replace(/%(2F|3A|7E)/g, decodeURIComponent);
  return `#${escaped}${readable && `?${readable}`}`;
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
  history.replaceState(history.state && "seen", "", hrefWith({ at: null, ...changes }));
  dispatchEvent(new Event("hashchange"));
}

/** Adds a place on this page to the history. The reader's focus and scroll position stay as they are. */
export function pushAddress(address: string): void {
  history.replaceState("seen", "");
  if (address !== location.hash) history.pushState("seen", "", address);
  dispatchEvent(new Event("hashchange"));
}

export function useRoute(): Route {
  const [route, setRoute] = useState(current);
  useLayoutEffect(() => {
    const update = (): void => setRoute(current());
    const follow = ({ target, defaultPrevented }: Event): void => {
      const link = target instanceof Element ? target.closest("a") : null;
      if (defaultPrevented || !link?.getAttribute("href")?.startsWith("#")) return;
      // A link to the current address raises no event, yet the reader expects to be taken there again.
      if (link.href === location.href) {
        history.replaceState(null, "");
        update();
      } else recordDeparture(link);
    };
    const listening = new AbortController();
    addEventListener("hashchange", update, { signal: listening.signal });
    addEventListener("click", follow, { signal: listening.signal });
    return () => listening.abort();
  }, []);
  return route;
}

/** Writes a default into the address, so that a shared link shows the same after the default has changed. */
export function useNamed(route: Route, parameter: string, value: string | undefined, replace = false): void {
  useLayoutEffect(() => {
    const { query } = current();
    if (value && (replace ? query.get(parameter) !== value : !query.get(parameter)))
      setQuery({ [parameter]: value, at: query.get("at") });
  }, [route, value]);
}
