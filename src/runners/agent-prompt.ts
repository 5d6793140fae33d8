import { type AgentRequest, type ReadyAgent, runAgent } from "../agents/run.ts";
import type { Usage } from "../core/model.ts";
import { billed, fail } from "../core/outcome.ts";
import { plural } from "../core/text.ts";
import { CONTEXT_FIX } from "../models/failures.ts";
import { tokensIfCut } from "../models/prompt-size.ts";
import { sizeFailure } from "../models/whole-reply.ts";

const SMALLEST_WINDOW = 2048;

/** About how many tokens we sent, if `usage` shows that the server dropped some. What the agent adds is not known. */
export function sentIfCut({ prompt, given }: Pick<AgentRequest, "prompt" | "given">, usage: Usage): number | null {
  return tokensIfCut({ system: given?.body, messages: [{ role: "user", text: prompt }] }, usage);
}

/** Runs the agent, and fails if its answer is too large or its server's count shows that the prompt was cut. */
export async function runWithWholePrompt(ready: ReadyAgent, request: AgentRequest): ReturnType<typeof runAgent> {
  const counts: number[] = [];
  const outcome = await runAgent(ready, {
    ...request,
    watch(event) {
      if (event.type === "read" && event.tokens) counts.push(event.tokens);
      return request.watch?.(event) === true;
    },
  });
  if (!outcome.ok) return outcome;
  const { adapter, baseUrl } = ready.agent;
  const oversized = sizeFailure({ id: adapter.title }, outcome.value);
  if (oversized) return billed(oversized, outcome.value.usage);
  const [first] = counts;
  if (first === undefined) return outcome;
  const sent = sentIfCut(request, { input: first, output: null, cached: null });
  if (sent !== null) {
    const read = `it read ${plural(first, "token")} of over ${plural(sent, "token")} sent`;
    const failed = fail("prompt-truncated", `${adapter.title}'s server cut the prompt short: ${read}. ${CONTEXT_FIX}`);
    // A trial that was ended early has no total.
    const input = outcome.value.usage.input ?? counts.reduce((sum, count) => sum + count);
    return billed(failed, { ...outcome.value.usage, input });
  }
  const window = counts.find((count) => count >= SMALLEST_WINDOW && Number.isInteger(Math.log2(count)));
  if (baseUrl && window) {
    const read = `read exactly ${plural(window, "token")}`;
    outcome.value.warnings.push(`${adapter.title}'s server ${read}, so it may have cut the prompt. ${CONTEXT_FIX}`);
  }
  return outcome;
}
