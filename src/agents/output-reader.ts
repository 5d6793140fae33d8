import { isObject, tryParseJson } from "../core/json.ts";
import type { Usage } from "../core/model.ts";
import type { Adapter, AgentEvent, Invocation } from "./adapter.ts";

const MAX_OUTPUT_CHARACTERS = 64 * 2 ** 20;
const KEPT_CHARACTERS = 4000;

type Stream = "stdout" | "stderr";

/** Reads an agent's output as it arrives. */
export class OutputReader {
  readonly warnings: string[] = [];
  answer: Extract<AgentEvent, { type: "answer" }> | undefined;
  error: Extract<AgentEvent, { type: "error" }> | undefined;
  served: string | undefined;
  /** The last count of the whole trial's tokens. */
  spent: Usage | undefined;
  understood = false;
  readonly #tail = { stdout: "", stderr: "" };
  readonly #readEvent: ReturnType<Adapter["reader"]>;
  readonly #readLog: Adapter["readLog"];
  readonly #watch: (event: AgentEvent) => boolean;
  readonly #pending = { stdout: "", stderr: "" };
  #size = 0;

  constructor({ reader, readLog }: Adapter, invocation: Invocation, watch: (event: AgentEvent) => boolean) {
    this.#readEvent = reader(invocation);
    this.#readLog = readLog;
    this.#watch = watch;
  }

  /** The end of a stream, to quote. */
  tail(stream: Stream): string {
    return (this.#tail[stream] + this.#pending[stream]).slice(-KEPT_CHARACTERS);
  }

  /** Whether there is no need to read on. */
  add(output: string, stream: Stream): boolean {
    this.#size += output.length;
    if (this.#size > MAX_OUTPUT_CHARACTERS) return this.#take({ type: "error", message: "It printed over 64 MB." });
    const [first = "", ...rest] = output.split("\n");
    const lines = [this.#pending[stream] + first, ...rest];
    this.#pending[stream] = lines.pop() ?? "";
    return lines.some((line) => this.#read(line, stream).some((event) => this.#take(event)));
  }

  #read(line: string, stream: Stream): AgentEvent[] {
    const event = stream === "stdout" ? tryParseJson(line.trim()) : this.#readLog?.(line.slice(0, KEPT_CHARACTERS));
    // A log line that is an event does not explain a failure.
    if (stream === "stdout" || !event) this.#tail[stream] = `${this.#tail[stream]}${line}\n`.slice(-KEPT_CHARACTERS);
    const events = isObject(event) ? this.#readEvent(event) : [];
    if (stream === "stdout" && events.length > 0) this.understood = true;
    return events;
  }

  #take(event: AgentEvent): boolean {
    if ("usage" in event) this.spent = event.usage;
    if (event.type === "error") this.error = event;
    else if (event.type === "warning") this.warnings.push(event.message);
    else if (event.type === "answer") this.answer = event;
    else if (event.type === "model") this.served = event.name || this.served;
    else if (event.type === "turn") this.answer = undefined;
    return event.type === "error" || this.#watch(event);
  }
}
