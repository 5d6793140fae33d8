const assert = require("node:assert");
const test = require("node:test");
const { pages } = require("../src/pages.cjs");

test("pages", () => {
  assert.strictEqual(pages(21, 10), 3);
});
