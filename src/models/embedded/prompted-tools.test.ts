import { expect, test } from "vitest";
import { asMessage, type Message, type ModelReply } from "../../core/model.ts";
import type { ReplyContext } from "./chat.ts";
import { PROMPTED_TOOLS } from "./prompted-tools.ts";

test("a model that would repeat a call answers instead", async () => {
  const stubborn = { tokens: 0, choose: async () => 0, add: () => {}, prose: async () => ({ text: "Done." }) };
  const context = { start: async () => stubborn, limit: 100, textLimit: 100 } as unknown as ReplyContext;
  const inputSchema = { type: "object", properties: { name: { enum: ["soup"] } }, required: ["name"] };
  const ask = (messages: Message[]) =>
    PROMPTED_TOOLS.answerWithTools(
      { system: "- soup: Cook.", tools: [{ name: "load", description: "", inputSchema }], messages },
      context,
    );
  const question: Message = { role: "user", text: "Hungry." };
  const { calls } = await ask([question]);
  expect(calls).toEqual([{ name: "load", input: { name: "soup" } }]);
  const turn = asMessage({ text: "", toolCalls: [{ id: "1", ...calls[0]! }] } as ModelReply);
  const result: Message = { role: "tool", results: [{ id: "1", name: "load", text: "Loaded." }] };
  expect(await ask([question, turn, result])).toEqual({ text: "Done.", calls: [] });
});
