import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { fail, succeed } from "../core/outcome.ts";
import { withCacheWarming } from "./prompt-cache.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function start() {
  const sent = [];
  const wire = withCacheWarming(() => new Promise((resolve) => sent.push(resolve)));
  async function send(system: string, count: number) {
    for (let index = 0; index < count; index++) void wire({ system, messages: [] });
    await vi.advanceTimersByTimeAsync(0);
    return sent.length;
  }
  return { sent, send };
}
const LONG = "a".repeat(5000);

test("only calls with the same long, new prefix wait", async () => {
  const { sent, send } = start();
  expect(await send(LONG, 3)).toBe(1);
  expect(await send("short", 2)).toBe(3);
  expect(await send(`${LONG}b`, 1)).toBe(4);
  sent[0](succeed({}));
  expect(await send(LONG, 2)).toBe(8);
});

test("a slow first call holds the others for five seconds at most", async () => {
  const { sent, send } = start();
  await send(LONG, 3);
  await vi.advanceTimersByTimeAsync(5000);
  expect(sent).toHaveLength(3);
});

test("a failure frees the others, and like five idle minutes leaves the cache cold", async () => {
  const { sent, send } = start();
  await send(LONG, 2);
  sent[0](fail("server-error", "Down."));
  expect(await send(LONG, 0)).toBe(2);
  expect(await send(LONG, 2)).toBe(3);
  sent[2](succeed({}));
  await vi.advanceTimersByTimeAsync(300_000);
  expect(await send(LONG, 2)).toBe(5);
});
