const assert = require("node:assert");
const test = require("node:test");
const { price } = require("../src/price.cjs");

test("price", () => {
  assert.strictEqual(price(150), "$1.50");
});
