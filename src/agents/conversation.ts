import { mkdirSync } from "node:fs";
import { addUsage, NO_USAGE, type Usage } from "../core/model.ts";
import { billed, type Outcome, succeed } from "../core/outcome.ts";
import { LIMIT_WARNINGS } from "../core/trial.ts";
import { restoreAccess } from "../workspace/sandbox/sandbox.ts";
import type { TemporaryFolders } from "../workspace/temporary-folders.ts";
import { type AgentEvent, type Invocation, MOCK_SERVER } from "./adapter.ts";
import { launch, type ReadyAgent } from "./launch.ts";
import type { TranscriptRecorder } from "./transcript.ts";
import { settingsFault } from "./workspace.ts";

/** An early end has no count of tokens. */
const UNCOUNTED: Usage = { input: null, output: null, cached: null };
/** How agents name a mock: `mcp__mocks__NAME`, `mcp_mocks_NAME` or `mocks_NAME`. */
const MOCK_PREFIX = new RegExp(`^(?:mcp__${MOCK_SERVER}__|mcp_${MOCK_SERVER}_|${MOCK_SERVER}_)`);

export interface ConversationRules {
  /** Takes the agent's message, and gives the user's next one, or `null` to end. */
  user?(said: string): Promise<Outcome<string | null>>;
  /** How many messages the user sends at most. */
  maxMessages?: number;
  /** How many replies the model gives at most. */
  maxTurns?: number;
  /** Sees every event but those of the transcript. Returning `true` ends the run early. */
  watch?(event: AgentEvent): boolean;
}

export interface Conversation {
  text: string;
  usage: Usage;
  served?: string;
  warnings: string[];
  turns: number;
  seconds: number;
}

/** Starts the agent once for each message of the user's, in the same folders. */
export async function converse(
  ready: ReadyAgent,
  folders: TemporaryFolders,
  first: Invocation,
  recorder: TranscriptRecorder,
  { user, maxTurns = Infinity, maxMessages = maxTurns, watch }: ConversationRules,
): Promise<Outcome<Conversation>> {
  const { adapter } = ready.agent;
  const all: Conversation = { text: "", usage: NO_USAGE, warnings: [], turns: 0, seconds: 0 };
  const limited = (...limit: Parameters<typeof LIMIT_WARNINGS.turns>): Outcome<Conversation> =>
    succeed({
      ...all,
      turns: Math.min(all.turns, maxTurns),
      warnings: [...all.warnings, LIMIT_WARNINGS.turns(...limit)],
    });
  for (let invocation = first, messages = 1; ; messages++) {
    let said = "";
    // The reply that ends this exchange.
    if (adapter.toolTurnsOnly) all.turns++;
    const outcome = await launch(ready, folders, invocation, (event) => {
      if (event.type === "turn" && ++all.turns > maxTurns) return true;
      if (event.type === "text") said = event.text || said;
      const named = "tool" in event && first.mocks ? { ...event, tool: event.tool.replace(MOCK_PREFIX, "") } : event;
      return !recorder.add(named) && watch?.(event) === true;
    });
    const total = (usage: Usage): Usage => (adapter.cumulativeUsage ? usage : addUsage(all.usage, usage));
    if (!outcome.ok) return billed(outcome, outcome.failure.usage ? total(outcome.failure.usage) : all.usage);
    const { answer, served = all.served, warnings, seconds } = outcome.value;
    Object.assign(all, { text: answer?.text ?? "", usage: total(answer?.usage ?? UNCOUNTED), served });
    all.warnings.push(...warnings);
    all.seconds += seconds;
    // The agent may have removed the workspace itself.
    mkdirSync(folders.workspace, { recursive: true });
    restoreAccess(folders.workspace);
    if (all.turns > maxTurns) {
      all.text = said;
      return limited("calling tools", maxTurns);
    }
    const next = (await user?.(all.text)) ?? succeed(null);
    if (!next.ok) return billed(next, all.usage);
    if (next.value === null) return succeed(all);
    if (messages >= maxMessages || all.turns >= maxTurns)
      return limited("in conversation", Math.max(messages, all.turns));
    const fault = settingsFault(adapter, folders.workspace, "an answer");
    if (fault) return billed(fault, all.usage);
    recorder.addExchange(all.text, next.value);
    const { history, prompt } = invocation;
    invocation = {
      ...invocation,
      history: [...(history ?? []), { role: "user", text: prompt }, { role: "assistant", text: all.text }],
      prompt: next.value,
    };
  }
}
