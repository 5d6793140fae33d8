const assert = require("node:assert");
const test = require("node:test");
const { median } = require("../src/median.cjs");

test("median", () => {
  assert.strictEqual(median([9, 10, 200]), 10);
});
