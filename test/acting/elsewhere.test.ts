import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { actingLibrary, ORDER_RESULT, ORDER_TASK, orderScript } from "../support/acting.ts";
import { NO_SANDBOX } from "../support/agents.ts";
import { runCli } from "../support/cli.ts";
import { gradeByWord, promptOf } from "../support/planted.ts";
import { needRedis, startRedis } from "../support/redis.ts";
import { startScriptedServer } from "../support/scripted-server.ts";

const COMMAND = ["--command", `node ${fileURLToPath(new URL("../support/acting-agent.mjs", import.meta.url))}`];
const IN_COMMAND = ["--runner", "command", ...COMMAND];
const BENCH = ["bench", "--shell", "--runs", "1", "--json"];
const order = orderScript(
  (command) => ({ name: "run_command", input: { command } }),
  () => ({ name: "get_order", input: { id: 7 } }),
);

describe.skipIf(NO_SANDBOX)("the runner `command`", () => {
  const bench = async (task: object) =>
    (await runCli([...BENCH, ...IN_COMMAND, "--judge", "none"], { cwd: actingLibrary([task]) })).json.skills[0];

  test("gives the planted figure", async () => {
    expect((await bench(ORDER_TASK)).on_suite).toMatchObject(ORDER_RESULT);
  });

  test.each([
    [{ prompt: "Go [no mocks]", replies: undefined }, "mocks-unused"],
    [{ setup: ["ln -s /etc/passwd users"] }, "unsafe-input"],
    [{ setup: ["mkdir -p a/b; touch x; ln -s ../../x a/b/x"] }, "unsafe-input"],
    [{ mocks: undefined, replies: undefined, prompt: "Go [no mocks]" }, "no-transcript"],
  ])("gives no figure for %j: %s", async (more, code) => {
    expect((await bench({ ...ORDER_TASK, ...more })).unmeasured.quality_uplift.code).toBe(code);
  });
});

describe.skipIf(NO_SANDBOX)("on a queue", () => {
  test.for(["builtin", "command"])(
    "the runner %s has its user played, and its files sent once",
    async (runner, context) => {
      needRedis(context);
      const redis = await startRedis();
      const sizes: number[] = [];
      const server = await startScriptedServer(async (seen) => {
        for (const key of await redis.client.keys("skillgauge:*:sha256-*"))
          sizes.push((await redis.client.hstrlen(key, "data").catch(() => 0)) ?? 0);
        if (seen.system.startsWith("You play a user"))
          return { text: promptOf(seen).endsWith("?") ? "Order 7." : "[DONE]" };
        return gradeByWord(seen) ?? order(seen);
      });
      const files = [...ORDER_TASK.files, { path: "large.txt", content: "x".repeat(200_000) }];
      const cwd = actingLibrary([{ ...ORDER_TASK, files, replies: undefined, user: "Yours is order 7." }]);
      const model = runner === "command" ? IN_COMMAND : ["--model", "compat:m", "--base-url", server.baseUrl];
      const judge = ["--grader", "criteria", "--judge", "compat:j", "--judge-base-url", server.baseUrl];
      await redis.worker(["--allow-shell", ...COMMAND]);
      const args = [...BENCH, ...model, ...judge, ...redis.flags];
      const { json } = await runCli(args, { cwd });
      expect(json.skills[0].on_suite).toMatchObject(ORDER_RESULT);
      expect(json.calls.made).toBe(server.calls.length + (runner === "command" ? 2 : 0));
      expect(Math.max(...sizes)).toBeGreaterThan(500);
      expect(Math.max(...sizes)).toBeLessThan(10_000);
      expect(await redis.client.keys("skillgauge:files:*")).toEqual([]);
      const refused = await runCli([...args, "--setup-network", "--fresh"], { cwd });
      expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining("--allow-setup-network")]);
    },
  );
});
