import { isObject, tryParseJson } from "../core/json.ts";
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
  understood = false;
  /** The end of each stream, to quote. */
  readonly tail = { stdout: "", stderr: "" };
  readonly #read: Record<Stream, (line: string) => AgentEvent[]>;
  readonly #watch: (event: AgentEvent) => boolean;
  readonly #pending = { stdout: "", stderr: "" };
  #size = 0;

  constructor({ reader, readLog }: Adapter, invocation: Invocation, watch: (event: AgentEvent) => boolean) {
    const readEvent = reader(invocation);
    this.#read = {
      stdout(line) {
        const event = tryParseJson(line.trim());
        return isObject(event) ? readEvent(event) : [];
      },
      stderr: readLog ?? (() => []),
    };
    this.#watch = watch;
  }

  /** Whether there is no need to read on. */
  add(output: string, stream: Stream): boolean {
    this.tail[stream] = (this.tail[stream] + output).slice(-KEPT_CHARACTERS);
    this.#size += output.length;
    if (this.#size > MAX_OUTPUT_CHARACTERS) return this.#take({ type: "error", message: "It printed over 64 MB." });
    const [first = "", ...rest] = output.split("\n");
    const lines = [this.#pending[stream] + first, ...rest];
    this.#pending[stream] = lines.pop() ?? "";
    return lines.some((line) => this.#read[stream](line).some((event) => this.#take(event)));
  }

  #take(event: AgentEvent): boolean {
    this.understood = true;
    if (event.type === "error") this.error = event;
    else if (event.type === "warning") this.warnings.push(event.message);
    else if (event.type === "answer") this.answer = event;
    else if (event.type === "model") this.served = event.name || this.served;
    else if (event.type === "turn") this.answer = undefined;
    return event.type === "error" || this.#watch(event);
  }
}
