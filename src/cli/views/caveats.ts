import type { CatalogRow } from "../../catalog/schema.ts";
import type { Caveat } from "../../core/measurement.ts";
import { barsTier, CAVEATS, caveatLine, caveatTitle } from "../../score/caveats/kinds.ts";
import { style } from "../terminal.ts";
import { byMessage } from "./library.ts";

export function caveatLines(caveats: Caveat[]): string[] {
  return caveats.map(
    (caveat) => `${style(barsTier(caveat) ? "red" : "yellow", `${caveatTitle(caveat)}:`)} ${caveat.message}`,
  );
}

/** Under a leaderboard: each skill's caveats that need repair, then what the other codes in it mean. */
export function caveatNotes(rows: CatalogRow[]): string[] {
  const needsRepair = (caveat: Caveat): boolean => barsTier(caveat) && caveat.code !== "imported";
  const others = new Set(
    rows.flatMap(({ caveats }) => caveats.filter((each) => !needsRepair(each)).map(({ code }) => code)),
  );
  return [
    ...byMessage(
      rows.flatMap(({ id, caveats }) =>
        caveats.filter(needsRepair).map((caveat) => ({ name: id, message: caveatLine(caveat) })),
      ),
    ),
    ...Object.entries(CAVEATS).flatMap(([code, { meaning }]) =>
      others.has(code) ? caveatLine({ code, message: meaning }) : [],
    ),
  ];
}
