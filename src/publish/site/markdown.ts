import MarkdownIt from "markdown-it";

const markdown = new MarkdownIt({ html: false, linkify: false });
const { escapeHtml } = markdown.utils;
const OUTSIDE = /^(https?:\/\/|mailto:)/i;

/** The skill's name and the section's title come before the body's own headings. */
const HEADINGS_ABOVE = 2;

// Every target is parsed, and those that may not be followed are made into plain text below.
markdown.validateLink = () => true;

markdown.renderer.rules.image = (tokens, index) =>
  `<span class="inert">[image: ${escapeHtml(tokens[index]?.content || String(tokens[index]?.attrGet("src")))}]</span>`;

markdown.core.ruler.push("restrict", ({ tokens }) => {
  const open: number[] = [];
  for (const token of tokens) {
    if (token.type === "heading_open") {
      const level = Number(token.tag.slice(1));
      while ((open.at(-1) ?? 0) >= level) open.pop();
      open.push(level);
    }
    if (token.type.startsWith("heading_")) token.tag = `h${Math.min(6, HEADINGS_ABOVE + open.length)}`;
    // The page's policy forbids style attributes, which is how table cells come aligned.
    const alignment = String(token.attrGet("style") ?? "").split(":")[1];
    if (alignment) token.attrs = [["class", `align-${alignment}`]];
    // What scrolls sideways must be reachable by keyboard.
    if (token.type === "table_open") token.attrSet("tabindex", "0");
    let followed = false;
    for (const child of token.children ?? []) {
      if (child.type === "link_open") {
        followed = OUTSIDE.test(String(child.attrGet("href")));
        if (followed) child.attrSet("rel", "nofollow noreferrer ugc");
        else child.attrs = [["class", "inert"]];
      }
      if (child.type.startsWith("link_") && !followed) child.tag = "span";
    }
  }
});

/** An author's Markdown as HTML that runs nothing and loads nothing. Only web and mail links stay links. */
export function renderMarkdown(text: string): string {
  return markdown.render(text);
}
