import { join } from "node:path";
import type { JsonObject } from "../core/json.ts";
import { TRIGGER_TURNS } from "../core/protocol.ts";
import {
  type Adapter,
  type AgentEvent,
  countOf,
  cutAt,
  type Invocation,
  MOCK_SERVER,
  objectOf,
  stubBody,
  textOf,
  versioned,
} from "./adapter.ts";

const DESCRIPTION_LIMIT = 1024;
/** Each acts outside the sandbox, or in a thread whose events are not printed. */
const FEATURES_OFF = ["apps", "plugins", "hooks", "multi_agent", "view_image", "image_generation", "shell_snapshot"];
/** Its events show neither the model, nor its replies, nor a call that was refused. These logs do, with no content. */
const LOGS = "error,codex_sandboxing::violation=warn,feedback_tags=info,codex_otel.trace_safe=info";
/** Newer models would otherwise have to search for a mock before they saw it. */
const MOCK_SETTINGS = { required: true, default_tools_approval_mode: "approve", omit_tools_from: ["deferred"] };
const UNLOGGED = "This Codex does not log the model's replies, so a trigger trial had no limit of turns.";

export const codex: Adapter = {
  title: "Codex",
  program: "codex",
  npmPackage: "@openai/codex",
  vendors: ["openai"],
  skillsFolder: ".agents/skills",
  addressVariable: "OPENAI_BASE_URL",
  keyVariables: ({ baseUrl }) => ["CODEX_API_KEY", "OPENAI_API_KEY", ...(baseUrl ? [] : ["CODEX_ACCESS_TOKEN"])],
  signIn:
    "With ChatGPT Business or Enterprise, make a token at https://chatgpt.com/admin/access-tokens and set " +
    "CODEX_ACCESS_TOKEN. With an API key, set CODEX_API_KEY or OPENAI_API_KEY.",
  settingsFiles: /(?:^|\/)\.(?:codex|agents)\//i,
  refusal: /^(?:file_change: patch rejected|command_execution: recorded sandbox violation)/,
  cumulativeUsage: true,
  toolTurnsOnly: true,

  // The sandbox starts Codex's own binary, which any kind of launcher on PATH may hide. apply_patch is a link to it.
  async ownSandbox(run) {
    const paths = await run([
      "sandbox",
      "--",
      "/bin/sh",
      "-c",
      'command -p readlink "$(command -v apply_patch)"; command -v rg',
    ]);
    return paths
      .split("\n")
      .filter((path) => path.startsWith("/") && !path.startsWith("/usr/bin/") && !path.startsWith("/bin/"));
  },

  async listingLoss(run) {
    const omits = /^omit_skill_descriptions\s.*\btrue\s*$/m.test(await run(["features", "list"]));
    const omitted =
      "This Codex shows the model each skill's name and path but no description (its omit_skill_descriptions " +
      "default), so the trigger figure measures the name alone.";
    return (target) => (omits ? [omitted] : cutAt("Codex", DESCRIPTION_LIMIT, target));
  },

  loads: (prompt, name) => new RegExp(`\\$${name}(?![\\w-])`).test(prompt),

  invoke(invocation) {
    const { prompt, history, home, given, view, model, credentials } = invocation;
    const session = !history ? ["--ephemeral"] : history.length > 0 ? ["resume", "--last"] : [];
    const { OPENAI_API_KEY, ...others } = credentials;
    return {
      args: ["exec", "--json", "--skip-git-repo-check", ...(model ? [`--model=${model}`] : []), ...session, "-"],
      env: {
        ...others,
        CODEX_API_KEY: others.CODEX_API_KEY ?? (others.CODEX_ACCESS_TOKEN ? undefined : OPENAI_API_KEY),
        CODEX_HOME: join(home, ".codex"),
        RUST_LOG: LOGS,
        // Its commands inherit this, and cannot see most of the user's PATH.
        PATH: view?.path,
      },
      files: { ".codex/config.toml": configuration(invocation) },
      input: given && !history?.length ? `$${given.name} ${prompt}` : prompt,
    };
  },

  readLog: (line) => (/^\S+ +(?:INFO |WARN |ERROR .*=patch rejected)/.test(line) ? { type: "log", line } : null),

  reader({ kind, skills }) {
    const seen = new Set<unknown>();
    let text = "";
    let requests = 0;
    let turnAt = 0;
    let finished = false;
    const logEvents = (line: string): AgentEvent[] => {
      const [, patch, write] =
        /=(patch rejected.*)|(recorded sandbox violation.* reason=read_only_file_system)/.exec(line) ?? [];
      const refused = patch ?? write;
      if (refused) return [{ type: "tool_result", tool: patch ? "file_change" : "command_execution", text: refused }];
      const name = / feedback_tags: model="([^"]*)"/.exec(line)?.[1];
      if (name !== undefined) {
        requests++;
        return [{ type: "model", name }];
      }
      const tokens = / event\.kind=response\.completed input_token_count=(\d+)/.exec(line)?.[1];
      if (tokens) return [{ type: "read", tokens: Number(tokens) }];
      // A request may be tried again and a reply may hold many calls, so a turn is the first call after a request.
      if (finished || turnAt === requests || !/"codex\.tool_call_received".* tool_source="direct"/.test(line))
        return [];
      turnAt = requests;
      return [{ type: "turn" }];
    };
    return (event) => {
      const item = objectOf(event.item);
      if (event.type === "log") return logEvents(textOf(event.line));
      if (event.type === "turn.failed") return [{ type: "error", message: textOf(objectOf(event.error).message) }];
      if (event.type === "error" && /\bstatus 401\b/.test(textOf(event.message)))
        return [{ type: "error", code: "auth", message: textOf(event.message) }];
      if (event.type === "turn.completed") {
        const { input_tokens: input, output_tokens: output, cached_input_tokens: cached } = objectOf(event.usage);
        const usage = { input: countOf(input), output: countOf(output), cached: countOf(cached) };
        finished = true;
        return [{ type: "answer", text, usage }];
      }
      const completed = event.type === "item.completed";
      if (completed && item.type === "agent_message") {
        text = textOf(item.text);
        return [{ type: "text", text }];
      }
      if (item.type === "mcp_tool_call") return completed ? mcpEvents(item) : [];
      if (item.type !== "command_execution" && item.type !== "file_change") return [];
      // Its events do not name the tool, so the item's type is used.
      const { type: tool, id, command, changes } = item;
      const events: AgentEvent[] = seen.has(id) ? [] : [{ type: "tool_call", tool, input: { command, changes } }];
      seen.add(id);
      if (completed) events.push({ type: "tool_result", tool, text: resultText(item) });
      if (tool === "file_change") return events;
      if (kind === "trigger" && requests === 0 && seen.size === TRIGGER_TURNS + 1 && completed)
        events.push({ type: "warning", message: UNLOGGED });
      return completed ? [...events, ...commandEvents(item, skills)] : events;
    };
  },
};

