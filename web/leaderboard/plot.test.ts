import fc from "fast-check";
import { expect, test } from "vitest";
import { frontierOf } from "./plot.ts";

test("the frontier is exactly the points that nothing dominates", () => {
  const point = fc.record({ tokens: fc.integer({ min: 1, max: 6 }), uplift: fc.integer({ min: 0, max: 6 }) });
  const property = fc.property(fc.array(point), (points) => {
    const undominated = points.filter(
      (a) =>
        !points.some(
          (b) => b.tokens <= a.tokens && b.uplift >= a.uplift && (b.tokens < a.tokens || b.uplift > a.uplift),
        ),
    );
    expect(frontierOf(points)).toEqual(undominated.toSorted((a, b) => a.tokens - b.tokens));
  });
  fc.assert(property, { seed: 1 });
});
