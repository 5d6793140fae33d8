import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { type Conversation, type Json, type Turn, WIRES, type WireName } from "./wires.ts";

export interface SeenCall extends Conversation {
  wire: WireName;
  /** With its query. */
  path: string;
  headers: IncomingHttpHeaders;
  body: Json;
  raw: string;
  /** From 0, in order of arrival. */
  index: number;
  /** `performance.now()` on arrival. */
  at: number;
}

export interface ScriptedTurn {
  text?: string;
  toolCalls?: { name: string; input: unknown }[];
  /** Sent as the format sends reasoning, with a signature where it has them. */
  reasoning?: string;
  /** The whole prompt, cached tokens included. The default is the request's characters / 4. */
  promptTokens?: number;
  cachedTokens?: number;
  outputTokens?: number;
  /** The reply ran into the output limit. */
  cutOff?: boolean;
  /** The model that the response names. The default is the one asked for. */
  served?: string;
}

export type ScriptedReply =
  | ScriptedTurn
  /** A body that is not a string is sent as JSON. */
  | { status: number; headers?: Record<string, string>; body?: unknown }
  | "hang"
  | "reset";

export type Script = (call: SeenCall) => ScriptedReply | Promise<ScriptedReply>;

/** A model server on loopback that speaks every wire format, by route. It closes when the current test ends. */
export async function startScriptedServer(script: Script) {
  const calls: SeenCall[] = [];
  const faults: unknown[] = [];
  let open = 0;
  let peak = 0;

  const server = createServer(async (request, response) => {
    const raw = await readText(request).catch(() => null);
    if (raw === null) return;
    const path = request.url ?? "";
    const route = path.split("?")[0] ?? "";
    if (/count_?tokens$/i.test(route)) {
      return send(response, 200, { input_tokens: tokensIn(raw), totalTokens: tokensIn(raw) });
    }
    const wire = (Object.keys(WIRES) as WireName[]).find((name) => WIRES[name].route.test(route));
    if (!wire || request.method !== "POST") return send(response, 404, { error: { message: "No such route." } });

    peak = Math.max(peak, ++open);
    try {
      const body = JSON.parse(raw);
      const seen = { wire, path, headers: request.headers, body, raw, index: calls.length, at: performance.now() };
      const call = { ...WIRES[wire].read(body, route), ...seen };
      calls.push(call);
      const reply = await script(call);
      if (reply === "hang") await (response.closed || once(response, "close"));
      else if (reply === "reset") request.socket.resetAndDestroy();
      else if ("status" in reply) {
        const fallback = { error: { message: `Scripted status ${reply.status}.` } };
        send(response, reply.status, reply.body ?? fallback, reply.headers);
      } else answer(response, call, reply);
    } catch (error) {
      faults.push(error);
      send(response, 400, { error: { message: `The script threw: ${error}` } });
    } finally {
      open--;
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
    // An assertion that fails inside a script must fail the test.
    if (faults.length > 0) throw faults[0];
  });

  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url,
    baseUrl: `${url}/v1`,
    calls,
    get peakConcurrency() {
      return peak;
    },
  };
}

function answer(response: ServerResponse, call: SeenCall, reply: ScriptedTurn) {
  const { text = "", reasoning = "", cutOff = false } = reply;
  const toolCalls = (reply.toolCalls ?? []).map((tool, index) => ({ ...tool, id: `call_${call.index}_${index}` }));
  const written = text + reasoning + (reply.toolCalls?.length ? JSON.stringify(reply.toolCalls) : "");
  const turn: Turn = {
    serial: call.index,
    model: reply.served ?? call.model,
    text,
    reasoning,
    toolCalls,
    cutOff,
    input: reply.promptTokens ?? tokensIn(call.raw),
    cached: reply.cachedTokens ?? 0,
    output: reply.outputTokens ?? tokensIn(written),
  };
  const body = WIRES[call.wire].write(turn);
  const streamed = call.body.stream === true || call.path.includes(":streamGenerateContent");
  const events = streamed && WIRES[call.wire].stream?.(body);
  if (!events) return send(response, 200, body);
  response.writeHead(200, { "content-type": "text/event-stream", "cache-control": "no-cache" });
  for (const event of events) {
    const name = event.type ? `event: ${event.type}\n` : "";
    response.write(`${name}data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`);
  }
  response.end();
}

function send(response: ServerResponse, status: number, body: unknown, headers: Record<string, string> = {}) {
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(typeof body === "string" ? body : JSON.stringify(body));
}

function tokensIn(text: string) {
  return Math.ceil(text.length / 4);
}
