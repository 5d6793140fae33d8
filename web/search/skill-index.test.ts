import { expect, test } from "vitest";
import { indexSkills } from "./skill-index.ts";

const SKILLS = {
  review: "Reviews C++ changes before a commit.",
  "commit-message": "Writes the message.",
  tests: "Writes a unit test.",
  pdf: "Fills in a form.",
  migrate: "Changes PostgreSQL schemas in C#.",
  zh: "生成单元测试，优化数据库查询",
};
const search = await indexSkills(Object.entries(SKILLS).map(([id, description]) => ({ id, name: id, description })));

test.each([
  ["commits", ["commit-message", "review"]],
  ["unit testing", ["tests"]],
  ["pdf, forms", ["pdf"]],
  ["(c++ REVIE", ["review"]],
  ["c#", ["migrate"]],
  ["sql", ["migrate"]],
  ["ＰＤＦ", ["pdf"]],
  ["测试", ["zh"]],
  ["数据库优化", ["zh"]],
])("%s finds %j", (text, ids) => {
  expect(search(text)).toEqual({ ids, partly: false });
});

test("with no skill that has every word, it says that it gives those with some", () => {
  expect(search("pdf zebra")).toEqual({ ids: ["pdf"], partly: true });
  expect([search("zebra")?.ids, search("?!")]).toEqual([[], null]);
});
