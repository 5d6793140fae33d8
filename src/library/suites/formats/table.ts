// A trigger set as CSV or TSV, one case a row.

import { looseKey } from "../../parse/field.ts";
import { addCriteria } from "../assertions/grading.ts";
import { addCase, LABELS, OPPOSITE_LABELS } from "../cases.ts";
import type { SuiteFormat } from "../context.ts";
import { CRITERIA, PROMPT, readLabel, tidy } from "../fields.ts";
import { harmless, nameUnread, unreadIn } from "../keys.ts";

export function hasColumn(cells: string[], names: string[]): boolean {
  return cells.some((cell) => names.some((name) => looseKey(name) === looseKey(cell)));
}

export function isSuiteHeader(cells: string[]): boolean {
  return hasColumn(cells, PROMPT) && hasColumn(cells, [...LABELS, ...OPPOSITE_LABELS]);
}

export const table: SuiteFormat = {
  optional: true,
  harmless: harmless("check_type type kind"),
  read(top, context) {
    // Every cell is text, so a label in quotes is no slip.
    const rows = top.reportingTo((code, ...problem) => code === "suite-syntax" || top.origin.report(code, ...problem));
    const named = new Set<string | number>();
    for (const row of rows.list()) {
      addCase(row, context, (found) => {
        found.listedAs = "trigger";
        found.prompt = tidy(row.get(...PROMPT).text());
        readLabel(row, found);
        for (const key of CRITERIA) addCriteria(row.get(key), found);
        for (const unread of unreadIn(row, context.harmless)) {
          if (!named.has(unread.field.key)) nameUnread(unread);
          named.add(unread.field.accept().key);
        }
      });
    }
  },
};
