import { isLoopback } from "../core/address.ts";
import type { Env } from "../core/environment.ts";
import { SkillgaugeError } from "../core/errors.ts";
import type { Model } from "../core/model.ts";
import type { Api, Endpoint } from "./endpoint.ts";
import { parseHeaders } from "./headers.ts";

/** A model behind an HTTP API: enough to plan a run and look up stored replies without a key. */
interface ServerModel extends Pick<Model, "id" | "server" | "paid"> {
  /** `timeoutMs` bounds each request. */
  open(options: { timeoutMs: number; signal: AbortSignal }): Promise<Model>;
}

interface Provider {
  api: Api;
  address: string | null;
  addressVariable?: string;
  /** Added to an address that ends in no API version. */
  version?: string;
  keyVariables: [string, ...string[]];
  needsKey?: true;
  /** The variable behind each header, as in the vendor's own SDK. */
  headerVariables?: Record<string, string>;
  /** Holds any other headers, one on each line. */
  headersVariable?: string;
}

export interface Access {
  baseUrl?: string;
  env: Env;
  /** Lines of `Name: value`, from `--header`. */
  header?: string[];
  /** Read in place of the prefix's own. */
  keyVariables?: Provider["keyVariables"];
}

export const COMPAT_KEY = "SKILLGAUGE_API_KEY";

