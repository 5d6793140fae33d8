import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { expect, test } from "vitest";
import { startScriptedServer } from "./scripted-server.ts";

test.each([
  ["chat", createOpenAICompatible],
  ["responses", createOpenAI],
  ["anthropic", createAnthropic],
  ["gemini", createGoogleGenerativeAI],
])("the vendor's SDK reads the %s stream", async (wire, create) => {
  const toolCalls = ["a", "b"].map((path) => ({ name: "read", input: { path } }));
  const turn = {
    reasoning: "Hm.",
    text: "Two files 📄",
    toolCalls,
    promptTokens: 50,
    cachedTokens: 20,
    outputTokens: 9,
  };
  const server = await startScriptedServer(() => turn);
  const model = create({ name: wire, baseURL: server.baseUrl, apiKey: "dummy" })("m");
  const { stream } = await model.doStream({ prompt: [{ role: "user", content: [{ type: "text", text: "Go." }] }] });
  const parts = [];
  for await (const part of stream) parts.push(part);
  const of = (type) => parts.filter((part) => part.type === type);
  const joined = (type) => of(type).reduce((text, part) => text + part.delta, "");

  expect(server.calls).toMatchObject([{ wire, model: "m", messages: [{ role: "user", text: "Go." }] }]);
  expect(of("error")).toEqual([]);
  expect([joined("reasoning-delta"), joined("text-delta")]).toEqual([turn.reasoning, turn.text]);
  expect(of("tool-call").map((part) => ({ name: part.toolName, input: JSON.parse(part.input) }))).toEqual(toolCalls);
  const usage = { inputTokens: { total: 50, cacheRead: 20 }, outputTokens: { total: 9 } };
  expect(of("finish")).toMatchObject([{ finishReason: { unified: "tool-calls" }, usage }]);
});
