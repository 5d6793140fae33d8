import { runCli } from "./cli.ts";
import { plantedServer, promptOf } from "./planted.ts";
import type { ScriptedReply, SeenCall } from "./scripted-server.ts";

export interface Reviewed {
  id: number;
  message?: string;
  prompt?: string;
}

export const isReview = (call: SeenCall) => call.system.startsWith("You review");
export const isWriting = (call: SeenCall) => call.system.startsWith("You write");

/** A planted server that also drafts, with items that are new in each call. `review` gives its verdict on each. */
export async function draftingServer(
  review: (item: Reviewed) => object | undefined = () => ({ needs_skill: false, unfair: [] }),
  override?: (call: SeenCall) => ScriptedReply | undefined,
) {
  let serial = 0;
  const word = () => `z${(serial++).toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[Number(digit)]!)}o`;
  const items = {
    should_trigger: () => `dinner with ${word()} [fires]`,
    should_not_trigger: () => `order dinners from ${word()}`,
    tasks: () => ({
      prompt: `Plan four dinners for two adults on sixty euros, built around ${word()}. [win]`,
      criteria: ["Stays in budget", "Uses the pantry grid"],
    }),
  };
  const reply = (call: SeenCall): object | undefined => {
    if (isReview(call)) {
      const shown: Reviewed[] = (promptOf(call).match(/^\{"id".*/gm) ?? []).map((line) => JSON.parse(line));
      return { reviews: shown.map((item) => ({ id: item.id, ...review(item) })) };
    }
    const [, count, part] = /^Write (\d+) .*object: \{"(\w+)"/ms.exec(promptOf(call)) ?? [];
    return part ? { [part]: Array.from({ length: Number(count) }, items[part as keyof typeof items]) } : undefined;
  };
  const server = await plantedServer((call) => {
    const overridden = override?.(call);
    const value = overridden ? undefined : reply(call);
    return overridden ?? (value && { text: JSON.stringify(value) });
  });
  const draft = (cwd: string, ...args: string[]) =>
    runCli(["draft", "meal-planner", ...server.flags, ...args], { cwd });
  return Object.assign(server, { draft });
}