const PROVIDERS: Record<string, Provider> = {
  anthropic: {
    api: "anthropic",
    address: "https://api.anthropic.com",
    addressVariable: "ANTHROPIC_BASE_URL",
    version: "/v1",
    keyVariables: ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"],
    needsKey: true,
    headerVariables: { "anthropic-workspace-id": "ANTHROPIC_WORKSPACE_ID" },
    headersVariable: "ANTHROPIC_CUSTOM_HEADERS",
  },
  openai: {
    api: "responses",
    address: "https://api.openai.com",
    addressVariable: "OPENAI_BASE_URL",
    version: "/v1",
    keyVariables: ["OPENAI_API_KEY"],
    needsKey: true,
    headerVariables: { "openai-organization": "OPENAI_ORG_ID", "openai-project": "OPENAI_PROJECT_ID" },
    headersVariable: "OPENAI_CUSTOM_HEADERS",
  },
  google: {
    api: "gemini",
    address: "https://generativelanguage.googleapis.com",
    addressVariable: "GOOGLE_GEMINI_BASE_URL",
    version: "/v1beta",
    keyVariables: ["GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "GOOGLE_API_KEY"],
    needsKey: true,
  },
  ollama: {
    api: "ollama",
    address: "http://127.0.0.1:11434",
    addressVariable: "OLLAMA_HOST",
    keyVariables: ["OLLAMA_API_KEY"],
  },
  lmstudio: { api: "chat", address: "http://127.0.0.1:1234", version: "/v1", keyVariables: ["LM_API_TOKEN"] },
  compat: { api: "chat", address: null, keyVariables: [COMPAT_KEY] },
};

const ROUTE = /\/(?:chat\/completions|responses|messages|api\/chat)$/;
const VERSION = /\/v\d+[a-z\d]*(?:\/|$)/;

/** Reads `PREFIX:NAME`. It loads no SDK, needs no key and makes no request. */
export function resolveServerModel(spec: string, { baseUrl, env, header = [], keyVariables }: Access): ServerModel {
  const [, prefix = "", name = ""] = /^([a-z]+):(\S(?:.*\S)?)$/.exec(spec) ?? [];
  const provider = Object.hasOwn(PROVIDERS, prefix) ? PROVIDERS[prefix] : undefined;
  if (!provider) {
    const prefixes = [...Object.keys(PROVIDERS), "local", "agent"].map((known) => `${known}:`).join(", ");
    throw new SkillgaugeError(
      "unknown-model",
      `Unknown model ${JSON.stringify(spec)}.`,
      `Name a model as PREFIX:NAME, with one of the prefixes ${prefixes}`,
    );
  }
  const url = addressOf(spec, provider, baseUrl, env);
  let path = url.pathname.replace(/\/+$/, "").replace(ROUTE, "");
  if (provider.version && !VERSION.test(path) && (path === "" || provider.api !== "responses"))
    path += provider.version;
  const api = provider.api === "ollama" && path.endsWith("/v1") ? "chat" : provider.api;
  if (api === "ollama") path = path.replace(/\/api$/, "");
  const identity = { id: spec, server: url.origin + path, paid: !isLocalServer(url) };
  const given = parseHeaders(header, "--header");
  return {
    ...identity,
    async open(options) {
      const key = keyOf(spec, { ...provider, ...(keyVariables && { keyVariables }) }, env);
      const headers = { ...headersOf(provider, env), ...given };
      const endpoint: Endpoint = { ...identity, name, api, url, headers, ...key };
      const { openServerModel } = await import("./server-model.ts");
      return openServerModel(endpoint, { ...options, env });
    },
  };
}

/** Servers print `[::]` as their address. Unlike a browser, Node may look a subdomain of localhost up in DNS. */
function isLocalServer({ hostname }: URL): boolean {
  return hostname === "[::]" || (isLoopback(hostname) && !hostname.includes(".localhost"));
}

function addressOf(spec: string, provider: Provider, baseUrl: string | undefined, env: Env): URL {
  const variable = baseUrl === undefined ? provider.addressVariable : undefined;
  const fromEnv = variable && env[variable]?.trim();
  const text = baseUrl ?? (fromEnv || provider.address);
  if (text === null) {
    throw new SkillgaugeError(
      "missing-base-url",
      `${spec} needs the address of its server.`,
      "Add --base-url URL (for a judge, --judge-base-url URL), such as http://127.0.0.1:8080/v1.",
    );
  }
  // Ollama's own variable may be a bare host, or a host and a port.
  const bare = variable === "OLLAMA_HOST" && !text.includes("://");
  const full = bare ? `http://${text.replace(/^:/, "127.0.0.1:")}${/:\d+\/?$/.test(text) ? "" : ":11434"}` : text;
  const url = URL.canParse(full) ? new URL(full) : null;
  if (!url || !/^https?:$/.test(url.protocol)) {
    // The text is not repeated: it may hold a password.
    throw new SkillgaugeError(
      "bad-base-url",
      `${fromEnv ? variable : "The base URL"} for ${spec} is not an http:// or https:// address.`,
      "Give the whole address, such as http://127.0.0.1:8080/v1.",
    );
  }
  if (url.hostname === "0.0.0.0") url.hostname = "127.0.0.1";
  return url;
}

function headersOf({ headerVariables = {}, headersVariable = "" }: Provider, env: Env): Endpoint["headers"] {
  const single = Object.entries(headerVariables).map(([name, variable]) =>
    parseHeaders(env[variable]?.trim() ? [`${name}: ${env[variable]}`] : [], variable),
  );
  return Object.assign({}, ...single, parseHeaders(env[headersVariable]?.match(/\S.*/g) ?? [], headersVariable));
}

function keyOf(spec: string, { keyVariables, needsKey }: Provider, env: Env): Pick<Endpoint, "key" | "keyVariable"> {
  const keyVariable = keyVariables.find((variable) => env[variable]?.trim()) ?? keyVariables[0];
  const key = env[keyVariable]?.trim() || null;
  if (key === null && needsKey) {
    throw new SkillgaugeError(
      "missing-key",
      `${spec} needs a key, and ${keyVariable} is not set.`,
      `Set ${keyVariables.join(" or ")} in the environment.`,
    );
  }
  if (key !== null && /[^ -~]/.test(key)) {
    throw new SkillgaugeError(
      "missing-key",
      `${keyVariable} holds a line break or another character that no key has.`,
      `Set ${keyVariable} to the key alone.`,
    );
  }
  return { key, keyVariable };
}
