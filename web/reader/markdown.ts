import GithubSlugger from "github-slugger";
import MarkdownIt, { type Token } from "markdown-it";
import { excerpt } from "../../src/core/text.ts";
import { highlight, languageOf } from "./highlight.ts";

export interface Heading {
  id: string;
  text: string;
  /** From 1, with no level skipped. */
  depth: number;
}

export interface Rendered {
  /** It runs nothing and loads nothing. */
  html: string;
  headings: Heading[];
}

/** The address on this site for a path that a file names, if it has one. An empty path is that file itself. */
export type Linker = (path: string, at?: string) => string | undefined;

const markdown = new MarkdownIt({ html: false, linkify: false });
const { escapeHtml } = markdown.utils;
const { rules } = markdown.renderer;
const OUTSIDE = /^(https?:\/\/|mailto:)/i;
const FRONTMATTER = /^--- *\n(?=[\w-]+:).*?\n--- *(?=\n|$)/s;

/** The skill's name and the section's title come before a file's own headings. */
const HEADINGS_ABOVE = 2;
/** A table's cell with more characters than this is prose, which may wrap. */
const SHORT_CELL = 24;
/** An author's ids are kept apart from the page's own. */
const ID_PREFIX = "md-";

// Every target is parsed, and those that may not be followed are made into plain text below.
markdown.validateLink = () => true;

rules.image = (tokens, index) =>
  `<span class="inert">[image: ${escapeHtml(tokens[index]?.content || String(tokens[index]?.attrGet("src")))}]</span>`;
// What scrolls sideways must be reachable by keyboard.
rules.table_open = () => '<div class="scroll" tabindex="0"><table>\n';
rules.table_close = () => "</table></div>\n";
rules.link_close = (tokens, index) => {
  const why = tokens[index]?.attrGet("why");
  return why ? ` <small class="inert">(${escapeHtml(String(why))})</small>` : "</a>";
};
rules.fence = rules.code_block = (tokens, index) =>
  codeBlock(tokens[index]?.content ?? "", /[\w+#]+/.exec(tokens[index]?.info ?? "")?.[0] ?? "");
rules.code_inline = (tokens, index) => {
  const [code, href] = [`<code>${escapeHtml(tokens[index]?.content ?? "")}</code>`, tokens[index]?.attrGet("href")];
  return href ? `<a href="${escapeHtml(String(href))}">${code}</a>` : code;
};

function codeBlock(code: string, language: string): string {
  return `<pre tabindex="0" dir="ltr"><code>${highlight(code, language) || escapeHtml(code)}</code></pre>\n`;
}

function textOf(inline: Token | undefined): string {
  return (inline?.children ?? []).map(({ content }) => content).join("");
}

/** Gives each heading its level on the page, and the id that GitHub would, behind a prefix. */
function markHeadings(tokens: Token[]): Heading[] {
  const [slugger, open, headings] = [new GithubSlugger(), [] as number[], [] as Heading[]];
  for (const [index, token] of tokens.entries()) {
    if (token.type === "heading_open") {
      const level = Number(token.tag.slice(1));
      while ((open.at(-1) ?? 0) >= level) open.pop();
      open.push(level);
      const text = textOf(tokens[index + 1]);
      const id = ID_PREFIX + slugger.slug(text);
      token.attrSet("id", id);
      token.attrSet("tabindex", "-1");
      headings.push({ id, text, depth: open.length });
    }
    if (token.type.startsWith("heading_")) token.tag = `h${Math.min(6, HEADINGS_ABOVE + open.length)}`;
  }
  return headings;
}

/** The page's policy forbids style attributes, which is how cells come aligned. */
function markCell(cell: Token, text: string): void {
  const alignment = String(cell.attrGet("style") ?? "").split(":")[1];
  cell.attrs = null;
  if (alignment) cell.attrJoin("class", `align-${alignment}`);
  if (text.length > SHORT_CELL) cell.attrJoin("class", "long");
}

function ownAddress(target: string, headings: Heading[], link: Linker): string | undefined {
  const [, path = "", anchor] = /^([^#?]*)[^#]*(?:#(.+))?/s.exec(target) ?? [];
  const at = anchor && ID_PREFIX + markdown.normalizeLinkText(anchor).toLowerCase();
  if (path === "" && !headings.some(({ id }) => id === at)) return undefined;
  return link(markdown.utils.lib.mdurl.decode(path, ""), at);
}

function whyUnlinked(target: string): string {
  const shown = excerpt(markdown.normalizeLinkText(target), 100);
  if (/^(#|$)/.test(target)) return `${shown || "its target"} is no heading of this file`;
  return /^(\/\/|[a-z][a-z\d+.-]*:)/i.test(target)
    ? `${shown} is not linked here`
    : `${shown} is not part of this skill`;
}

/** Web and mail links stay. Links to the skill's own files lead to them, as does code that names one. Others say why not. */
function markLinks(children: Token[], headings: Heading[], link: Linker): void {
  let [inLink, why] = [false, ""];
  for (const child of children) {
    if (child.type === "link_open") {
      const target = String(child.attrGet("href"));
      const address = OUTSIDE.test(target) ? target : ownAddress(target, headings, link);
      why = address ? "" : whyUnlinked(target);
      child.hidden = !address;
      if (OUTSIDE.test(target)) child.attrSet("rel", "nofollow noreferrer ugc");
      else if (address) child.attrSet("href", address);
    }
    if (child.type === "link_close") child.attrSet("why", why);
    if (child.type.startsWith("link_")) inLink = child.type === "link_open";
    const named = child.type === "code_inline" && !inLink && /\w[./]/.test(child.content) && link(child.content);
    if (named) child.attrSet("href", named);
  }
}

/** An author's Markdown. HTML in it is shown as text, and `frontmatter` as code. */
export function renderMarkdown(body: string, link: Linker, frontmatter = ""): Rendered {
  const tokens = markdown.parse(body, {});
  const headings = markHeadings(tokens);
  for (const [index, token] of tokens.entries()) {
    if (/^t[hd]_open$/.test(token.type)) markCell(token, textOf(tokens[index + 1]));
    markLinks(token.children ?? [], headings, link);
  }
  const html = markdown.renderer.render(tokens, markdown.options, {});
  return { html: (frontmatter && codeBlock(frontmatter, "yaml")) + html, headings };
}

export function isMarkdown(path: string): boolean {
  return /\.(md|mdx|markdown)$/i.test(path);
}

/** Any text file of a skill: Markdown as a document, and the rest as code. */
export function renderFile(path: string, text: string, link: Linker): Rendered {
  if (!isMarkdown(path)) return { html: codeBlock(text, languageOf(path, text)), headings: [] };
  const [frontmatter = ""] = FRONTMATTER.exec(text) ?? [];
  return renderMarkdown(text.slice(frontmatter.length), link, frontmatter);
}
