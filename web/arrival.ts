// Where the reader is put on coming to a page, and on coming back to it.

import { useLayoutEffect } from "preact/hooks";

/** The link by which the reader left an entry of the history, which keeps it as its state. */
interface Departure {
  href: string;
  /** Among the links with that address. */
  index: number;
  section: string;
  scroll: number;
}

function linksTo(href: string): HTMLAnchorElement[] {
  return [...document.querySelectorAll("a")].filter((link) => link.getAttribute("href") === href);
}

export function recordDeparture(link: HTMLAnchorElement): void {
  const href = link.getAttribute("href") ?? "";
  const section = link.closest("section[id]")?.id ?? "";
  const departure: Departure = { href, index: linksTo(href).indexOf(link), section, scroll: scrollY };
  history.replaceState(departure, "");
}

/** Whether the reader has come back to this page after leaving it by a link. */
export function isReturn(): boolean {
  return typeof history.state?.href === "string";
}

function restore({ href, index, section, scroll }: Departure): void {
  scrollTo(0, scroll);
  const link = linksTo(href)[index];
  (link?.checkVisibility() ? link : document.getElementById(section))?.focus({ preventScroll: true });
}

let loading = true;

/**
 * Once a page has its content: go to the section that `?at=` names, or to `otherwise` if that is not there, or to the
 * top. Back returns to the link that was followed.
 */
export function useArrival(route: { query: URLSearchParams }, title: string, ready = true, otherwise = ""): void {
  useLayoutEffect(() => {
    document.title = title;
  }, [title]);
  useLayoutEffect(() => {
    if (!ready) return;
    const section = document.getElementById(route.query.get("at") ?? "") ?? document.getElementById(otherwise);
    // After a reload the browser cannot restore a place in content that was not there yet.
    const first = loading;
    loading = false;
    if (isReturn() && !first) return restore(history.state);
    if (history.state !== null && !(first && section)) return;
    history.replaceState("seen", "");
    if (section) section.scrollIntoView();
    else scrollTo(0, 0);
    if (first && !section) return;
    (section ?? document.querySelector("main"))?.focus({ preventScroll: true });
  }, [route, ready]);
}
