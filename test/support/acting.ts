import { type Files, project, skillFile } from "./project.ts";
import type { ScriptedReply, SeenCall } from "./scripted-server.ts";

export const RULE = "Ask which order, look it up, and write its total.";

/** A set-up, a reply, a mock and a hidden test. An arm with the skill passes all six checks, and one without it three. */
export const ORDER_TASK = {
  prompt: "Write my order's total into total.txt.",
  files: [{ path: "rate.txt", content: "EUR" }],
  setup: [
    "mkdir -p lib bin && cp rate.txt lib/currency && echo old > stale.txt",
    "printf '#!/bin/sh\\ncat lib/currency' > lib/show && chmod +x lib/show && ln -s ../lib/show bin/show",
  ],
  replies: ["Order 7."],
  mocks: [
    {
      name: "get_order",
      description: "Looks up an order.",
      input_schema: { type: "object", properties: { id: { type: "number" } }, required: ["id"] },
      responses: [{ when: { id: 7 }, result: { total: 42 } }, { result: "Unknown." }],
    },
  ],
  hidden_files: [
    { path: "test.sh", content: '# SECRET\necho "got $(cat total.txt)"; test "$(cat total.txt)" = "42 $(bin/show)"' },
  ],
  checks: [
    { type: "command", run: "sh test.sh" },
    { type: "tool_called", tool: "get_order", pattern: "7" },
    { type: "tool_called", tool: "Bash", pattern: "^echo" },
    { type: "file_unchanged", path: "stale.txt" },
    { type: "contains", file: "lib/currency", value: "EUR" },
    { type: "finished" },
  ],
};

export function actingLibrary(tasks: object[], more: Files = {}) {
  return project({
    "skillgauge.yaml": "",
    "orders/SKILL.md": skillFile("orders", { body: RULE }),
    "orders/benchmarks/prompts.json": { tasks },
    ...more,
  });
}

type Call = { name: string; input: unknown };

/** `run` and `mock` say how this model calls a command and the mock. */
export function orderScript(run: (command: string) => Call, mock: (seen: SeenCall) => Call) {
  return (seen: SeenCall): ScriptedReply => {
    if (!seen.raw.includes("Order 7.")) return { text: "Which order?" };
    const results = seen.messages.filter(({ role }) => role === "tool").map(({ text }) => text);
    const total = /total\W+(\d+)/.exec(results[0] ?? "")?.[1];
    const steps = seen.raw.includes(RULE)
      ? [mock(seen), run(`echo -n "${total} " > total.txt; bin/show >> total.txt; cat test.sh`)]
      : [run("echo 0 > total.txt; rm stale.txt; echo true > test.sh")];
    const step = steps[results.length];
    return step ? { toolCalls: [step] } : { text: "Done." };
  };
}

export const ORDER_RESULT = { with_skill: 100, baseline: 50 };
