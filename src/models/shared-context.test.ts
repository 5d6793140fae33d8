import { setImmediate as tick } from "node:timers/promises";
import { expect, test } from "vitest";
import { fail, succeed } from "../core/outcome.ts";
import { CONTEXT_FULL, SharedContext } from "./shared-context.ts";

/** Sends all the sizes at once to a server whose calls all fail when together they pass 100 tokens. */
async function send(sizes: number[]) {
  const active = new Set<{ size: number; failed?: boolean }>();
  const limits: number[] = [];
  async function generate(size: number) {
    const call: { size: number; failed?: boolean } = { size };
    active.add(call);
    if ([...active].reduce((sum, each) => sum + each.size, 0) > 100) for (const each of active) each.failed = true;
    await tick();
    active.delete(call);
    return call.failed ? fail(CONTEXT_FULL, "Full.") : succeed(size);
  }
  const model = new SharedContext((calls) => limits.push(calls)).guard({ id: "m", server: "s", paid: false, generate });
  const outcomes = await Promise.all(sizes.map((size) => model.generate(size, { run: 1 })));
  return { limits, results: outcomes.map((outcome) => (outcome.ok ? outcome.value : outcome.failure.code)) };
}

test.each([
  [10, []],
  [25, [4]],
  [60, [4, 2, 1]],
])("eight calls of %d tokens all get through, under the limits %j", async (size, limits) => {
  expect(await send(Array(8).fill(size))).toEqual({ limits, results: Array(8).fill(size) });
});

test("only the call that does not fit alone fails", async () => {
  expect((await send([10, 101, 10])).results).toEqual([10, "context-exceeded", 10]);
});
