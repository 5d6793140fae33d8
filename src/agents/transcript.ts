import { isObject, tryParseJson } from "../core/json.ts";
import type { Adapter, Scene, Step } from "./adapter.ts";

const MAX_OUTPUT_CHARACTERS = 64 * 2 ** 20;
const KEPT_CHARACTERS = 4000;

type Stream = "stdout" | "stderr";

/** Reads an agent's output as it arrives. */
export class Transcript {
  readonly warnings: string[] = [];
  answer: Extract<Step, { type: "answer" }> | undefined;
  fault: Extract<Step, { type: "fault" }> | undefined;
  understood = false;
  /** The end of each stream, to quote. */
  readonly tail = { stdout: "", stderr: "" };
  readonly #read: Record<Stream, (line: string) => Step[]>;
  readonly #watch: (step: Step) => boolean;
  readonly #pending = { stdout: "", stderr: "" };
  #size = 0;

  constructor({ reader, readLog }: Adapter, scene: Scene, watch: (step: Step) => boolean) {
    const readEvent = reader(scene);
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
    if (this.#size > MAX_OUTPUT_CHARACTERS) return this.#take({ type: "fault", message: "It printed over 64 MB." });
    const [first = "", ...rest] = output.split("\n");
    const lines = [this.#pending[stream] + first, ...rest];
    this.#pending[stream] = lines.pop() ?? "";
    return lines.some((line) => this.#read[stream](line).some((step) => this.#take(step)));
  }

  #take(step: Step): boolean {
    this.understood = true;
    if (step.type === "fault") this.fault = step;
    else if (step.type === "warning") this.warnings.push(step.message);
    else if (step.type === "answer") this.answer = step;
    else if (step.type === "turn") this.answer = undefined;
    return step.type === "fault" || this.#watch(step);
  }
}
