import type { RunEvent } from "../core/events.ts";
import { plural } from "../core/text.ts";
import { note, plain, warn } from "./terminal.ts";

const BAR_WIDTH = 24;
const REDRAW_MS = 200;
/** Without a terminal there is no line to redraw, so a log gets a new one this often. */
const LOG_MS = 30_000;
/** Time left is judged by this much of the recent past, because stored replies make the start look fast. */
const PACE_MS = 90_000;

export function bar(share: number): string {
  const filled = Math.floor(BAR_WIDTH * share);
  return `${"█".repeat(filled)}${"░".repeat(BAR_WIDTH - filled)} ${String(Math.floor(100 * share)).padStart(3)}%`;
}

export function duration(ms: number): string {
  const seconds = Math.ceil(ms / 1000);
  if (seconds < 60) return `${seconds} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** Turns a run's events into one status line on stderr, with notices above it. */
export class Progress {
  readonly #live = process.stderr.isTTY && process.env.TERM !== "dumb";
  readonly #timer = setInterval(() => this.#draw(), this.#live ? REDRAW_MS : LOG_MS).unref();
  #status: Extract<RunEvent, { type: "download" | "progress" }> | undefined;
  #samples: { at: number; done: number }[] = [];
  #calls = 0;
  /** `null` once a server has left a count out. */
  #tokens: number | null = 0;
  #paused = false;

  handle(event: RunEvent): void {
    if (event.type === "call") {
      const { input, output } = event.usage;
      this.#calls++;
      this.#tokens = this.#tokens === null || input === null || output === null ? null : this.#tokens + input + output;
    } else if (event.type === "download" || event.type === "progress") {
      if (event.type !== this.#status?.type) this.#samples = [];
      this.#status = event.type === "download" && event.received === event.total ? undefined : event;
    } else {
      this.#clear();
      (event.type === "warning" ? warn : note)(event.message);
    }
  }

  /** Keeps the line out of the way while `work` uses the terminal. */
  async aside<T>(work: () => Promise<T>): Promise<T> {
    this.#clear();
    this.#paused = true;
    try {
      return await work();
    } finally {
      this.#paused = false;
    }
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#clear();
  }

  #clear(): void {
    if (this.#live) process.stderr.write("\r\u001B[K");
  }

  #draw(): void {
    const line = this.#paused ? "" : plain(this.#line());
    if (this.#live && !this.#paused)
      process.stderr.write(`\r${line.slice(0, (process.stderr.columns || 80) - 1)}\u001B[K`);
    else if (line !== "") note(line);
  }

  #line(): string {
    const status = this.#status;
    const spent =
      this.#calls === 0
        ? []
        : [plural(this.#calls, "call"), ...(this.#tokens === null ? [] : [plural(this.#tokens, "token")])];
    if (!status) return spent.join(" · ");
    const done = status.type === "download" ? status.received : status.done;
    const details = status.type === "download" ? [status.name, `${Math.round(done / 1e6)} MB`] : spent;
    if (!status.total) return details.join(" · ");
    return [bar(Math.min(1, done / status.total)), ...this.#timeLeft(done, status.total), ...details].join(" · ");
  }

  #timeLeft(done: number, total: number): string[] {
    const at = Date.now();
    this.#samples = [
      ...this.#samples.filter((sample) => at - sample.at < PACE_MS && sample.done <= done),
      { at, done },
    ];
    const [first] = this.#samples;
    if (!first || done === first.done || at - first.at < 1000) return [];
    return [`${duration(((total - done) * (at - first.at)) / (done - first.done))} left`];
  }
}
