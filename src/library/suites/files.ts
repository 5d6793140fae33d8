// Opening the files of suites, and telling their formats.

import { posix } from "node:path";
import { decode } from "../../core/encoding.ts";
import { isObject } from "../../core/json.ts";
import { toLf } from "../../core/text.ts";
import { type Candidate, HARBOR_FILE, TABLE_NAME, TESSL_FILE } from "../discover/discover.ts";
import { globMatcher, isGlob } from "../discover/glob.ts";
import { childPath, isWithin, lineage, nameOf, type Tree } from "../discover/tree.ts";
import { LIMITS } from "../limits.ts";
import { parseCsv } from "../parse/csv.ts";
import { readBytes } from "../parse/decode.ts";
import { readDocument, readWith } from "../parse/document.ts";
import { type Field, quietField } from "../parse/field.ts";
import { splitFrontmatter } from "../parse/frontmatter.ts";
import { BAD_LINK, type Parsed, refuse } from "../parse/parsed.ts";
import { parseToml } from "../parse/toml.ts";
import type { SuiteFormat } from "./context.ts";
import { CRITERIA, GRADERS, PROMPT } from "./fields.ts";
import { harbor } from "./formats/harbor.ts";
import { formatOf } from "./formats/index.ts";
import { own } from "./formats/own.ts";
import { pluginCase } from "./formats/plugin.ts";
import { hasColumn, isSuiteHeader, table } from "./formats/table.ts";
import { tessl } from "./formats/tessl.ts";

export interface SuiteFile extends Candidate {
  path: string;
  parsed: Parsed;
  format: SuiteFormat | undefined;
}

export const NO_HEADER = refuse(
  1,
  "The table has no header with a prompt column and a should_trigger column.",
  "Start it with a line such as id,should_trigger,prompt.",
);

const NO_LABEL = refuse(
  1,
  "The table has a prompt column, and no header with a should_trigger column.",
  "Add that column, or write its tasks in benchmarks/prompts.json.",
);

function parseTable(text: string, name: string): Parsed {
  // Most tables are a task's data, and are not worth loading a parser for.
  if (!/prompt|query|input|task|question/i.test(text.slice(0, 10_000))) return NO_HEADER;
  const hasCases = (cells: string[]): boolean =>
    hasColumn(cells, PROMPT) &&
    (/evals?\b|cases|queries/i.test(nameOf(name)) ||
      hasColumn(cells, [...CRITERIA, ...GRADERS, "expected", "ground_truth"]));
  return parseCsv(text, isSuiteHeader) ?? (parseCsv(text, hasCases) ? NO_LABEL : NO_HEADER);
}

/** A Markdown file is its frontmatter, with its text under `body`. */
export function parse(path: string | null, name: string): Parsed {
  if (path === null) return BAD_LINK;
  if (TABLE_NAME.test(name)) return readWith((text) => parseTable(text, name), path, LIMITS.yamlBytes);
  if (name.endsWith(".toml")) return readWith(parseToml, path, LIMITS.yamlBytes);
  if (!/\.(md|txt)$/i.test(name)) return readDocument(path, name);
  const read = readBytes(path, LIMITS.yamlBytes);
  if (!read.bytes) return refuse(1, `The file cannot be read: ${read.cause}.`, "Make it a smaller, readable file.");
  const text = toLf(decode(read.bytes));
  const frontmatter = splitFrontmatter(text);
  if (!frontmatter) return { ok: true, value: { body: text.trim() }, repairs: [], lineOf: () => 1 };
  const { parsed, body } = frontmatter;
  return parsed.ok ? { ...parsed, value: { ...(isObject(parsed.value) ? parsed.value : {}), body } } : parsed;
}

export function quietly({ path, parsed }: Pick<SuiteFile, "path" | "parsed">): Field {
  return quietField(parsed.ok ? parsed.value : null, path);
}

const BY_NAME = new Map([
  ["case.yaml", pluginCase],
  ["prompt.md", pluginCase],
  [TESSL_FILE, tessl],
  [HARBOR_FILE, harbor],
]);

function formatOfFile({ name, declared }: Candidate, path: string, parsed: Parsed): SuiteFormat | undefined {
  // A table that fails below its header is a suite that cannot be read. One that fails on line 1 is not known to be any.
  if (TABLE_NAME.test(name)) return parsed.ok || parsed.line > 1 ? table : undefined;
  const isOurs = declared && name === "prompts.json" && parsed.ok && isObject(parsed.value);
  return (
    (declared && BY_NAME.get(name)) || (formatOf(quietly({ path, parsed }), declared) ?? (isOurs ? own : undefined))
  );
}

export function recognise(tree: Tree, candidate: Candidate): SuiteFile {
  const { folder, name, stray } = candidate;
  const path = childPath(folder.path, name);
  const parsed = parse(tree.file(folder, name), name);
  return { ...candidate, path, parsed, format: stray ? undefined : formatOfFile(candidate, path, parsed) };
}

/** The library's files that a glob from a folder matches. `searched` is told the names that it is tried on. */
export function matching(tree: Tree, folder: string, glob: string, searched?: (names: string[][]) => void): string[] {
  const pattern = posix.join(folder, glob.replaceAll("\\", "/"));
  if (pattern.startsWith("../") || posix.isAbsolute(glob)) return [];
  if (!isGlob(glob)) return tree.resolve(pattern).kind === "missing" ? [] : [pattern];
  const start = lineage(pattern).find((path) => !isGlob(path) || isWithin(path, folder)) ?? ".";
  const target = tree.resolve(start);
  if (target.kind !== "folder") return [];
  const matches = globMatcher(start === "." ? pattern : pattern.slice(start.length + 1));
  const below = (inner: string, depth: number): string[] => {
    const { files, links, folders } = tree.folder(posix.join(target.path, inner));
    searched?.([files, links, folders]);
    const here = [...files, ...links].map((name) => childPath(inner, name)).filter(matches);
    return depth > LIMITS.folderDepth
      ? here
      : here.concat(folders.flatMap((name) => below(childPath(inner, name), depth + 1)));
  };
  return below(".", 0).map((inner) => childPath(target.path, inner));
}
