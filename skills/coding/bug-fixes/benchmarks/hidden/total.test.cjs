const assert = require("node:assert");
const test = require("node:test");
const { total } = require("../src/total.cjs");

test("total", () => {
  assert.strictEqual(total([]), 0);
  assert.strictEqual(
    total([
      { price: 2, quantity: 3 },
      { price: 1, quantity: 1 },
    ]),
    7,
  );
});
