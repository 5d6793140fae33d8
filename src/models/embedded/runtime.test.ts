import { join } from "node:path";
import { expect, test } from "vitest";
import manifest from "../../../package.json" with { type: "json" };
import { project } from "../../../test/support/project.ts";
import { installCommand } from "./runtime.ts";
import { threadCounter } from "./threads.ts";

const ENGINE = `node-llama-cpp@${manifest.peerDependencies["node-llama-cpp"]}`;

test("the install command fits where skillgauge is installed", () => {
  const root = project({ "app/package.json": {} });
  const local = `npm install --save-dev --save-exact --prefix "${join(root, "app")}" ${ENGINE}`;
  expect(installCommand(join(root, "lib/node_modules/skillgauge"))).toBe(`npm install --global ${ENGINE}`);
  expect(installCommand(join(root, "app/node_modules/skillgauge"))).toBe(local);
  expect(installCommand(join(root, "app"))).toBe(local);
});

test("threads follow the cores that other programs leave free", () => {
  const reading = { clock: 0, ours: 0 };
  const threads = threadCounter(undefined, 4, () => ({ ...reading }));
  const after = (ms: number, freeCores: number) => {
    reading.clock += ms;
    reading.ours += ms * freeCores;
    return threads();
  };
  expect([after(1000, 3.9), after(1000, 2.4), after(1000, 0.3), after(10, 4), after(1000, 16)]).toEqual([
    4, 2, 1, 1, 4,
  ]);
});

test("SKILLGAUGE_THREADS fixes the count", () => {
  expect(threadCounter("3", 8)()).toBe(3);
  for (const bad of ["0", "many", "1.5"]) expect(() => threadCounter(bad, 8)).toThrow("SKILLGAUGE_THREADS");
});
