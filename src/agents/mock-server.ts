import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { createMcpHandler, ProtocolError, ProtocolErrorCode, Server } from "@modelcontextprotocol/server";
import { mockResponse } from "../core/mocks.ts";
import { packageVersion } from "../core/package.ts";
import type { Mock } from "../core/skill.ts";
import { MOCK_SERVER } from "./adapter.ts";

export interface MockServer {
  url: string;
  /** Whether any client has asked for its tools or called one. */
  used: boolean;
  close(): Promise<void>;
}

/** Serves one trial's mocks over MCP, on loopback and at an address that only the agent is told. */
export async function serveMocks(mocks: Mock[]): Promise<MockServer> {
  const handler = createMcpHandler(() => {
    const server = new Server({ name: MOCK_SERVER, version: packageVersion() }, { capabilities: { tools: {} } });
    server.setRequestHandler("tools/list", () => {
      serving.used = true;
      return {
        tools: mocks.map(({ name, description, inputSchema }) => ({
          name,
          description,
          inputSchema: { ...inputSchema, type: "object" as const },
        })),
      };
    });
    server.setRequestHandler("tools/call", ({ params }) => {
      serving.used = true;
      const mock = mocks.find(({ name }) => name === params.name);
      if (!mock) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool named ${params.name}.`);
      const { text, found } = mockResponse(mock, params.arguments);
      return { content: [{ type: "text" as const, text }], isError: !found };
    });
    return server;
  });
  const path = `/${randomUUID()}`;
  const respond = (request: Request): Response | Promise<Response> =>
    new URL(request.url).pathname === path ? handler.fetch(request) : new Response(null, { status: 404 });
  const http = createServer(getRequestListener(respond, { overrideGlobalObjects: false }));
  await once(http.listen(0, "127.0.0.1"), "listening");
  const serving: MockServer = {
    url: `http://127.0.0.1:${(http.address() as AddressInfo).port}${path}`,
    used: false,
    async close() {
      await handler.close();
      http.close().closeAllConnections();
    },
  };
  return serving;
}
