import { dirname } from "node:path";
import type { JsonObject } from "../core/json.ts";
import { type Adapter, type AgentEvent, countOf, MOCK_SERVER, objectOf, textOf, withSkillInline } from "./adapter.ts";

/** Its system prompt has the model call this in the first turn and the last. */
const TOPIC_TOOL = "update_topic";
const TOOLS = [
  TOPIC_TOOL,
  "activate_skill",
  "list_directory",
  "read_file",
  "grep_search",
  "glob",
  "replace",
  "write_file",
];
const SHELL_TOOL = "run_shell_command";
const BUILT_IN_SKILLS = ["skill-creator", "antigravity-support"];

export const gemini: Adapter = {
  title: "Gemini CLI",
  program: "gemini",
  npmPackage: "@google/gemini-cli",
  vendors: ["google"],
  skillsFolder: ".gemini/skills",
  addressVariable: "GOOGLE_GEMINI_BASE_URL",
  keyVariables: () => ["GEMINI_API_KEY"],
  signIn: "Make a key at https://aistudio.google.com/apikey and set GEMINI_API_KEY.",
  settingsFiles: /(?:^|\/)\.(?:gemini|agents)\/|^\.env$/i,
  refusal: /^(?:write_file|replace): (?:Path not in workspace|Tool execution .{0,40}denied)/,
  toolTurnsOnly: true,

  invoke(invocation) {
    const { kind, home, scratch, skillsFolder, skills, given, shell, model, baseUrl, credentials } = invocation;
    const { history, mocks } = invocation;
    const settings = {
      ...(mocks && { mcpServers: { [MOCK_SERVER]: { httpUrl: mocks, trust: true } } }),
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      general: {
        enableAutoUpdate: false,
        enableAutoUpdateNotification: false,
        ...(kind === "question" && { topicUpdateNarration: false }),
      },
      // An installed skill replaces a built-in one of the same name.
      skills: { disabled: BUILT_IN_SKILLS.filter((name) => !skills.some((skill) => skill.name === name)) },
      context: { includeDirectories: given ? [`${skillsFolder}/${given.name}`] : [] },
    };
    const allowed = JSON.stringify([...TOOLS, ...(shell ? [SHELL_TOOL] : [])]);
    const rules = [
      'toolName = "*"\ndecision = "deny"\npriority = 900',
      ...(kind === "question"
        ? []
        : [`toolName = ${allowed}\ndecision = "allow"\npriority = 901\nallowRedirection = true`]),
      ...(mocks ? [`mcpName = "${MOCK_SERVER}"\ntoolName = "*"\ndecision = "allow"\npriority = 902`] : []),
    ];
    return {
      args: [
        "-o",
        "stream-json",
        "--skip-trust",
        ...(history?.length ? ["--resume=latest"] : []),
        ...(model ? [`--model=${model}`] : []),
      ],
      env: {
        ...credentials,
        GEMINI_CLI_HOME: home,
        GEMINI_CLI_NO_RELAUNCH: "true",
        GOOGLE_GEMINI_BASE_URL: baseUrl?.replace(/\/v1(?:beta)?$/, ""),
        // It runs each command with the first bash on PATH, and has it write a temporary file.
        ...(shell && { PATH: dirname(shell), TMPDIR: scratch }),
      },
      files: {
        ".gemini/settings.json": JSON.stringify(settings),
        ".gemini/policies/trial.toml": rules.map((rule) => `[[rule]]\n${rule}\n`).join("\n"),
        // It loads the nearest .env above the workspace, and this one ends the search.
        "../.env": "",
      },
      input: withSkillInline(invocation),
    };
  },

  reader() {
    const running = new Map<unknown, JsonObject>();
    let text = "";
    let routed = false;
    /** What the model wrote beside a last update of the topic, after which it may have nothing to add. */
    let beforeTopic = "";
    return (event) => {
      switch (event.type) {
        case "init":
          routed = textOf(event.model).startsWith("auto");
          return [];
        case "message":
          if (event.role === "assistant") text += textOf(event.content);
          return [];
        case "tool_use": {
          const content: AgentEvent[] = [
            { type: "text", text },
            { type: "tool_call", tool: textOf(event.tool_name), input: event.parameters },
          ];
          beforeTopic = event.tool_name === TOPIC_TOOL ? text : "";
          text = "";
          running.set(event.tool_id, event);
          // All of a reply's calls are announced before the first result.
          return running.size === 1 ? [{ type: "turn" }, ...content] : content;
        }
        case "tool_result": {
          const call = running.get(event.tool_id);
          running.delete(event.tool_id);
          return resultEvents(call, event);
        }
        case "error":
          return event.severity === "error" ? [{ type: "error", message: textOf(event.message) }] : [];
        case "result": {
          const { input_tokens: input, output_tokens: output, cached, models } = objectOf(event.stats);
          const usage = { input: countOf(input), output: countOf(output), cached: countOf(cached) };
          if (event.status !== "success")
            return [
              { type: "spent", usage },
              { type: "error", message: textOf(objectOf(event.error).message) },
            ];
          return [
            ...modelEvents(objectOf(models), routed),
            { type: "answer", text: text.trim() ? text : beforeTopic, usage },
          ];
        }
        default:
          return [];
      }
    };
  },
};

/** The models are in order of first use. Under `auto` the first picks the one to answer; others only repair an edit. */
function modelEvents(models: JsonObject, routed: boolean): AgentEvent[] {
  const read = (name: string): number => countOf(objectOf(models[name]).input_tokens) ?? 0;
  const names = Object.keys(models);
  const [name = ""] = names.slice(routed && names.length > 1 ? 1 : 0).sort((a, b) => read(b) - read(a));
  return [
    { type: "model", name },
    { type: "read", tokens: read(name) },
  ];
}

function resultEvents(call: JsonObject | undefined, { status, output, error }: JsonObject): AgentEvent[] {
  if (!call) return [];
  const tool = textOf(call.tool_name);
  const refused = status === "success" ? undefined : textOf(objectOf(error).message);
  // It prints what a user would see of a result, which for its file tools may be nothing.
  const result: AgentEvent = { type: "tool_result", tool, text: refused || textOf(output) || `[${textOf(status)}]` };
  if (tool === SHELL_TOOL && status === "success") return [result, { type: "command" }];
  if (tool !== "activate_skill") return [result];
  return [result, { type: "skill", name: textOf(objectOf(call.parameters).name), refused }];
}
