import { type ComponentChildren, render, type VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Boot } from "../src/publish/site/data.ts";
import { useArrival } from "./arrival.ts";
import { href, type Route } from "./route.ts";

/** Draws the page from the data that the build wrote into it. */
export function start<B extends Boot>(App: (props: { boot: B }) => VNode): void {
  const boot: B = JSON.parse(document.getElementById("boot")?.textContent ?? "");
  render(<App boot={boot} />, document.getElementById("app") ?? document.body);
}

interface ShellProps {
  title: string;
  route: Route;
  /** Titles by path. */
  pages: Record<string, string>;
  footer: ComponentChildren;
  children: ComponentChildren;
}

export function Shell({ title, route, pages, footer, children }: ShellProps): VNode {
  const profile = route.query.get("profile");
  return (
    <>
      <header class="top">
        <div class="wrap">
          <button type="button" class="skip" onClick={() => document.querySelector("main")?.focus()}>
            Skip to content
          </button>
          <a class="brand" href={href("/", { profile })}>
            <svg viewBox="0 0 24 24" aria-hidden="true">
              <rect width="24" height="24" rx="6" />
              <path d="M5 8v8M19 8v8M5 12h14" />
              <circle cx="13.5" cy="12" r="3.5" />
            </svg>
            <span>{title}</span>
          </a>
          <nav aria-label="Pages">
            {Object.entries(pages).map(([path, name]) => (
              <a key={path} href={href(path, { profile })} aria-current={route.path === path ? "page" : undefined}>
                {name}
              </a>
            ))}
          </nav>
          <ThemeSwitch />
        </div>
      </header>
      <main class="wrap" tabIndex={-1}>
        {children}
        <Tooltip route={route} />
      </main>
      <footer class="wrap">{footer}</footer>
    </>
  );
}

export function Empty({ title, children }: { title: string; children: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <h1>{title}</h1>
      <p>{children}</p>
    </div>
  );
}

export function NotFound({ route }: { route: Route }): VNode {
  useArrival(route, "Not found");
  return (
    <Empty title="Nothing is at this address">
      <code>{route.path}</code> may have been renamed or removed.{" "}
      <a href={href("/", { profile: route.query.get("profile") })}>See what is here.</a>
    </Empty>
  );
}

/** `null` where storage is denied, as it is to an attachment shown in a sandboxed frame. */
function storage(): Storage | null {
  try {
    return localStorage;
  } catch {
    return null;
  }
}

const THEME = "skillgauge-theme";

function ThemeSwitch(): VNode {
  const [chosen, choose] = useState(() => storage()?.getItem(THEME) ?? "");
  useLayoutEffect(() => {
    document.documentElement.style.colorScheme = chosen;
  }, [chosen]);
  const flip = (): void => {
    const systemIsDark = matchMedia("(prefers-color-scheme: dark)").matches;
    const opposite = systemIsDark ? "light" : "dark";
    const next = chosen === opposite ? "" : opposite;
    choose(next);
    storage()?.setItem(THEME, next);
  };
  return (
    <button type="button" class="theme" aria-label="Switch between light and dark" onClick={flip}>
      <svg viewBox="0 0 20 20" aria-hidden="true">
        <circle cx="10" cy="10" r="7" />
        <path d="M10 3a7 7 0 0 1 0 14z" />
      </svg>
    </button>
  );
}

/** One tip for the whole page, placed against the window so that no scrolling table clips it. */
function Tooltip({ route }: { route: Route }): VNode | null {
  const [anchor, setAnchor] = useState<HTMLElement | null>(null);
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const listening = new AbortController();
    const options = { signal: listening.signal, capture: true };
    const show = ({ target }: Event): void => {
      if (target instanceof Element && target !== box.current) setAnchor(target.closest<HTMLElement>("[data-tip]"));
    };
    for (const type of ["pointerover", "focusin", "click"]) addEventListener(type, show, options);
    addEventListener("keydown", ({ key }) => key === "Escape" && setAnchor(null), options);
    return () => listening.abort();
  }, []);
  useLayoutEffect(() => setAnchor(null), [route]);
  useLayoutEffect(() => {
    if (!anchor || !box.current) return;
    const { left, width, top, bottom } = anchor.getBoundingClientRect();
    const { offsetWidth, offsetHeight, style } = box.current;
    const room = document.documentElement.clientWidth - offsetWidth - 8;
    style.left = `${scrollX + Math.max(8, Math.min(left + (width - offsetWidth) / 2, room))}px`;
    style.top = `${scrollY + (top > offsetHeight + 8 ? top - offsetHeight - 4 : bottom + 4)}px`;
  }, [anchor]);
  return (
    anchor && (
      <div ref={box} class="tooltip" role="tooltip">
        {anchor.dataset.tip}
      </div>
    )
  );
}
