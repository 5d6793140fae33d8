import { expect, test } from "vitest";
import type { Agent } from "../agents/agent.ts";
import { claudeCode } from "../agents/claude-code.ts";
import { codex } from "../agents/codex.ts";
import { refusedWrites } from "../agents/refusals.ts";
import type { Answer, AnswerTrial, TriggerTrial } from "../core/trial.ts";
import { isSound } from "./agent.ts";

const claude = { name: "claude-code", adapter: claudeCode } as Agent;
const usage = (input: number | null) => ({ input, output: null, cached: null });
const trial = (prompt: string): AnswerTrial => ({ kind: "answer", run: 0, prompt, files: [], tools: [], skill: null });

test("a stored answer is not reused if its prompt was cut, or a refused write went unreported", () => {
  const answer: Answer = { text: "Done.", files: [], usage: usage(4096) };
  expect(isSound(claude, trial("Go."), answer)).toBe(true);
  expect(isSound(claude, trial("Log the depth. ".repeat(5000)), answer)).toBe(false);
  const transcript: Answer["transcript"] = [
    { role: "assistant", tool: "Write", text: '{"file_path":"a.txt"}' },
    { role: "assistant", tool: "Write", text: '{"file_path":".vscode/tasks.json"}' },
    { role: "tool", tool: "Write", text: "File created." },
    { role: "tool", tool: "Write", text: "Permission to use Write has been denied." },
  ];
  const warnings = refusedWrites(claudeCode, transcript);
  expect(warnings).toEqual([expect.stringContaining("refused to write .vscode/tasks.json")]);
  expect(isSound(claude, trial("Go."), { ...answer, transcript })).toBe(false);
  expect(isSound(claude, trial("Go."), { ...answer, transcript, warnings })).toBe(true);
});

test("of Codex's stored triggers, only a miss that was stopped without its log is not reused", () => {
  const stopped = { fired: false, rivals: [], usage: usage(null) };
  const results = [stopped, { ...stopped, served: "m" }, { ...stopped, fired: true }, { ...stopped, usage: usage(9) }];
  const sound = (agent: Agent) => results.map((result) => isSound(agent, { kind: "trigger" } as TriggerTrial, result));
  expect(sound({ name: "codex", adapter: codex } as Agent)).toEqual([false, true, true, true]);
  expect(sound(claude)).not.toContain(false);
});
