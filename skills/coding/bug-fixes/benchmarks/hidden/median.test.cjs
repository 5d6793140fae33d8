const assert = require("node:assert");
const test = require("node:test");
const { median } = require("../src/median.cjs");

test("median", () => {
  assert.strictEqual(median([9, 10, 200]), 10);
  assert.strictEqual(median([1, 2, 3, 4]), 2.5);
  assert.strictEqual(median([5]), 5);
});
