import { join } from "node:path";
import { SkillgaugeError } from "../core/errors.ts";
import type { JsonObject } from "../core/json.ts";
import { addUsage, NO_USAGE } from "../core/model.ts";
import { LIMIT_WARNINGS } from "../core/trial.ts";
import { findProgram, searchPath } from "../workspace/process.ts";
import {
  type Adapter,
  type AgentEvent,
  countOf,
  type Invocation,
  MOCK_SERVER,
  objectOf,
  textOf,
  USAGE_LIMIT,
  versioned,
  withSkillInline,
} from "./adapter.ts";

const SWITCHED_OFF = [
  "EXTERNAL_SKILLS",
  "AUTOUPDATE",
  "MODELS_FETCH",
  "DEFAULT_PLUGINS",
  "LSP_DOWNLOAD",
  "PROJECT_CONFIG",
];
const VENDOR_KEYS = ["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "OPENROUTER_API_KEY"];
const OWN_KEYS = ["OPENCODE_API_KEY", "OPENCODE_AUTH_CONTENT"];
/** A limit that has lasted this long is not one of a minute, whatever wait it names. */
const LONGEST_WAIT_SECONDS = 180;

/** OpenCode writes PROVIDER/NAME where skillgauge writes PROVIDER:NAME. */
function qualified(model: string): string {
  return model.replace(/^([a-z]+):/, "$1/");
}

export const opencode: Adapter = {
  title: "OpenCode",
  program: "opencode",
  npmPackage: "opencode-ai",
  vendors: ["compat"],
  skillsFolder: ".config/opencode/skills",
  keyVariables({ model, baseUrl }) {
    if (baseUrl) return ["SKILLGAUGE_API_KEY"];
    if (!model) return [...VENDOR_KEYS, ...OWN_KEYS];
    const provider = (qualified(model).split("/")[0] ?? "").toUpperCase().replaceAll("-", "_");
    const keys = provider === "GOOGLE" ? ["GOOGLE_GENERATIVE_AI_API_KEY", "GEMINI_API_KEY"] : [`${provider}_API_KEY`];
    return [...keys, "OPENCODE_AUTH_CONTENT"];
  },
  signIn:
    "Set the provider's key, such as OPENCODE_API_KEY or ANTHROPIC_API_KEY (with --base-url, SKILLGAUGE_API_KEY). Or " +
    "run `opencode auth login` and set OPENCODE_AUTH_CONTENT to the text of ~/.local/share/opencode/auth.json.",
  settingsFiles:
    /(?:^|\/)\.opencode\/|^(?:opencode\.jsonc?|bunfig\.toml|\.env(?:\.(?:local|development|production))?)$/i,
  refusal: /^(?:write|edit|apply_patch): The user has specified a rule which prevents/,

  check({ model, baseUrl, env }) {
    if (baseUrl ? !model : model && !qualified(model).includes("/")) {
      throw new SkillgaugeError(
        "unknown-model",
        baseUrl ? "OpenCode has no default model for a --base-url." : `OpenCode cannot tell whose model ${model} is.`,
        baseUrl ? "Name the server's model with --model NAME." : "Name it as PROVIDER/NAME.",
      );
    }
    if (!findProgram("rg", searchPath(env))) {
      throw new SkillgaugeError(
        "agent-missing",
        "OpenCode needs ripgrep to load a skill, and rg is not on PATH. It would download a copy in every trial.",
        "Install it: apt install ripgrep, or brew install ripgrep.",
      );
    }
  },

  invoke(invocation) {
    const { history, home, model, baseUrl, credentials } = invocation;
    const named = model && (baseUrl ? `given/${model}` : qualified(model));
    return {
      args: [
        "run",
        "--pure",
        "--format",
        "json",
        "--title",
        "trial",
        "--print-logs",
        "--log-level=ERROR",
        ...(history?.length ? ["--continue"] : []),
        ...(named ? [`--model=${named}`] : []),
      ],
      env: {
        ...credentials,
        ...Object.fromEntries(SWITCHED_OFF.map((name) => [`OPENCODE_DISABLE_${name}`, "1"])),
        XDG_CONFIG_HOME: join(home, ".config"),
        // In a new home folder it would install its plugin kit.
        npm_config_offline: "true",
      },
      files: { ".config/opencode/opencode.json": JSON.stringify(configuration(invocation)) },
      input: withSkillInline(invocation),
    };
  },

  // At a usage limit it sleeps until the reset, and prints no event.
  readLog(line) {
    const message = /message="stream error".* error\.error="(.*)"/.exec(line)?.[1] ?? "";
    return USAGE_LIMIT.test(message) ? { type: "limit", message } : null;
  },

  reader() {
    let usage = NO_USAGE;
    let texts: string[] = [];
    let waited = 0;
    return (event) => {
      const part = objectOf(event.part);
      switch (event.type) {
        case "limit": {
          const message = textOf(event.message);
          waited += secondsToWait(message);
          return waited > LONGEST_WAIT_SECONDS ? [{ type: "error", code: "quota", message }] : [];
        }
        case "step_start":
          texts = [];
          return [{ type: "turn" }];
        case "text":
          texts.push(textOf(part.text));
          return [{ type: "text", text: textOf(part.text) }];
        case "tool_use":
          return toolEvents(textOf(part.tool), objectOf(part.state));
        case "step_finish": {
          const { input, output, reasoning = 0, cache } = objectOf(part.tokens);
          const { read = 0, write = 0 } = objectOf(cache);
          usage = addUsage(usage, {
            input: countOf(input, read, write),
            output: countOf(output, reasoning),
            cached: countOf(read),
          });
          waited = 0;
          const counted: AgentEvent = { type: "read", tokens: countOf(input, read, write) };
          if (part.reason === "tool-calls") return [counted, { type: "spent", usage }];
          const cut: AgentEvent[] =
            part.reason === "length" ? [{ type: "warning", message: LIMIT_WARNINGS.output }] : [];
          return part.reason === "stop" || (part.reason === "length" && texts.length > 0)
            ? [counted, ...cut, { type: "answer", text: texts.join("\n\n"), usage }]
            : [
                { type: "spent", usage },
                { type: "error", message: `The reply ended early (${textOf(part.reason)}).` },
              ];
        }
        case "error": {
          const { name, data } = objectOf(event.error);
          const { message, statusCode } = objectOf(data);
          const status = countOf(statusCode) ? ` (status ${statusCode})` : "";
          return [{ type: "error", message: `${textOf(name)}: ${textOf(message)}${status}` }];
        }
        default:
          return [];
      }
    };
  },
};

/** Gemini words a limit per minute as an exceeded quota, but names a short wait, after which OpenCode tries again. */
function secondsToWait(message: string): number {
  const [, wait, milli] = /retry in (\d+(?:\.\d+)?)(m?)s\b/i.exec(message) ?? [];
  return wait === undefined || /\blimit: 0\b/.test(message) ? Infinity : Number(wait) / (milli ? 1000 : 1);
}

function toolEvents(tool: string, { status, input, output, error }: JsonObject): AgentEvent[] {
  const refused = status === "completed" ? undefined : textOf(error);
  const events: AgentEvent[] = [
    { type: "tool_call", tool, input },
    { type: "tool_result", tool, text: refused ?? textOf(output) },
  ];
  if (tool === "bash" && status === "completed") events.push({ type: "command" });
  if (tool === "skill") events.push({ type: "skill", name: textOf(objectOf(input).name), refused });
  return events;
}

function configuration({ kind, mocks, skillsFolder, shell, model, baseUrl }: Invocation): JsonObject {
  const tools = {
    read: "allow",
    edit: "allow",
    glob: "allow",
    grep: "allow",
    bash: shell ? "allow" : "deny",
    skill: { "*": "allow", "customize-opencode": "deny" },
    external_directory: { "*": "deny", [`${skillsFolder}/*`]: "allow" },
    ...(mocks && { [`${MOCK_SERVER}_*`]: "allow" }),
  };
  const given = baseUrl && {
    npm: "@ai-sdk/openai-compatible",
    options: { baseURL: versioned(baseUrl), apiKey: "{env:SKILLGAUGE_API_KEY}" },
    models: { [model ?? ""]: {} },
  };
  return {
    // Each of these three would run programs on the workspace, outside the sandbox.
    formatter: false,
    lsp: false,
    snapshot: false,
    share: "disabled",
    shell: shell ?? undefined,
    permission: { "*": "deny", ...(kind !== "question" && tools) },
    mcp: mocks ? { [MOCK_SERVER]: { type: "remote", url: mocks, oauth: false } } : undefined,
    provider: given ? { given } : undefined,
  };
}
