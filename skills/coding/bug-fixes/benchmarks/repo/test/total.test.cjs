const assert = require("node:assert");
const test = require("node:test");
const { total } = require("../src/total.cjs");

test("total", () => {
  assert.strictEqual(total([]), 0);
});
