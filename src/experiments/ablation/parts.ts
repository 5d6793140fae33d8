import MarkdownIt from "markdown-it";
import type { FileData } from "../../core/files.ts";
import { SHARED_FOLDER } from "../../core/placeholders.ts";
import { estimateTokens, excerpt } from "../../core/text.ts";
import type { ArmSkill } from "../../core/trial.ts";

/** A piece of a skill that can be removed. */
export interface Part {
  kind: "section" | "paragraph" | "file";
  /** A heading, a paragraph's first words or a file's path. No two parts of a skill share one. */
  name: string;
  tokens: number;
  /** Lines of the skill file, from 0 and without the last. A file has none. */
  lines: [number, number] | null;
}

/** A top-level block of the body, or an item of a top-level list. */
interface Block {
  type: string;
  line: number;
  /** Of a heading; 0 for anything else. */
  depth: number;
  title: string;
}

const NAME_LENGTH = 48;

// With HTML on, a heading inside a comment is no heading.
const markdown = new MarkdownIt({ html: true });

/** The body's sections in order, then the reference files. A body with no repeated heading level is split by paragraph. */
export function partsOf(skill: ArmSkill): Part[] {
  const lines = skill.text.split("\n");
  const above = skill.text.slice(0, skill.text.lastIndexOf(skill.body)).split("\n").length - 1;
  const blocks = blocksOf(skill.body, above);
  const depths = blocks.map(({ depth }) => depth);
  const top = [1, 2, 3, 4, 5, 6].find((depth) => depths.indexOf(depth) !== depths.lastIndexOf(depth));
  const starts = top ? blocks.filter(({ depth }) => depth === top) : paragraphStarts(blocks);
  const higher = blocks.filter(({ depth }) => depth > 0 && depth < (top ?? 7));
  const inBody = starts.map(({ line, title }, at): Part => {
    const end = Math.min(starts[at + 1]?.line ?? lines.length, higher.find((it) => it.line > line)?.line ?? Infinity);
    const text = lines.slice(line, end).join("\n");
    return {
      kind: top ? "section" : "paragraph",
      name: top ? title || "(no title)" : excerpt(text, NAME_LENGTH),
      tokens: estimateTokens(text),
      lines: [line, end],
    };
  });
  const files = skill.files
    .filter((file) => isReference(file, skill.body))
    .map(({ path, content }): Part => ({ kind: "file", name: path, tokens: estimateTokens(content), lines: null }));
  const taken = new Set(files.map(({ name }) => name));
  return [...inBody.map((part) => ({ ...part, name: unique(part.name, taken) })), ...files];
}

function blocksOf(body: string, above: number): Block[] {
  return markdown.parse(body, {}).flatMap(({ type, tag, level, map }, at, tokens) => {
    if (!map || level !== (type === "list_item_open" ? 1 : 0)) return [];
    const isHeading = type === "heading_open";
    const title = isHeading ? (tokens[at + 1]?.content.replace(/\s+/g, " ") ?? "") : "";
    return [{ type, line: above + map[0], depth: isHeading ? Number(tag.slice(1)) : 0, title }];
  });
}

/** A list, a table or code goes with the paragraph before it, unless that leaves the body in one piece. */
function paragraphStarts(blocks: Block[]): Block[] {
  const paragraphs = blocks.filter(
    ({ type, depth }, at) => depth === 0 && (type === "paragraph_open" || blocks[at - 1]?.depth !== 0),
  );
  const items = blocks.filter(({ type }) => type === "list_item_open");
  return [paragraphs, items].find(({ length }) => length > 1) ?? [];
}

/** Other Markdown files count only if the body names them, since a README is not written for the agent. */
function isReference({ path, encoding }: FileData, body: string): boolean {
  if (encoding !== "utf8" || path.startsWith(`${SHARED_FOLDER}/`)) return false;
  return path.startsWith("references/") || (/\.md$/i.test(path) && body.includes(path));
}

function unique(name: string, taken: Set<string>): string {
  let numbered = name;
  for (let copy = 2; taken.has(numbered); copy++) numbered = `${name} (${copy})`;
  taken.add(numbered);
  return numbered;
}
