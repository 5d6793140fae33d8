#!/usr/bin/env node
import { readFileSync } from "node:fs";

const MISSING = /^(?:|na|n\/a|nan|null)$/i;
// A leading zero marks a code, such as a postcode, which has no sum.
const NUMBER = /^[+-]?(?:(?:0|[1-9]\d*)(?:\.\d+)?|\.\d+)(?:e[+-]?\d+)?$/i;

function decode(bytes) {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return new TextDecoder("utf-16le").decode(bytes);
  const text = new TextDecoder().decode(bytes);
  return text.includes("\uFFFD") ? new TextDecoder("windows-1252").decode(bytes) : text;
}

function delimiterOf(text) {
  const [header] = text
    .trimStart()
    .replace(/"[^"]*"/g, "")
    .split(/[\r\n]/, 1);
  return [",", ";", "\t", "|"].sort((a, b) => header.split(b).length - header.split(a).length)[0];
}

/** RFC 4180, with any line end. Blank lines are skipped. */
function parse(text, delimiter) {
  const records = [];
  let record = [];
  let field = "";
  let start = 0;
  let quoted = false;
  for (let at = 0; at <= text.length; at++) {
    const char = text[at] ?? "\n";
    if (quoted) {
      if (char !== '"') field += char;
      else if (text[at + 1] === '"') field += text[++at];
      else quoted = false;
    } else if (char === '"' && field === "") quoted = true;
    else if (char === delimiter) {
      record.push(field);
      field = "";
    } else if (char === "\n" || char === "\r") {
      if (record.length > 0 || text.slice(start, at).trim() !== "") records.push([...record, field]);
      [record, field, start] = [[], "", at + 1];
    } else field += char;
  }
  if (quoted) throw new Error(`a quote opened in row ${records.length} is never closed`);
  return records;
}

function groups(items, keyOf) {
  const found = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (found.has(key)) found.get(key).push(item);
    else found.set(key, [item]);
  }
  return [...found.values()];
}

function isDate(value) {
  const day = /^\d{4}-\d\d-\d\d(?=$|[T ])/.exec(value)?.[0];
  return day !== undefined && new Date(day).toJSON()?.startsWith(day) === true;
}

function quantile(sorted, share) {
  const at = (sorted.length - 1) * share;
  return sorted[Math.floor(at)] + (sorted[Math.ceil(at)] - sorted[Math.floor(at)]) * (at % 1);
}

const figure = (number) => Number(number.toPrecision(12));
const located = ({ value, row }) => `${JSON.stringify(value)} (row ${row})`;
const counted = (cells) => `${JSON.stringify(cells[0].value)} x${cells.length}`;

function listed(label, items, show, limit) {
  const examples = items.slice(0, limit).map(show).join(", ") + (items.length > limit ? ", ..." : "");
  return `${label}: ${items.length}${examples && ` - ${examples}`}`;
}

function describeNumbers(cells, limit) {
  const sorted = cells.map(({ value }) => Number(value)).sort((a, b) => a - b);
  const sum = sorted.reduce((total, number) => total + number, 0);
  const [low, median, high] = [0.25, 0.5, 0.75].map((share) => quantile(sorted, share));
  const reach = 3 * (high - low);
  const outliers = cells.filter(({ value }) => Number(value) < low - reach || Number(value) > high + reach);
  return [
    `min: ${sorted[0]}, median: ${figure(median)}, max: ${sorted.at(-1)}`,
    `sum: ${figure(sum)}, mean: ${figure(sum / sorted.length)}`,
    listed("outliers", outliers, located, limit),
  ];
}

function describeDates(cells) {
  const sorted = cells.map(({ value }) => value.trim()).sort();
  return [`earliest: ${sorted[0]}, latest: ${sorted.at(-1)}`];
}

const TYPES = [
  { name: "number", fits: (value) => NUMBER.test(value), describe: describeNumbers },
  { name: "date", fits: isDate, describe: describeDates },
];

function describeColumn(name, all, limit) {
  const cells = all.filter(({ value }) => !MISSING.test(value.trim()));
  const values = groups(cells, ({ value }) => value).sort((a, b) => b.length - a.length);
  const repeated = values.filter((same) => same.length > 1);
  const type = TYPES.find(({ fits }) => cells.filter(({ value }) => fits(value.trim())).length > cells.length / 2);
  const distinct = listed("distinct", values, ([{ value }]) => JSON.stringify(value.slice(0, 40)), 3);
  const lines = [`missing: ${all.length - cells.length}`, distinct];
  lines.push(listed("repeated", repeated, counted, limit));
  if (type) {
    const fits = ({ value }) => type.fits(value.trim());
    const misfits = cells.filter((cell) => !fits(cell));
    lines.push(...type.describe(cells.filter(fits), limit), listed(`not a ${type.name}`, misfits, located, limit));
  } else {
    const alike = groups(values, ([{ value }]) => value.trim().toLowerCase()).filter((forms) => forms.length > 1);
    lines.push(listed("spellings", alike, (forms) => forms.map(counted).join(" / "), limit));
  }
  return [`\n${name} (${type?.name ?? "text"})`, ...lines].join("\n  ");
}

function profile(text, wanted) {
  const delimiter = delimiterOf(text);
  const [header, ...records] = parse(text, delimiter);
  if (!header) throw new Error("the file is empty");
  const unknown = wanted.find((name) => !header.includes(name));
  if (unknown !== undefined) throw new Error(`no column "${unknown}"; there are ${header.join(", ")}`);
  const limit = wanted.length > 0 ? 50 : 8;
  const rows = records.map((fields, index) => ({ fields, row: index + 1 }));
  const whole = rows.filter(({ fields }) => fields.length === header.length);
  const ragged = rows.filter(({ fields }) => fields.length !== header.length);
  const repeats = groups(whole, ({ fields }) => JSON.stringify(fields)).flatMap((same) => same.slice(1));
  const cellsOf = (column) => whole.map(({ fields, row }) => ({ value: fields[column], row }));
  return [
    `rows: ${rows.length}, columns: ${header.length}, delimiter: ${JSON.stringify(delimiter)}`,
    listed("duplicate rows", repeats, ({ row }) => `row ${row}`, limit),
    listed("ragged rows", ragged, ({ row, fields }) => `row ${row} (starts ${JSON.stringify(fields[0])})`, limit),
    ...header.flatMap((name, column) =>
      wanted.length === 0 || wanted.includes(name) ? [describeColumn(name, cellsOf(column), limit)] : [],
    ),
  ].join("\n");
}

const [file, ...wanted] = process.argv.slice(2);
try {
  if (file === undefined) throw new Error("usage: node profile.mjs FILE [COLUMN...]");
  console.log(profile(decode(readFileSync(file)).replace(/^sep=.\r?\n/, ""), wanted));
} catch (error) {
  console.error(`Cannot profile ${file ?? "a file"}: ${error.message}`);
  process.exitCode = 2;
}