function mcpEvents({ tool, arguments: input, result, error }: JsonObject): AgentEvent[] {
  const { content } = objectOf(result);
  const texts = Array.isArray(content) ? content.map((block) => textOf(objectOf(block).text)) : [];
  return [
    { type: "tool_call", tool: textOf(tool), input },
    { type: "tool_result", tool: textOf(tool), text: texts.join("\n") || textOf(objectOf(error).message) },
  ];
}

function resultText({ aggregated_output: output, exit_code: code, status }: JsonObject): string {
  return textOf(output ?? status) + (typeof code === "number" && code !== 0 ? `[Exit code ${code}]` : "");
}

/** Codex has no skill tool: the model reads the file, and has the skill once the body is in a command's output. */
function commandEvents(item: JsonObject, skills: Invocation["skills"]): AgentEvent[] {
  const output = textOf(item.aggregated_output);
  if (item.exit_code !== 0 && /^(?:bwrap|sandbox-exec): /.test(output))
    return [{ type: "error", code: "no-sandbox", message: output }];
  return skills.flatMap(({ name }): AgentEvent[] => {
    if (output.includes(stubBody(name))) return [{ type: "skill", name }];
    const tried = item.exit_code !== 0 && textOf(item.command).includes(`/${name}/SKILL.md`);
    return tried ? [{ type: "skill", name, refused: output }] : [];
  });
}

function configuration({ kind, mocks, skillsFolder, view, baseUrl }: Invocation): string {
  // A JSON string is also a TOML string.
  const table = (name: string, entries: Record<string, unknown>): string =>
    [
      name && `[${name}]`,
      ...Object.entries(entries).map((entry) => entry.map((part) => JSON.stringify(part)).join(" = ")),
    ].join("\n");
  const each = (keys: string[], value: unknown): Record<string, unknown> =>
    Object.fromEntries(keys.map((key) => [key, value]));
  const given = baseUrl && {
    name: "given",
    base_url: versioned(baseUrl),
    env_key: "CODEX_API_KEY",
    wire_api: "responses",
  };
  return [
    table("", {
      ...(baseUrl && { model_provider: "given" }),
      check_for_update_on_startup: false,
      cli_auth_credentials_store: "file",
      approval_policy: "never",
      web_search: "disabled",
      allow_login_shell: false,
      project_root_markers: [],
      default_permissions: "trial",
    }),
    // Both of Codex's ready-made sandboxes can read the whole disk, suites included.
    table("permissions.trial.filesystem", {
      ...each([":minimal", skillsFolder, ...(view?.toolchains ?? [])], "read"),
      ...each([":workspace_roots", ":tmpdir"], "write"),
      ...each(view?.masked ?? [], "deny"),
    }),
    table("shell_environment_policy", { inherit: "core" }),
    table("features", each([...FEATURES_OFF, ...(kind === "question" ? ["shell_tool"] : [])], false)),
    ...["agents", "analytics", "feedback", "skills.bundled"].map((name) => table(name, { enabled: false })),
    ...(given ? [table("model_providers.given", given)] : []),
    ...(mocks ? [table(`mcp_servers.${MOCK_SERVER}`, { url: mocks, ...MOCK_SETTINGS })] : []),
  ].join("\n\n");
}
