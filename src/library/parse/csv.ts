import type { Options } from "csv-parse/sync";
import { messageOf } from "../../core/errors.ts";
import { isObject } from "../../core/json.ts";
import { plural } from "../../core/text.ts";
import { csv } from "../lazy.ts";
import { type Parsed, refuse } from "./parsed.ts";

const SEPARATORS = [",", ";", "\t", "|"];
/** How far down a header may be, below titles and empty rows. */
const HEADER_LINES = 20;

const CLOSE_QUOTES = "Close each quote, and double those inside a cell.";

function rowsOf(text: string, options: Options): string[][] {
  return csv().parse(text, { relax_column_count: true, relax_quotes: true, record_delimiter: "\n", ...options });
}

/**
 * A table as a list of maps, without its empty cells and rows. Its header is the first line that `isHeader` takes under
 * any separator. `undefined` if there is none. The text has LF line ends.
 */
export function parseCsv(text: string, isHeader: (cells: string[]) => boolean): Parsed | undefined {
  for (const [index, line] of text.split("\n", HEADER_LINES).entries()) {
    for (const delimiter of SEPARATORS.filter((separator) => line.includes(separator))) {
      const [cells = []] = rowsOf(line, { delimiter, ltrim: delimiter !== "\t", skip_records_with_error: true });
      // A repeated name gets its column's number, so that neither column replaces the other.
      const places = new Map(cells.map((cell, at) => [cell.trim(), at] as const).reverse());
      const header = cells
        .map((cell) => cell.trim())
        .map((name, at) => (name && places.get(name) !== at ? `${name} (column ${at + 1})` : name));
      if (isHeader(header)) return parseRows(text, delimiter, header, index + 1);
    }
  }
  return undefined;
}

function parseRows(text: string, delimiter: string, header: string[], headerLine: number): Parsed {
  const value: Record<string, string>[] = [];
  const lines: number[] = [];
  let next = headerLine + 1;
  try {
    const source = text.split("\n");
    const body = source.slice(headerLine).join("\n");
    for (const cells of rowsOf(body, { delimiter, ltrim: delimiter !== "\t" })) {
      const line = next;
      next += cells.join("").split("\n").length;
      // A stray quote is forgiven within a line. Over several, it has swallowed the rows below.
      if (cells.some((cell) => cell.startsWith('"') && cell.includes("\n"))) {
        const strict = { delimiter, ltrim: delimiter !== "\t", relax_quotes: false, skip_records_with_error: true };
        if (rowsOf(source.slice(line - 1, next - 1).join("\n"), strict)[0]?.join() !== cells.join())
          return refuse(line, "It is not valid CSV: a quote in this row is not closed.", CLOSE_QUOTES);
      }
      const filled = cells.flatMap((cell, at) =>
        cell.trim() === "" ? [] : [[header[at] ?? "", cell.trim()] as const],
      );
      if (filled.some(([name]) => name === "")) {
        const message = `This row has a cell outside the ${plural(header.filter(Boolean).length, "column")} that the header names.`;
        return refuse(line, message, `Put double quotes around text that holds ${JSON.stringify(delimiter)}.`);
      }
      // Tables that were joined repeat their header.
      if (filled.every(([name, cell]) => name === cell)) continue;
      value.push(Object.fromEntries(filled));
      lines.push(line);
    }
  } catch (error) {
    const line = headerLine + (isObject(error) && typeof error.lines === "number" ? error.lines : 1);
    const cause = messageOf(error).replace(/ at line \d+/, "");
    return refuse(line, `It is not valid CSV: ${cause}.`, CLOSE_QUOTES);
  }
  return { ok: true, value, repairs: [], lineOf: ([row]) => lines[Number(row)] ?? headerLine };
}
