import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { groupBy } from "../../src/core/lists.ts";
import { excerpt, plural } from "../../src/core/text.ts";
import { hrefWith } from "../route.ts";
import { type GridTask, MARKS } from "./cells.ts";
import { type Place, PlaceLink, placeHref } from "./place.tsx";

/** What each sign means, and how many cells have it. */
export function Key({ tasks }: { tasks: GridTask[] }): VNode {
  const marked = groupBy(
    tasks.flatMap(({ cells }) => cells),
    ({ mark }) => MARKS[mark],
  );
  return (
    <ul class="key" aria-label="Key to the grid">
      {Object.values(MARKS).map((mark) => {
        const cells = marked.get(mark);
        return (
          cells && (
            <li key={mark.name}>
              <span class={`cell ${mark.tone}`} aria-hidden="true">
                {mark.sign}
              </span>{" "}
              {cells[0].run ? plural(cells.length, "run") : cells.length} {mark.name}
            </li>
          )
        );
      })}
    </ul>
  );
}

const STEPS: Record<string, [rows: number, cells: number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  Home: [0, Number.NEGATIVE_INFINITY],
  End: [0, Number.POSITIVE_INFINITY],
};

function nearest<Item>(items: ArrayLike<Item>, index: number): Item | undefined {
  return items[Math.max(0, Math.min(items.length - 1, index))];
}

/** The grid is one stop for Tab, because it may have hundreds of cells. */
function moveFocus(event: KeyboardEvent): void {
  const step = STEPS[event.key];
  const cell = event.target instanceof Element ? event.target.closest<HTMLTableCellElement>("th, td") : null;
  const [row, table] = [cell?.closest("tr"), cell?.closest("table")];
  if (!step || !cell || !row || !table || event.altKey || event.metaKey) return;
  event.preventDefault();
  const { cells } = nearest(table.rows, row.rowIndex + step[0]) ?? row;
  const link = nearest(cells, cell.cellIndex + step[1])?.querySelector("a");
  if (!link) return;
  setTabStop(table, link);
  link.focus();
}

function setTabStop(grid: Element, stop: Element): void {
  for (const link of grid.querySelectorAll("a")) link.tabIndex = link === stop ? 0 : -1;
}

export function Grid({ tasks, place, onlyLosses }: { tasks: GridTask[]; place: Place; onlyLosses: boolean }): VNode {
  const losses = tasks.filter(({ hasLoss }) => hasLoss);
  const shown = onlyLosses ? losses : tasks;
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const rows = box.current;
    const row = rows?.querySelector<HTMLElement>("tr.current") ?? rows?.querySelector("tr");
    const stop = row?.querySelector("td [aria-current=true]") ?? row?.querySelector("a");
    if (!rows || !row || !stop) return;
    setTabStop(rows, stop);
    // `scrollIntoView` would move the page too.
    const [inner, outer] = [row.getBoundingClientRect(), rows.getBoundingClientRect()];
    if (inner.bottom < outer.top + 8 || inner.top > outer.bottom - 8) rows.scrollTop += inner.top - outer.top;
  }, [place.task, place.row, place.run, onlyLosses]);
  // The filter leaves a task that it would hide for the worst one.
  const left = place.task.hasLoss ? {} : { task: null, criterion: null, run: null };
  return (
    <div class="card task-grid">
      <nav class="segments" aria-label="Tasks to show">
        <PlaceLink href={hrefWith({ show: null, at: "tasks" })} aria-current={!onlyLosses}>
          All tasks ({tasks.length})
        </PlaceLink>
        <PlaceLink href={hrefWith({ ...left, show: "losses", at: "tasks" })} aria-current={onlyLosses}>
          With a loss ({losses.length})
        </PlaceLink>
      </nav>
      <div class="rows" ref={box}>
        {shown.length === 0 ? (
          <p class="blank">No task has a loss.</p>
        ) : (
          // biome-ignore lint/a11y/noNoninteractiveElementToInteractiveRole: ARIA's grid pattern is a table with this role
          <table role="grid" aria-label="Tasks, the worst first" onKeyDown={moveFocus}>
            <tbody>
              {shown.map((task) => (
                <Row key={task.number} task={task} place={task === place.task ? place : undefined} />
              ))}
            </tbody>
          </table>
        )}
      </div>
    </div>
  );
}

function Row({ task, place }: { task: GridTask; place: Place | undefined }): VNode {
  const { prompt, outcome } = task.evidence;
  return (
    <tr class={place && "current"}>
      <th scope="row">
        <PlaceLink reveal href={placeHref(task)} aria-current={place !== undefined}>
          <b>{task.id}</b>{" "}
          <span class="prompt" dir="auto">
            {excerpt(prompt, 80)}
          </span>{" "}
          <span class={`tag ${outcome}`}>{MARKS[outcome].name}</span>
        </PlaceLink>
      </th>
      {task.cells.map((cell, index) => {
        const { sign, name, tone } = MARKS[cell.mark];
        const label = `${excerpt(cell.label, 200)}: ${name}`;
        const chosen = place?.row
          ? cell.criterion === task.rows.indexOf(place.row) + 1
          : place && cell.run === place.run;
        return (
          <td key={index}>
            <PlaceLink
              reveal
              href={placeHref(task, cell)}
              class={`cell ${tone}`}
              aria-label={label}
              data-tip={label}
              aria-current={chosen}
            >
              <span aria-hidden="true">{sign}</span>
            </PlaceLink>
          </td>
        );
      })}
    </tr>
  );
}
