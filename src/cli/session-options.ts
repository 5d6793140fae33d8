import { type Command, InvalidArgumentError, Option } from "commander";
import { GRADER_NAMES } from "../core/profile.ts";
import type { SessionOptions } from "../engine/session.ts";
import type { TokenPrice } from "../models/prices.ts";
import { interruptSignal } from "./exit.ts";
import { Progress } from "./progress.ts";
import { confirm } from "./terminal.ts";

export type SessionFlags = SessionOptions & { out?: string; json?: boolean };

export const MODEL_HELP = "anthropic:, openai:, google:, ollama:, lmstudio:, compat:, local: or agent:, then a name";

/** A parser for a flag that takes a whole number. */
export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    const range = most === Number.MAX_SAFE_INTEGER ? `of ${least} or more` : `from ${least} to ${most}`;
    throw new InvalidArgumentError(`Give a whole number ${range}.`);
  };
}

/** A parser for a flag that takes any number in a range. */
export function decimal(least: number, most: number): (text: string) => number {
  return (text) => {
    if (text.trim() !== "" && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a number from ${least} to ${most}.`);
  };
}

/** The parser for a price. */
export function tokenPrice(text: string): TokenPrice {
  const [input, output] = /^\s*(\d*\.?\d+)\s*,\s*(\d*\.?\d+)\s*$/.exec(text)?.slice(1).map(Number) ?? [];
  if (input !== undefined && output !== undefined) return { input, output };
  throw new InvalidArgumentError("Give dollars per million tokens of input and of output, as in 3,15.");
}

/** A parser for a flag that may be given many times. */
export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

/** Who answers, who grades, and what a trial may do. */
export function addProfileOptions(command: Command): Command {
  return addModelOptions(command)
    .option(
      "--judge <model>",
      "the model that grades the answers; none lets the suite's checks decide (default: the model)",
    )
    .option("--judge-base-url <url>", "the judge's server")
    .option("--judge-price <in,out>", "the judge's price, in dollars per million tokens", tokenPrice)
    .option(
      "--runner <name>",
      "what performs the trials: builtin (default), claude-code, codex, gemini, opencode or command",
    )
    .option("--shell", "let the arms, and the suite's set-ups and checks, run commands in a sandbox")
    .option("--setup-network", "with --shell: give the set-ups, and nothing else, the network")
    .option(
      "--max-turns <n>",
      "the model's replies in one trial (default: the task's max_turns, or 12)",
      wholeNumber(1, 1000),
    );
}

/** The flags that name the model. A command for which `--model` or `--base-url` means more passes its own help. */
export function addModelOptions(
  command: Command,
  {
    model = `${MODEL_HELP} (default: the library's, else the embedded model)`,
    baseUrl = "the model's server",
    parse = (text: string): unknown => text,
  }: { model?: string; baseUrl?: string; parse?(text: string, earlier: unknown): unknown } = {},
): Command {
  return command
    .option("--model <model>", model, parse)
    .option("--base-url <url>", baseUrl)
    .option(
      "--price <in,out>",
      "the model's price, in dollars per million tokens (default: its list price)",
      tokenPrice,
    )
    .option("--command <line>", "the program behind agent:command or the runner named command");
}

/** The flags of every command that calls a model, but for those that name the model. */
export function addSessionOptions(command: Command): Command {
  return command
    .option("--header <line>", 'send "Name: value" to the model\'s server (repeatable)', repeated)
    .option("--concurrency <n>", "calls in flight to one server (default: 8)", wholeNumber(1, 1024))
    .option("--max-calls <n>", "stop after this many calls, retries included", wholeNumber(0))
    .option("--max-cost <usd>", "stop before spending more than this", decimal(0, 1_000_000))
    .option("--timeout <seconds>", "the longest wait for one reply (default: 600)", decimal(0.01, 86_400))
    .option("--fresh", "ask again instead of reusing stored replies")
    .option("-y, --yes", "make paid calls without asking")
    .option("--queue <url>", "hand the work to the workers on this Redis server")
    .option("--out <dir>", "write here instead of in the library")
    .option("--json", "print one JSON document");
}

/** Runs `work` on the flags with the terminal attached: a progress bar, questions about spending, and Ctrl-C. */
export async function withTerminal<F extends SessionOptions, T>(
  flags: F,
  work: (options: F) => Promise<T>,
): Promise<T> {
  const progress = new Progress();
  try {
    return await work({
      ...flags,
      signal: interruptSignal(),
      onEvent: (event) => progress.handle(event),
      confirm: (question) => progress.aside(() => confirm(question)),
    });
  } finally {
    progress.stop();
  }
}

export function graderOption(description: string): Option {
  return new Option("--grader <name>", description).choices(GRADER_NAMES);
}
