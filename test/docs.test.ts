import { existsSync, readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { Command } from "commander";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { packagePath } from "../src/core/package.ts";

const read = (path: string) => readFileSync(packagePath(path), "utf8");
const PAGES = readdirSync(packagePath("docs"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);

function flagsOf(command: Command): { command: string; flag: string }[] {
  const own = command.options.map(({ long, flags }) => ({ command: command.name(), flag: long ?? flags }));
  return [...own, ...command.commands.flatMap(flagsOf)];
}

test("the docs mention every flag of every command", async () => {
  const program = new Command();
  for (const file of readdirSync(packagePath("src/cli/commands"))) {
    const exported = await import(packagePath(`src/cli/commands/${file}`));
    for (const name of Object.keys(exported)) if (name.startsWith("register")) exported[name](program, () => {});
  }
  const flags = flagsOf(program);
  expect(flags).toContainEqual({ command: "run", flag: "--input" });
  const mentioned = new Set(PAGES.flatMap((page) => read(page).match(/--[a-z][a-z\d-]*/g) ?? []));
  expect(flags.filter(({ flag }) => !mentioned.has(flag))).toEqual([]);
});

const parse = (page: string) => new MarkdownIt().parse(read(page), {});

/** As GitHub makes them from the headings. */
function anchorsOf(page: string): string[] {
  const headings = parse(page).filter((_, at, tokens) => tokens[at - 1]?.type === "heading_open");
  const slugs = headings.map(({ children }) =>
    (children ?? [])
      .map(({ content }) => content.toLowerCase())
      .join("")
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
  return slugs.map((slug, at) => {
    const earlier = slugs.slice(0, at).filter((other) => other === slug).length;
    return earlier > 0 ? `${slug}-${earlier}` : slug;
  });
}

test("every relative link leads to a file, and every anchor to a heading", () => {
  const links = ["README.md", ...PAGES].flatMap((page) =>
    parse(page)
      .flatMap(({ children }) => children ?? [])
      .map((token) => ({ page, link: decodeURI(String(token.attrGet("href") ?? token.attrGet("src") ?? "")) }))
      .filter(({ link }) => link !== "" && !/^[a-z]+:/.test(link)),
  );
  expect(links.some(({ link }) => link.includes(".md#"))).toBe(true);
  const broken = links.filter(({ page, link }) => {
    const [path, anchor] = link.split("#");
    const target = path ? posix.join(posix.dirname(page), path) : page;
    return !existsSync(packagePath(target)) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
  });
  expect(broken).toEqual([]);
});
