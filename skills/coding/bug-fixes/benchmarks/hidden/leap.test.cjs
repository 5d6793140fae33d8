const assert = require("node:assert");
const test = require("node:test");
const { leap } = require("../src/leap.cjs");

test("leap", () => {
  assert.strictEqual(leap(2100), false);
  assert.strictEqual(leap(2000), true);
  assert.strictEqual(leap(2024), true);
  assert.strictEqual(leap(2023), false);
});
