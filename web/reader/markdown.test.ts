import { expect, test } from "vitest";
import { renderMarkdown } from "./markdown.ts";

test.each([
  "[text](javascript:void(0))",
  "[text](data:text/html,x)",
  "[text](//example.com)",
  "[text](references/a.md)",
  "[text](#/method)",
  "[text][id]\n\n[id]: file:///notes",
])("%s is not a link", (source) => {
  expect(renderMarkdown(source)).toBe('<p><span class="inert">text</span></p>\n');
});

test("web links stay, images load nothing, and HTML is text", () => {
  expect(renderMarkdown("[![a <b>](https://example.com/i.png)](https://example.com) <br>")).toBe(
    '<p><a href="https://example.com" rel="nofollow noreferrer ugc"><span class="inert">[image: a &lt;b&gt;]</span></a> &lt;br&gt;</p>\n',
  );
});

test("headings go below the page's own, and skip no level", () => {
  expect(
    renderMarkdown("## a\n#### b\n## c\n# d\n### e")
      .match(/<\/?h\d/g)
      ?.join(""),
  ).toBe("<h3</h3<h4</h4<h3</h3<h3</h3<h4</h4");
});
