import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { whole } from "./figures.tsx";
import { setQuery } from "./route.ts";

const PAGE_SIZE = 25;

interface Props<Item> {
  items: Item[];
  query: URLSearchParams;
  /** Draws one page's items as a table. */
  children(items: Item[]): ComponentChildren;
}

/** The pager comes before the rows, a few stops from the filters, and stays in view while they scroll past. */
export function Paged<Item>({ items, query, children }: Props<Item>): VNode {
  const last = Math.ceil(items.length / PAGE_SIZE);
  const page = Math.max(1, Math.min(Math.floor(Number(query.get("page"))) || 1, last));
  const box = useRef<HTMLDivElement>(null);
  const turned = useRef(false);
  useLayoutEffect(() => {
    if (!turned.current || !box.current) return;
    turned.current = false;
    const { top } = box.current.getBoundingClientRect();
    if (top < 0 || top > innerHeight / 2) box.current.scrollIntoView();
    // From the table, Tab goes into the new rows and Shift+Tab back to the pager.
    const table = box.current.querySelector("table");
    table?.setAttribute("tabindex", "-1");
    table?.focus({ preventScroll: true });
  }, [page]);
  const step = (label: string, to: number): VNode => {
    const go = (): void => {
      turned.current = true;
      setQuery({ page: to > 1 ? to : null });
    };
    return (
      <button type="button" class="button" disabled={to === page || to < 1 || to > last} onClick={go}>
        {label}
      </button>
    );
  };
  return (
    <div ref={box} class="paged">
      {last > 1 && (
        <nav class="pager" aria-label="Pages of skills">
          <span aria-live="polite">
            {whole((page - 1) * PAGE_SIZE + 1)}–{whole(Math.min(items.length, page * PAGE_SIZE))} of{" "}
            {whole(items.length)}
          </span>
          {step("First", 1)}
          {step("Previous", page - 1)}
          {step("Next", page + 1)}
          {step("Last", last)}
        </nav>
      )}
      {children(items.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE))}
    </div>
  );
}

/** The first stop of a page with a pager. */
export function SkipToPager({ count }: { count: number }): VNode | null {
  const skip = (): void => document.querySelector<HTMLElement>(".paged .pager :enabled")?.focus();
  return count <= PAGE_SIZE ? null : (
    <button type="button" class="skip" onClick={skip}>
      Skip to the pager
    </button>
  );
}
