import type { Usage } from "./model.ts";

/** What a long job reports while it runs. Only the CLI turns these into output. */
export type RunEvent =
  | { type: "notice" | "warning"; message: string }
  | { type: "download"; name: string; received: number; total: number | null }
  | { type: "call"; usage: Usage }
  | { type: "progress"; done: number; total: number };

export type Emit = (event: RunEvent) => void;

/** For a job with no progress to show: only its notices and warnings are passed on. */
export function messagesTo(say: (message: string) => void): Emit {
  return (event) => {
    if ("message" in event) say(event.message);
  };
}
