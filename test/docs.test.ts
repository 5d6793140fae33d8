import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join, posix } from "node:path";
import type { Command, Option } from "commander";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { createProgram } from "../src/cli/program.ts";
import { packagePath } from "../src/core/package.ts";
import { runCli } from "./support/cli.ts";
import { expectToTypeCheck } from "./support/declarations.ts";
import { project } from "./support/project.ts";

const read = (path: string) => readFileSync(packagePath(path), "utf8");
const PAGES = readdirSync(packagePath("docs"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);

function flagsOf(command: Command): Option[] {
  return [...command.options, ...command.commands.flatMap(flagsOf)];
}

test("--help explains every flag, and the docs name no other", () => {
  const flags = flagsOf(createProgram(() => {}));
  expect(flags.filter(({ description }) => description === "")).toEqual([]);
  const others = "--help --save-dev --save-exact --silent --bind --requirepass --ctx-size --user --allow-".split(" ");
  const known = new Set([...flags.map(({ long }) => long), ...others]);
  const named = ["README.md", ...PAGES].flatMap((page) => read(page).match(/(?<![\w#-])--[a-z][a-z\d-]*/g) ?? []);
  expect(named).toContain("--against");
  expect(named.filter((flag) => !known.has(flag))).toEqual([]);
});

test("--help groups the commands by job, each with an example that parses", async () => {
  const { stdout } = await runCli(["--help"]);
  expect(stdout).toMatch(/Write a skill:\n.*Run a library:\n.*Use skills:\n/s);
  const examples = stdout.match(/(?<=\$ skillgauge ).*/g)!.map((line) => line.split(" "));
  const program = createProgram(() => {});
  expect(examples.map(([name]) => name)).toEqual(program.commands.map((command) => command.name()));
  for (const command of program.commands.flatMap((each) => [each, ...each.commands])) command.action(() => {});
  for (const example of examples) await program.parseAsync(example, { from: "user" });
});

test("the examples of the API type-check against the declarations", () => {
  const pages = PAGES.filter((page) => page !== "docs/contributing.md").map(read);
  const examples = [...pages.join("").matchAll(/^```ts\n(.*?)^```/gms)].map(([, text], at) => [
    `example-${at}.mts`,
    text,
  ]);
  expect(examples).toHaveLength(3);
  expectToTypeCheck(project(Object.fromEntries(examples)), (home, declared) => {
    mkdirSync(join(home, "node_modules"));
    symlinkSync(declared, join(home, "node_modules/skillgauge"));
  });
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
