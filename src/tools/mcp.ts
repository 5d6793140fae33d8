import { ProtocolError, ProtocolErrorCode, Server } from "@modelcontextprotocol/server";
import { packageVersion } from "../core/package.ts";
import type { Registry } from "./registry.ts";
import type { SkillContext } from "./skill.ts";

/** An MCP server for a registry. It is the low-level kind, so that the registry's validation is the only one. */
export function mcpServer(registry: Registry, context: SkillContext): Server {
  const server = new Server({ name: "skillgauge", version: packageVersion() }, { capabilities: { tools: {} } });
  server.setRequestHandler("tools/list", () => ({
    tools: registry.listNames().map((name) => {
      const { description, inputSchema } = registry.get(name).manifest;
      return { name, description, inputSchema: { ...inputSchema, type: "object" as const } };
    }),
  }));
  server.setRequestHandler("tools/call", async ({ params: { name, arguments: input = {} } }) => {
    if (!registry.has(name))
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool named ${name}.`);
    const { success, data, error } = await registry.run(name, input, context);
    const text = error ?? (typeof data === "string" ? data : JSON.stringify(data));
    return { content: [{ type: "text" as const, text }], isError: !success };
  });
  return server;
}
