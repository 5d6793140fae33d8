import { join } from "node:path";
import type { JsonObject } from "../core/json.ts";
import { ARGUMENT } from "../core/placeholders.ts";
import {
  type Adapter,
  type AgentEvent,
  asText,
  countOf,
  cutAt,
  type Invocation,
  MOCK_SERVER,
  objectOf,
  textOf,
} from "./adapter.ts";

const DESCRIPTION_LIMIT = 1536;
const LISTING_LIMIT = 8000;
/** The model of a message that Claude Code wrote itself. */
const SYNTHETIC = "<synthetic>";
const ERROR_CODES = new Map([
  ["authentication_failed", "auth"],
  ["billing_error", "quota"],
  ["model_not_found", "unknown-model"],
]);

export const claudeCode: Adapter = {
  title: "Claude Code",
  program: "claude",
  npmPackage: "@anthropic-ai/claude-code",
  vendors: ["anthropic"],
  skillsFolder: ".claude/skills",
  addressVariable: "ANTHROPIC_BASE_URL",
  keyVariables: () => ["ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_AUTH_TOKEN"],
  signIn:
    "With a subscription, run `claude setup-token` and set CLAUDE_CODE_OAUTH_TOKEN to what it prints. " +
    "With an API key, set ANTHROPIC_API_KEY.",
  settingsFiles: /(?:^|\/)\.claude\//i,
  hookVariables: ["CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT"],
  placeholders: {
    pattern: ARGUMENT,
    // With no arguments `$1` stays, but `$ARGUMENTS` becomes nothing and `\$1` loses its backslash. So an empty
    // `$ARGUMENTS` goes after the dollar sign of each. Claude Code's own escape cannot keep a backslash.
    escape: (body) => body.replace(/\$(?=ARGUMENTS)|(?<=\\)\$(?=\d)/g, () => "$$ARGUMENTS"),
  },
  refusal: /^(?:Write|Edit|Bash): Permission to use \w+ .{0,200}been denied/s,

  listingLoss: async () => (target, all) => {
    const size = all.reduce(
      (sum, item) => sum + item.name.length + Math.min(item.description.length, DESCRIPTION_LIMIT),
      0,
    );
    const crowded =
      `The skill and its rivals list ${size} characters. On a model with a 200k context, Claude Code shows about ` +
      `${LISTING_LIMIT} and leaves out the descriptions past that.`;
    return [...cutAt("Claude Code", DESCRIPTION_LIMIT, target), ...(size > LISTING_LIMIT ? [crowded] : [])];
  },

  invoke(invocation) {
    const { kind, prompt, history, mocks, home, scratch, skillsFolder, shell, model, baseUrl, credentials } =
      invocation;
    const given = history?.length ? null : invocation.given;
    const session = !history ? ["--no-session-persistence"] : history.length > 0 ? ["--continue"] : [];
    const servers = mocks && { mcpServers: { [MOCK_SERVER]: { type: "http", url: mocks } } };
    const commands = shell ? ["Bash"] : [];
    const tools = kind === "question" ? [] : ["Skill", "Read", "Glob", "Grep", "Write", "Edit", ...commands];
    const settings = {
      disableBundledSkills: true,
      skillOverrides: { "plugin-authoring": "off" },
      disableAllHooks: !shell,
      disableSkillShellExecution: !shell,
      permissions: {
        allow: [
          "Skill",
          "Edit(./**)",
          `Read(/${skillsFolder}/**)`,
          ...commands,
          ...(mocks ? [`mcp__${MOCK_SERVER}`] : []),
        ],
      },
    };
    // In a block of its own, the task is not the skill's arguments.
    const blocks = given && ARGUMENT.test(given.body) ? [prompt, `/${given.name}`] : null;
    const message = blocks && { role: "user", content: blocks.map((text) => ({ type: "text", text })) };
    const line = given ? `/${given.name} ${prompt}` : asText(prompt);
    return {
      args: [
        ...["-p", "--output-format", "stream-json", "--verbose", ...session, "--strict-mcp-config"],
        ...(servers ? [`--mcp-config=${JSON.stringify(servers)}`] : []),
        ...["--setting-sources", "user", "--settings", JSON.stringify(settings), "--permission-mode", "dontAsk"],
        `--tools=${tools.join(",")}`,
        ...(message ? ["--input-format=stream-json"] : []),
        ...(model ? [`--model=${model}`] : []),
      ],
      env: {
        ...credentials,
        CLAUDE_CONFIG_DIR: join(home, ".claude"),
        ANTHROPIC_BASE_URL: baseUrl?.replace(/\/v1$/, ""),
        // The prefix wraps hooks and inline commands too. It gets each command as one argument.
        CLAUDE_CODE_SHELL_PREFIX: shell ? `${shell}-c` : undefined,
        CLAUDE_CODE_TMPDIR: scratch,
        CLAUDE_CODE_DISABLE_IN_PROCESS_SHELL_READS: "1",
        // `@path` in a prompt would attach any file on the machine.
        CLAUDE_CODE_DISABLE_FILE_MENTIONS: "1",
        CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
        CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
        DISABLE_AUTOUPDATER: "1",
        DISABLE_TELEMETRY: "1",
      },
      input: message ? `${JSON.stringify({ type: "user", message })}\n` : line,
    };
  },

  reader(invocation) {
    const calls = new Map<unknown, JsonObject>();
    const replies = new Set<unknown>();
    let code: string | undefined;
    return (event) => {
      const message = objectOf(event.message);
      const blocks = Array.isArray(message.content) ? message.content.map(objectOf) : [];
      switch (event.type) {
        case "system":
          return systemEvents(event, invocation);
        case "rate_limit_event":
          return limitEvents(objectOf(event.rate_limit_info));
        case "assistant": {
          code = ERROR_CODES.get(textOf(event.error));
          for (const block of blocks) if (block.type === "tool_use") calls.set(block.id, block);
          const content = blocks.flatMap(blockEvents);
          // One reply arrives as an event for each of its blocks.
          if (event.error || event.parent_tool_use_id || replies.has(message.id)) return content;
          replies.add(message.id);
          const name = message.model === SYNTHETIC ? "" : textOf(message.model);
          return [{ type: "turn" }, { type: "model", name }, readEvent(message), ...content];
        }
        case "user":
          return blocks.flatMap((block) => resultEvents(calls.get(block.tool_use_id), block));
        case "result":
          // Some servers count only at the end of a reply, which shows in the total alone.
          return [readEvent(event), ...endEvents(event, code)];
        default:
          return [];
      }
    };
  },
};

