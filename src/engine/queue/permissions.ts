import { SkillgaugeError } from "../../core/errors.ts";
import { BUILTIN_RUNNER } from "../../core/profile.ts";
import { isListedModel } from "../../models/embedded/index.ts";
import { parseHeaders } from "../../models/headers.ts";
import { resolveServerModel } from "../../models/providers.ts";
import type { Grants } from "../../tools/skill.ts";
import { JUDGE, MODEL } from "../experiment.ts";
import { type ModelChoice, type ModelSource, prefixOf, resolveSource } from "../sources.ts";
import type { ModelAddress, RunRequest } from "./protocol.ts";

const COMMAND_AGENT = "agent:command";

/** What a worker's operator allows. Nothing in a request can add to it. */
export interface Permissions {
  /** The sandboxed shell of `--shell`. */
  shell: boolean;
  setupNetwork?: boolean;
  agents: boolean;
  /** The worker's own command line for the runner `command`. */
  command?: string;
  /** `PREFIX=URL`, or a bare URL for `compat`. A key is tied to its prefix, so an address is allowed for one alone. */
  servers: string[];
  /** For the first of `servers` alone, so that a run cannot choose where they go. */
  header?: string[];
  grants: Grants;
}

function readServer(text: string): { prefix: string; url: string } {
  const [, prefix = "compat", url = ""] = /^(?:([a-z][a-z:-]*)=)?(.*)$/s.exec(text) ?? [];
  return { prefix, url };
}

/** Finds a mistyped flag when the worker starts, and not at its first run. */
export function checkPermissions({ servers, header = [] }: Permissions): void {
  parseHeaders(header, "--header");
  if (header.length > 0 && servers.length === 0)
    throw new SkillgaugeError("bad-option", "--header has no server to go to.", "Name it with --allow-server.");
  for (const { prefix, url } of servers.map(readServer)) {
    try {
      resolveServerModel(`${prefix.startsWith("agent:") ? "compat" : prefix}:MODEL`, { baseUrl: url, env: {} });
    } catch (cause) {
      throw new SkillgaugeError(
        "bad-option",
        "An --allow-server is not an http:// or https:// address, or its prefix is no model's.",
        "Give URL for compat:, or PREFIX=URL, as in openai=https://HOST/v1 or agent:codex=https://HOST/v1.",
        { cause },
      );
    }
  }
}

function notPermitted(what: string, flags: string): SkillgaugeError {
  return new SkillgaugeError("not-permitted", `The run ${what}.`, `If you want that, start the worker with ${flags}.`);
}

/** Throws unless the worker may do all that the request asks, addresses aside. */
export function permit(request: RunRequest, { shell, setupNetwork, agents, command, grants }: Permissions): void {
  if (request.runner !== BUILTIN_RUNNER && prefixOf(request.models[MODEL]?.id ?? null) !== `agent:${request.runner}`)
    throw new SkillgaugeError("bad-order", "The run's model is not its runner's.", "Start the run with `bench`.");
  for (const { id } of Object.values(request.models)) {
    const prefix = prefixOf(id);
    if (prefix === COMMAND_AGENT && command === undefined)
      throw notPermitted("uses the runner `command`", "--command and the same command line");
    if (prefix.startsWith("agent:") && prefix !== COMMAND_AGENT && !agents)
      throw notPermitted(`starts a real agent (${prefix})`, "--allow-agents");
    // An agent reads its model's name as part of its flags or settings, which can name files and variables.
    if (prefix.startsWith("agent:") && !/^[\w:-]+(?:\/\w[\w.:@/[\]-]*)?$/.test(id))
      throw new SkillgaugeError("not-permitted", `${id} is not a plain model name.`, "Name the model another way.");
    if (prefix === "local" && !isListedModel(id.slice("local:".length))) {
      throw new SkillgaugeError(
        "not-permitted",
        `${id} is a file, and a worker loads no file that a run names.`,
        "Use a listed embedded model, or serve the file and name it as compat:NAME.",
      );
    }
  }
  if ((request.shell || request.suite_commands) && !shell)
    throw notPermitted("lets the model run commands", "--allow-shell");
  if (request.setup_network && !setupNetwork) throw notPermitted("gives set-ups the network", "--allow-setup-network");
  const granted = new Set(grants.hosts?.map((host) => host.toLowerCase()));
  const missing = [
    ...(["read", "write"] as const)
      .filter((right) => request.grants[right] && !grants[right])
      .map((right) => `--allow-${right}`),
    ...request.grants.hosts
      .map((host) => host.toLowerCase())
      .filter((host) => !granted.has(host) && !granted.has(host.replace(/:\d+$/, "")))
      .map((host) => `--allow-host ${host}`),
  ];
  if (missing.length > 0) throw notPermitted("grants its tool skills more than this worker does", missing.join(" "));
}

/** A judge or a writer has the same key on a worker as it would have without one. */
export function standingOf(role: string, { models }: RunRequest): Pick<ModelChoice, "role" | "beside"> {
  const model = models[MODEL];
  if (role !== JUDGE && role !== "writer") return {};
  return { role, beside: model && { spec: model.id, baseUrl: addressOf(model) || undefined } };
}

/** Empty for an agent at its vendor's own address. */
function addressOf({ id, server }: ModelAddress): string {
  return id.startsWith("agent:") ? server.replace(/\/?[^/]*$/, "") : server;
}

function isUnpaidServer(address: string): boolean {
  return /^https?:\/\//.test(address) && !resolveServerModel("compat:MODEL", { baseUrl: address, env: {} }).paid;
}

/**
 * The worker's own way to the model that a request names: where its prefix goes by default here, an address that the
 * operator allowed for that prefix, or this machine. Each is only compared with the request until one is the same.
 */
export async function locate(
  place: ModelAddress,
  { servers, command, header }: Permissions,
  context: Parameters<typeof resolveSource>[1],
  standing: Pick<ModelChoice, "role" | "beside"> = {},
): Promise<{ source: ModelSource; baseUrl: string | undefined }> {
  const prefix = prefixOf(place.id);
  const address = addressOf(place);
  const candidates = [
    ...servers.map(readServer).flatMap((server) => (server.prefix === prefix ? [server.url] : [])),
    ...(prefix === "compat" ? [] : [undefined]),
    ...(isUnpaidServer(address) ? [address] : []),
  ];
  for (const baseUrl of candidates) {
    const own = baseUrl === readServer(servers[0] ?? "").url ? header : [];
    const source = await resolveSource({ spec: place.id, baseUrl, header: own, ...standing }, { ...context, command });
    if (source.server === place.server) return { source, baseUrl };
    if (addressOf(source) !== address) continue;
    const [wanted, found] = [place, source].map(({ server }) => server.split("/").at(-1));
    throw new SkillgaugeError(
      "runner-mismatch",
      `The run measures ${wanted}, and this worker has ${found}.`,
      "Give the coordinator and its workers the same version.",
    );
  }
  if (address === "") {
    throw new SkillgaugeError(
      "not-permitted",
      `The run sends ${place.id} to its vendor, and this worker's environment names another address.`,
      "Give bench that address as --base-url.",
    );
  }
  throw notPermitted(
    `would send this worker's key for ${place.id} to ${address}`,
    `--allow-server ${prefix}=${address}`,
  );
}
