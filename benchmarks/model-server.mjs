// A scripted Chat Completions server with a fixed delay, whose runs always agree. It measures the harness, not a model.
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { prose, withListening } from "./support.mjs";

const ANSWER = prose(1, 120);
const RETRY_AFTER_MS = 1000;

function messageFor({ messages, tools = [] }, serial) {
  const prompt = messages.at(-1).content;
  if (tools[0]?.function.name === "activate_skill") {
    const name = /^(?:For|Use the) (\S+)/.exec(prompt)?.[1];
    const call = {
      id: "call",
      type: "function",
      function: { name: "activate_skill", arguments: JSON.stringify({ name }) },
    };
    return name ? { content: null, tool_calls: [call] } : { content: "No skill fits." };
  }
  const first = /<answer_a>\n(?:\[Assistant\]\n)?(\w+)/.exec(prompt)?.[1];
  if (first)
    return {
      content: JSON.stringify({ reasoning: "It is more complete.", winner: /Skilled|Bring/.test(first) ? "A" : "B" }),
    };
  const graded = /<answer>\n(\w+)/.exec(prompt)?.[1];
  if (graded) {
    const pass = /Skilled|Bring/.test(graded);
    const ids = prompt.match(/^\d+(?=\. )/gm).map(Number);
    return { content: JSON.stringify({ criteria: ids.map((id) => ({ id, reasoning: "It shows.", pass })) }) };
  }
  if (prompt.includes("assertion_results")) {
    return {
      content: JSON.stringify({
        assertion_results: [{ text: "It is complete.", passed: true, evidence: "All there." }],
      }),
    };
  }
  return { content: `${messages[0].content.includes("METHOD") ? "Skilled" : "Plain"} ${serial} ${ANSWER}` };
}

/** The 429s that no later arrival of the same request waited out. Runs of one task are the same request. */
export function earlyRetries({ arrivals }) {
  return [...arrivals.values()].reduce((early, list) => {
    const due = [];
    for (const { at, refused } of list) {
      if (due[0] <= at) due.shift();
      if (refused) due.push(at + RETRY_AFTER_MS);
    }
    return early + due.length;
  }, 0);
}

/** With `refuse`, that share of requests, picked by a seeded draw, gets a 429 with `Retry-After: 1`. */
export async function withModelServer({ delayMs, refuse = 0 }, work) {
  const state = { bodies: [], draw: 1, arrivals: new Map() };
  const server = createServer(async (request, response) => {
    const raw = await text(request);
    const reply = (status, body, headers) =>
      response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
    if (refuse > 0) {
      const arrivals = state.arrivals.get(raw) ?? [];
      state.arrivals.set(raw, arrivals);
      state.draw = (Math.imul(state.draw, 1664525) + 1013904223) >>> 0;
      const refused = state.draw / 2 ** 32 < refuse;
      arrivals.push({ at: performance.now(), refused });
      if (refused) return reply(429, { error: { message: "Slow down." } }, { "retry-after": RETRY_AFTER_MS / 1000 });
    }
    const serial = state.bodies.push(raw);
    const message = { role: "assistant", ...messageFor(JSON.parse(raw), serial) };
    const usage = { prompt_tokens: Math.ceil(raw.length / 4), completion_tokens: 200 };
    setTimeout(() => reply(200, { choices: [{ index: 0, message, finish_reason: "stop" }], usage }), delayMs);
  });
  return withListening(server, (baseUrl) => work({ baseUrl, state }));
}
