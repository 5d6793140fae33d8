const assert = require("node:assert");
const test = require("node:test");
const { slug } = require("../src/slug.cjs");

test("slug", () => {
  assert.strictEqual(slug("Blue Tea Pot"), "blue-tea-pot");
});