function systemEvents(event: JsonObject, { skills, model }: Invocation): AgentEvent[] {
  if (event.subtype === "api_retry" && event.error === "authentication_failed")
    return [{ type: "error", code: "auth", message: `HTTP ${countOf(event.error_status)}` }];
  if (event.subtype === "model_fallback") {
    const message = textOf(event.content);
    if (!model) return [{ type: "warning", message: `Claude Code changed its model: ${message}` }];
    return [{ type: "error", code: event.trigger === "model_not_found" ? "unknown-model" : undefined, message }];
  }
  const loaded = event.subtype === "init" && Array.isArray(event.skills) ? event.skills : null;
  const missing = skills.find(({ name }) => loaded?.includes(name) === false);
  return missing ? [{ type: "error", message: `It did not load the skill ${missing.name}.` }] : [];
}

function limitEvents({ status, resetsAt, isUsingOverage }: JsonObject): AgentEvent[] {
  if (status !== "rejected" || isUsingOverage) return [];
  const time = new Date(typeof resetsAt === "number" ? resetsAt * 1000 : Number.NaN);
  const message = time.getTime() ? `It resets at ${time.toISOString().slice(0, 16).replace("T", " ")} UTC.` : "";
  return [{ type: "error", code: "quota", message }];
}

function blockEvents({ type, text, name, input }: JsonObject): AgentEvent[] {
  if (type === "text") return [{ type: "text", text: textOf(text) }];
  return type === "tool_use" ? [{ type: "tool_call", tool: textOf(name), input }] : [];
}

function resultEvents(call: JsonObject | undefined, { content, is_error: failed }: JsonObject): AgentEvent[] {
  if (!call) return [];
  const text = Array.isArray(content)
    ? content
        .map(objectOf)
        .map((block) => (typeof block.text === "string" ? block.text : `[${textOf(block.type)}]`))
        .join("\n")
    : textOf(content);
  const result: AgentEvent = { type: "tool_result", tool: textOf(call.name), text };
  if (call.name === "Bash" && !failed) return [result, { type: "command" }];
  if (call.name !== "Skill") return [result];
  const name = textOf(objectOf(call.input).skill).trim().replace(/^\//, "");
  return [result, { type: "skill", name, refused: failed ? text : undefined }];
}

function inputTokens(usage: JsonObject): number | null {
  return countOf(usage.input_tokens, usage.cache_creation_input_tokens ?? 0, usage.cache_read_input_tokens ?? 0);
}

function readEvent({ usage }: JsonObject): AgentEvent {
  return { type: "read", tokens: inputTokens(objectOf(usage)) };
}

function endEvents(event: JsonObject, code: string | undefined): AgentEvent[] {
  const counts = objectOf(event.usage);
  const usage = {
    input: inputTokens(counts),
    output: countOf(counts.output_tokens),
    cached: countOf(counts.cache_read_input_tokens ?? 0),
  };
  if (event.is_error || event.subtype !== "success" || typeof event.result !== "string") {
    const errors = Array.isArray(event.errors) ? event.errors.map(textOf).join(" ") : "";
    return [
      { type: "spent", usage },
      { type: "error", code, message: textOf(event.result) || errors || textOf(event.subtype) },
    ];
  }
  return [{ type: "answer", text: event.result, usage }];
}
