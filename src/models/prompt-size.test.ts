import { expect, test } from "vitest";
import { tokensIfCut } from "./prompt-size.ts";

// Each is ten tokens under o200k_base.
const PROSE = "Keep each line of the summary short and plain. ";
const CODE = "if (a[i] > 0) {\n";
const LONG_WORDS = "Document every important configuration change before publishing the release. ";

const cut = (system: string, input: number | null, cached: number | null = null, tools = []) =>
  tokensIfCut({ system, messages: [], tools }, { input, output: 1, cached }) !== null;

test.each([
  ["a window of 4,096", PROSE.repeat(550), 4096, null],
  ["a window of 2,048", PROSE.repeat(550), 2048, null],
  ["half a window, as Ollama keeps", PROSE.repeat(420), 2050, null],
  ["a window less room for the reply", PROSE.repeat(550), 3850, null],
  ["a window that is mostly cached", PROSE.repeat(550), 4096, 4000],
  ["a window of an odd size", PROSE.repeat(550), 3000, null],
  ["5,500 tokens by characters / 4", "x".repeat(22_000), 4096, null],
  ["dense code", CODE.repeat(700), 4096, null],
  ["Chinese", "技能".repeat(4000), 2048, null],
  ["a dropped system prompt", PROSE.repeat(60), 20, null],
])("catches %s", (_name, system, input, cached) => {
  expect(cut(system, input, cached)).toBe(true);
});

test.each([
  ["no count", PROSE.repeat(550), null, null],
  ["a count of zero", PROSE.repeat(550), 0, null],
  ["a count without the cached tokens", PROSE.repeat(550), 100, 5400],
  ["fewer than 400 missing", PROSE.repeat(30), 10, null],
  ["a whole prompt that happens to be a window's size", PROSE.repeat(409), 4096, null],
  ["long words", LONG_WORDS.repeat(400), 4000, null],
  ["padding and rules", `| a${" ".repeat(80)}|\n|${"-".repeat(80)}|\n`.repeat(200), 1500, null],
])("does not suspect %s", (_name, system, input, cached) => {
  expect(cut(system, input, cached)).toBe(false);
});

test("tool definitions, which a template may drop, do not count", () => {
  expect(cut("Hi.", 10, null, [{ name: "t", description: PROSE.repeat(550), inputSchema: {} }])).toBe(false);
});
