// Four workers against one, on trials that mostly wait. It needs redis-server and a sandbox.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { withModelServer } from "./model-server.mjs";
import { CLI, freePort, row, start, timeNode, withScratch, writeSkill, writeSuite } from "./support.mjs";

// About 1,500 calls, as in the other benchmarks. Start-up and the controls take a few seconds that no worker shortens.
const SKILLS = 12;
// With much less, six processes on two cores are bound by the processor, not by the wait.
const DELAY_MS = 500;
const SLOTS = 8;

/** A third of the tasks are conversations, and a third have a set-up, a mock and a hidden test. */
function writeActingSuite(skill, index) {
  const hidden = { path: "hidden.sh", content: "test -f ready" };
  const mock = { name: "get_order", description: "Looks up an order.", responses: [{ result: "None." }] };
  const kinds = [
    {},
    { replies: ["Go on."] },
    {
      setup: ["touch ready"],
      mocks: [mock],
      hidden_files: [hidden],
      checks: [{ type: "command", run: "sh hidden.sh" }],
    },
  ];
  writeSuite(skill, index, 9, (task) => kinds[task % kinds.length]);
}

/** The report's rows. Each time is the whole `bench` command's, with its workers already listening. */
export function measureQueue() {
  if (spawnSync("redis-server", ["--version"]).status !== 0) throw new Error("The queue benchmark needs redis-server.");
  return withScratch((folder) =>
    withModelServer({ delayMs: DELAY_MS }, async ({ baseUrl }) => {
      const root = join(folder, "library");
      for (let index = 0; index < SKILLS; index++) writeActingSuite(writeSkill(root, index), index);
      const port = await freePort();
      const queue = ["--queue", `redis://127.0.0.1:${port}`];
      const children = [];
      const worker = () =>
        start(
          children,
          folder,
          [process.execPath, CLI, "worker", "--allow-shell", ...queue, "--concurrency", SLOTS],
          "is listening",
        );
      const bench = async (out, ...flags) => {
        const args = [
          CLI,
          "bench",
          root,
          "--model",
          "compat:m",
          "--base-url",
          baseUrl,
          "--shell",
          "--out",
          out,
          "--json",
        ];
        const { seconds, stdout } = await timeNode([...args, ...flags], { cwd: folder });
        return { seconds, calls: JSON.parse(stdout).calls.made };
      };
      try {
        await start(
          children,
          folder,
          ["redis-server", "--port", port, "--bind", "127.0.0.1", "--save", ""],
          "Ready to",
        );
        await worker();
        const one = await bench("one", ...queue);
        await Promise.all([worker(), worker(), worker()]);
        const four = await bench("four", ...queue);
        const local = await bench("local", "--concurrency", 4 * SLOTS);
        if (one.calls !== four.calls || one.calls !== local.calls) throw new Error("The runs made different calls.");
        const times = (a, b) => `${a.seconds.toPrecision(3)} s against ${b.seconds.toPrecision(3)} s`;
        return [
          row("Four workers' speed against one's", one.seconds / four.seconds, "×", {
            least: 3.7,
            detail: `${times(four, one)}; ${one.calls} calls of ${DELAY_MS} ms, ${SLOTS} slots each`,
          }),
          row(
            "Four workers' time against one process with as many calls in flight",
            four.seconds / local.seconds,
            "×",
            {
              detail: times(four, local),
            },
          ),
        ];
      } finally {
        for (const child of children) child.kill("SIGKILL");
      }
    }),
  );
}
