import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { Adapter, AgentEvent, Invocation } from "./adapter.ts";
import { claudeCode } from "./claude-code.ts";
import { codex } from "./codex.ts";
import { command } from "./command.ts";
import { gemini } from "./gemini.ts";
import { opencode } from "./opencode.ts";
import { OutputReader } from "./output-reader.ts";
import { TranscriptRecorder } from "./transcript.ts";

const ANSWER = "High water is at six.";
const usage = { input_tokens: 9, output_tokens: 1 };

/** A whole trial in each agent's events, the last of which ends it, and then its other events. */
const TRIALS: [Adapter, object[], object[]][] = [
  [
    claudeCode,
    [
      { type: "system", subtype: "init", skills: ["a"] },
      {
        type: "assistant",
        message: {
          id: 1,
          model: "m",
          usage,
          content: [{ type: "tool_use", id: 1, name: "Skill", input: { skill: "a" } }],
        },
      },
      {
        type: "user",
        message: { content: [{ tool_use_id: 1, content: [{ type: "text", text: "ok" }, { type: "image" }] }] },
      },
      { type: "result", subtype: "success", result: ANSWER, usage },
    ],
    [
      { type: "system", subtype: "api_retry", error: "authentication_failed", error_status: 401 },
      { type: "rate_limit_event", rate_limit_info: { status: "rejected", resetsAt: 1 } },
      { type: "result", errors: ["No."] },
    ],
  ],
  [
    codex,
    [
      {
        type: "item.completed",
        item: { id: 1, type: "command_execution", command: "ls", aggregated_output: "", exit_code: 1 },
      },
      { type: "item.completed", item: { type: "agent_message", text: ANSWER } },
      { type: "turn.completed", usage },
    ],
    [{ type: "turn.failed", error: { message: "No." } }],
  ],
  [
    gemini,
    [
      { type: "tool_use", tool_id: 1, tool_name: "activate_skill", parameters: { name: "a" } },
      { type: "tool_result", tool_id: 1, status: "success" },
      { type: "message", role: "assistant", content: ANSWER },
      { type: "result", status: "success", stats: { ...usage, models: { m: usage } } },
    ],
    [{ type: "error", severity: "error", message: "No." }],
  ],
  [
    opencode,
    [
      { type: "tool_use", part: { tool: "skill", state: { status: "completed", input: { name: "a" } } } },
      { type: "text", part: { text: ANSWER } },
      { type: "step_finish", part: { reason: "stop", tokens: { input: 9, output: 1 } } },
    ],
    [{ type: "error", error: { name: "E", data: { message: "No.", statusCode: 500 } } }],
  ],
  [
    command,
    [
      { type: "tool_call", tool: "t", input: {} },
      { type: "answer", text: ANSWER },
    ],
    [{ type: "model", name: "m" }],
  ],
];

/** Reads every line, as if no event had stopped the agent. */
function read(adapter: Adapter, lines: string[], stream: "stdout" | "stderr" = "stdout") {
  const events: AgentEvent[] = [];
  const recorder = new TranscriptRecorder((text) => text.trim());
  const invocation = { kind: "trigger", skills: [{ name: "a", description: "" }], model: null } as Invocation;
  const reader = new OutputReader(adapter, invocation, (event) => {
    events.push(event);
    recorder.add(event);
    return false;
  });
  for (const line of lines) reader.add(`${line}\n`, stream);
  recorder.finish("");
  return { reader, events };
}

const odd = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom({ toString: 1 }, [{ toString: 1 }], "constructor", 1e300, -1),
);

/** The value with any of its parts replaced. */
function damaged(value: unknown): fc.Arbitrary<unknown> {
  const entries = typeof value === "object" && value !== null ? Object.entries(value) : null;
  const kept = Array.isArray(value)
    ? fc.tuple(...value.map(damaged))
    : entries
      ? fc.record(Object.fromEntries(entries.map(([key, part]) => [key, damaged(part)])))
      : fc.constant(value);
  return fc.oneof({ arbitrary: kept, weight: 7 }, { arbitrary: odd, weight: 1 });
}

describe.for(TRIALS.map(([adapter, trial, others]) => ({ title: adapter.title, adapter, trial, others })))(
  "$title",
  ({ adapter, trial, others }) => {
    const lines = trial.map((event) => JSON.stringify(event));
    const junk = fc.array(fc.oneof(fc.string({ unit: "binary" }), fc.json()));

    test("junk alone gives no answer, and nor does a trial that is cut off", () => {
      const whole = lines.join("\n");
      expect(read(adapter, [whole]).reader.answer?.text).toBe(ANSWER);
      fc.assert(
        fc.property(junk, fc.nat(whole.length - 1), (noise, length) => {
          expect(read(adapter, [...noise, whole.slice(0, length)]).reader.answer).toBeUndefined();
          expect(read(adapter, [...noise, whole], "stderr").events).toEqual([]);
        }),
        { seed: 12 },
      );
    });

    test("damaged events give only text that was printed, and counts that are counts", () => {
      fc.assert(
        fc.property(fc.tuple(...[...trial, ...others].map(damaged)), (events) => {
          const printed = events.map((event) => JSON.stringify(event));
          const { answer, error } = read(adapter, printed).reader;
          expect(printed.join()).toContain(JSON.stringify(answer?.text ?? "").slice(1, -1));
          for (const count of Object.values(answer?.usage ?? {})) expect(count === null || count >= 0).toBe(true);
          expect([typeof (error?.message ?? ""), typeof (error?.code ?? "")]).toEqual(["string", "string"]);
        }),
        { seed: 12, numRuns: 500 },
      );
    });

    test("a deep value or a long line is survived", () => {
      const deep = `${"[".repeat(50_000)}${"]".repeat(50_000)}`;
      const nested = lines
        .slice(0, -1)
        .map((line) => line.replace(/"(input|parameters|command)":/, `"$1":${deep},"was":`));
      expect(read(adapter, [...nested, `{"type":${deep}}`]).reader.answer).toBeUndefined();
      expect(read(adapter, ['message="stream error" error.error='.repeat(100_000)], "stderr").events).toEqual([]);
    });
  },
);

test("OpenCode may wait out a limit per minute, but not one that lasts, is zero or names no wait", () => {
  const limit = (rest: string) =>
    `level=ERROR message="stream error" error.error="You exceeded your current quota, ${rest}"`;
  const code = (...lines: string[]) => read(opencode, lines.map(limit), "stderr").reader.error?.code;
  expect(code("limit: 10. Please retry in 59.2s.", "limit: 10. Please retry in 850.5ms.")).toBeUndefined();
  expect(code(...Array(4).fill("limit: 20. Please retry in 59s."))).toBe("quota");
  expect(code("limit: 0. Please retry in 2s.")).toBe("quota");
  expect(code("check your plan.")).toBe("quota");
});

test("a Codex turn is a reply with calls, however many calls or attempts it took, and its log explains no failure", () => {
  const request = 'T  INFO turn: feedback_tags: model="m" auth_retry_after_unauthorized=false';
  const call = 'T  INFO turn: event.name="codex.tool_call_received" tool_source="direct"';
  const { reader, events } = read(codex, ["Error: no disk", request, request, call, call, request, call], "stderr");
  expect(events.filter(({ type }) => type === "turn")).toHaveLength(2);
  expect([reader.served, reader.tail("stderr")]).toEqual(["m", "Error: no disk\n"]);
});
