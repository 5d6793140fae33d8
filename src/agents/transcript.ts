import { orElse } from "../core/errors.ts";
import type { TranscriptEntry } from "../core/measurement.ts";
import { plural } from "../core/text.ts";
import type { AgentEvent } from "./adapter.ts";

const ENTRY_CHARACTERS = 20_000;
/** Past this total, entries are cut short instead of left out, so that a long trial still shows every call. */
const TOTAL_CHARACTERS = 300_000;
const SHORT_CHARACTERS = 200;
const MAX_ENTRIES = 2000;
const TOO_DEEP = "[Nested too deeply to record]";

/** Builds a transcript of bounded size from an agent's events. */
export class TranscriptRecorder {
  /** Whether the agent printed any event that belongs in a transcript. */
  reported = false;
  /** The number of entries past the limit. */
  omitted = 0;
  readonly #entries: TranscriptEntry[] = [];
  readonly #clean: (text: string) => string;
  /** The text since the last tool event, which may turn out to be the answer. */
  #pending: string[] = [];
  /** Calls are counted apart, since checks read them: long results must not cut them short. */
  readonly #sizes = { calls: 0, others: 0 };

  /** `clean` sees each text before it is cut, since half a key or path would no longer be found. */
  constructor(clean: (text: string) => string) {
    this.#clean = clean;
  }

  /** Whether the event belongs in a transcript. */
  add(event: AgentEvent): boolean {
    if (event.type === "text") this.#pending.push(event.text);
    else if (event.type === "tool_call" || event.type === "tool_result") {
      this.#flush("");
      const tool = cut(this.#clean(event.tool), SHORT_CHARACTERS);
      if (event.type === "tool_result") this.#push({ role: "tool", tool, text: event.text });
      else this.#push({ role: "assistant", tool, text: orElse(() => JSON.stringify(event.input ?? {}), TOO_DEEP) });
    } else return false;
    this.reported = true;
    return true;
  }

  /** The agent has said something to the user, who replies. */
  addExchange(said: string, reply: string): void {
    this.#flush(said);
    this.#push({ role: "assistant", text: said });
    this.#push({ role: "user", text: reply });
  }

  finish(answer: string): TranscriptEntry[] {
    this.#flush(answer);
    const mark = `[${plural(this.omitted, "more entry", "more entries")} left out]`;
    return this.omitted > 0 ? [...this.#entries, { role: "tool", text: mark }] : this.#entries;
  }

  #flush(answer: string): void {
    for (const text of this.#pending) if (!answer.includes(text.trim())) this.#push({ role: "assistant", text });
    this.#pending = [];
  }

  #push(entry: TranscriptEntry): void {
    if (this.#entries.length >= MAX_ENTRIES) {
      this.omitted++;
      return;
    }
    const kind = entry.role === "assistant" && entry.tool !== undefined ? "calls" : "others";
    const hasRoom = this.#sizes[kind] < TOTAL_CHARACTERS || entry.role === "user";
    const text = cut(this.#clean(entry.text), hasRoom ? ENTRY_CHARACTERS : SHORT_CHARACTERS);
    this.#sizes[kind] += text.length;
    this.#entries.push({ ...entry, text });
  }
}

function cut(text: string, limit: number): string {
  if (text.length <= limit) return text;
  // A copy, because a slice keeps the whole string in memory and may end in half a surrogate pair.
  return `${Buffer.from(text.slice(0, limit))}\n[${plural(text.length - limit, "more character")} left out]`;
}
