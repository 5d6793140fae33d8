import { askUntilRead } from "../core/ask.ts";
import type { Model } from "../core/model.ts";
import { fail, type Outcome, succeed } from "../core/outcome.ts";
import type { AnswerTrial } from "../core/trial.ts";

const DONE = "[DONE]";

const WORDING = {
  system:
    "You play a user who has given an assistant a task. If the assistant's last message asks you for something, write " +
    "your reply and nothing else. Answer only what was asked, briefly, from your notes, and say so if they do not tell. " +
    `Do not do the task or assess the work. If it asks for nothing, or only offers further help, write ${DONE}`,
  notes: "Your notes, on what you know and want:",
  conversation: "The conversation so far:",
};

/** Takes the assistant's message, and gives the user's next one, or `null` when the conversation is over. */
export type User = (said: string) => Promise<Outcome<string | null>>;

/** One trial's user: the task's replies in order, and then `player` for as long as it is asked something. */
export function userOf({ prompt, replies = [], user, run }: AnswerTrial, player: Model): User {
  const left = [...replies];
  const lines = [`User: ${prompt}`];
  const play = (brief: string): Promise<Outcome<string>> => {
    const text = [WORDING.notes, brief, WORDING.conversation, ...lines].join("\n\n");
    return askUntilRead(
      player,
      { system: WORDING.system, messages: [{ role: "user", text }] },
      {
        run,
        read: (reply) => (reply.finish === "length" ? undefined : reply.text.trim() || undefined),
        giveUp: (tries) => fail("no-reply", `${player.id} did not play the user in ${tries}. Name another --judge.`),
      },
    );
  };
  let isDone = false;
  return async (said) => {
    lines.push(`Assistant: ${said}`);
    let next = left.shift();
    if (next === undefined && user && !isDone) {
      const played = await play(user.brief);
      if (!played.ok) return played;
      // It may give a last answer and end in one reply.
      next = played.value.replace(/\[DONE\]|^\W*DONE\W*$/, "").trim();
      isDone = next !== played.value;
      if (!/[\p{L}\p{N}]/u.test(next) && isDone) next = undefined;
    }
    if (next !== undefined) lines.push(`User: ${next}`);
    return succeed(next ?? null);
  };
}
