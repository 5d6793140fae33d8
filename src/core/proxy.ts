import type { Agent, Dispatcher } from "undici";
import type { Env } from "./environment.ts";
import { SkillgaugeError } from "./errors.ts";

/** A dispatcher that follows the proxy variables, or `null` if none is set. */
export async function proxyAgent(env: Env, options: Agent.Options = {}): Promise<Dispatcher | null> {
  // An empty string keeps undici from falling back on `process.env`.
  const read = (name: string): string => env[name] || env[name.toUpperCase()] || "";
  const proxy = (name: string): string => read(name).replace(/^(?!$|\w+:\/\/)/, "http://");
  const proxies = { httpProxy: proxy("http_proxy"), httpsProxy: proxy("https_proxy"), noProxy: read("no_proxy") };
  if (!proxies.httpProxy && !proxies.httpsProxy) return null;
  const { EnvHttpProxyAgent } = (await import("undici")).default;
  try {
    return new EnvHttpProxyAgent({ ...options, ...proxies });
  } catch {
    throw new SkillgaugeError(
      "bad-proxy",
      "HTTPS_PROXY or HTTP_PROXY is not the address of a proxy.",
      "Set it to an address such as http://proxy.example:3128, or unset it.",
    );
  }
}
