import { expect, test } from "vitest";
import { targetOf } from "../skill/links.ts";
import { renderFile, renderMarkdown } from "./markdown.ts";

const files = ["references/a.md", "references/b c.md", "scripts/run.sh"].map((path) => ({ path }));
const isSkill = (id: string) => ["skills/own", "skills/other"].includes(id);

function html(text: string, from = "SKILL.md") {
  return renderMarkdown(text, (path, at) => {
    const target = targetOf({ id: "skills/own", files, from, isSkill }, path);
    return target ? [`#${target.id}`, target.file, at].join(" ").trim() : undefined;
  }).html;
}

test.each([
  "[text](javascript:void(0))",
  "[text](data:text/html,x)",
  "[text](//example.com)",
  "[text](references/missing.md)",
  "[text](/references/a.md)",
  "[text](../../../skills/own/references/a.md)",
  "[text](../..)",
  "[text](#/method)",
  "[text][id]\n\n[id]: file:///notes",
])("%s is not a link", (source) => {
  expect(html(source)).toMatch(/^<p>text <small class="inert">\([^<]+\)<\/small><\/p>\n$/);
});

test.each([
  ["../../tools/a%20b.md", "../../tools/a b.md is not part of this skill"],
  ["#gone", "#gone is no heading of this file"],
  ["ftp://host/<u>", "ftp://host/&lt;u&gt; is not linked here"],
])("a link to %s says where it leads", (target, why) => {
  expect(html(`[a](${target}) [b](scripts)`)).toBe(
    `<p>a <small class="inert">(${why})</small> <a href="#skills/own scripts/run.sh">b</a></p>\n`,
  );
});

test.each([
  ["[x](./references/a.md#Step-1)", "SKILL.md", "skills/own references/a.md md-step-1"],
  ["[x](b%20c.md?plain=1)", "references/a.md", "skills/own references/b c.md"],
  ["[x](scripts/)", "references/a.md", "skills/own scripts/run.sh"],
  ["[x](../SKILL.md)", "references/a.md", "skills/own SKILL.md"],
  ["[x](../other/SKILL.md)", "SKILL.md", "skills/other SKILL.md"],
  ["`{baseDir}/scripts/run.sh`", "SKILL.md", "skills/own scripts/run.sh"],
  ["# 步骤 `一`\n# 步骤 一\n[x](#步骤-一-1)", "references/a.md", "skills/own references/a.md md-步骤-一-1"],
])("%s in %s leads to %s", (source, from, target) => {
  expect(/href="#(.*?)"/.exec(html(source, from))?.[1]).toBe(target);
});

test("web links stay, images load nothing, and HTML is text", () => {
  expect(html("[![a <b>](https://example.com/i.png)](https://example.com) <br>")).toBe(
    '<p><a href="https://example.com" rel="nofollow noreferrer ugc"><span class="inert">[image: a &lt;b&gt;]</span></a> &lt;br&gt;</p>\n',
  );
});

test.each(["a.html", "a.svg", "a.md", "a.unknown", "constructor"])("markup in %s is text", (path) => {
  const markup = '<u onclick="a">b</u>';
  const rendered = renderFile(path, `${markup}\n\n\`\`\`html"><u>\n${markup}\n\`\`\``, () => undefined);
  expect(rendered.html).not.toContain("<u");
  expect(rendered.html).toContain("onclick");
});

test("headings go below the page's own, and skip no level", () => {
  expect(
    html("## a\n#### b\n## c\n# d\n### e")
      .match(/<\/?h\d/g)
      ?.join(""),
  ).toBe("<h3</h3<h4</h4<h3</h3<h3</h3<h4</h4");
});

test("a reference's frontmatter is code, and no heading", () => {
  const { html, headings } = renderFile("a.md", "--- \ntitle: A\n--- \n# Guide", () => undefined);
  expect([html.startsWith("<pre"), headings.map(({ text }) => text)]).toEqual([true, ["Guide"]]);
});
