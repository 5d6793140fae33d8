const assert = require("node:assert");
const test = require("node:test");
const { pages } = require("../src/pages.cjs");

test("pages", () => {
  assert.strictEqual(pages(21, 10), 3);
  assert.strictEqual(pages(20, 10), 2);
  assert.strictEqual(pages(0, 10), 1);
});
