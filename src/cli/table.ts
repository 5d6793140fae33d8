import stringWidth from "fast-string-width";
import { NEWLINE, plain, style } from "./terminal.ts";

export interface TableColumn {
  title: string;
  align?: "right";
}

export function right(title: string): TableColumn {
  return { title, align: "right" };
}

/** Rows in aligned columns, by the width that a terminal gives each character. A bare title is aligned left. */
export function table(headings: (TableColumn | string)[], rows: string[][]): string {
  const columns = headings.map((title): TableColumn => (typeof title === "string" ? { title } : title));
  const lines = [columns.map(({ title }) => style("bold", title)), ...rows].map((row) =>
    row.map((cell) => {
      const text = cell.replaceAll("\t", " ");
      return { text, width: stringWidth(plain(text)) };
    }),
  );
  const widths = columns.map((_, index) => lines.reduce((most, row) => Math.max(most, row[index]?.width ?? 0), 0));
  return lines
    .map((row) =>
      row
        .map(({ text, width }, index) => {
          const padding = " ".repeat((widths[index] ?? width) - width);
          return columns[index]?.align === "right" ? padding + text : text + padding;
        })
        .join("  ")
        .trimEnd(),
    )
    .join(NEWLINE);
}
