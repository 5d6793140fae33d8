import { createContext, Script } from "node:vm";
import type { QuickJSContext, QuickJSHandle } from "quickjs-emscripten-core";
import { codeOf, messageOf } from "../../core/errors.ts";
import { isObject, type JsonObject, tryParseJson } from "../../core/json.ts";
import type { SkillOutput } from "../skill.ts";
import { MEMORY_MIB, returnEngine, takeEngine } from "./engine.ts";
import { GUEST } from "./guest.ts";

const TIME_LIMIT_MS = 2000;
const MAX_OUTPUT_BYTES = 1024 * 1024;
const MAX_ERROR_LENGTH = 2000;
const STACK_BYTES = 256 * 1024;

const watchdog = { script: new Script("job()"), context: createContext({}) };

/**
 * Returns a function that runs jobs until they have used the time limit between them. QuickJS's own interrupt is not
 * checked inside its built-in loops; a script's time-out stops WebAssembly anywhere.
 */
export function timeLimit(): <T>(job: () => T) => T {
  let spent = 0;
  return (job) => {
    const start = performance.now();
    watchdog.context.job = job;
    try {
      return watchdog.script.runInContext(watchdog.context, { timeout: Math.max(1, Math.ceil(TIME_LIMIT_MS - spent)) });
    } catch (error) {
      if (codeOf(error) !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
      throw new Error(`it ran past the time limit of ${TIME_LIMIT_MS / 1000} s`);
    } finally {
      watchdog.context.job = undefined;
      spent += performance.now() - start;
    }
  };
}

/**
 * Evaluates CommonJS `code` in a new QuickJS runtime and performs `job` with it (see guest.ts). `serve` answers what
 * the script asks of the host. Rejects with a reason that reads after a colon.
 */
export async function execute(
  code: string,
  job: JsonObject,
  serve: (request: unknown[]) => Promise<SkillOutput>,
): Promise<unknown> {
  const taken = takeEngine();
  // An idle engine is used without yielding, so that a burst of calls can share it.
  const engine = taken instanceof Promise ? await taken : taken;
  const context = engine.quickjs.newContext();
  context.runtime.setMaxStackSize(STACK_BYTES);
  const limited = timeLimit();
  try {
    const guest = unwrap(context, context.evalCode(GUEST, "guest"));
    const call = (method: string, ...args: (QuickJSHandle | string)[]): string => {
      const handles = args.map((arg) => (typeof arg === "string" ? context.newString(arg) : arg));
      const result = unwrap(context, context.callMethod(guest, method, handles));
      for (const handle of handles) handle.dispose();
      return result.consume((handle) => context.getString(handle));
    };
    const settle = (): string => {
      const { error } = context.runtime.executePendingJobs();
      if (error) unwrap(context, { error });
      return call("poll");
    };
    let text = limited(() => {
      const factory = context.evalCode(`(function (require, exports, module) {${code}\n})`, "tool");
      call("start", unwrap(context, factory), JSON.stringify(job));
      return settle();
    });
    let state = tryParseJson(text);
    while (isObject(state) && Array.isArray(state.request)) {
      const reply = JSON.stringify(await serve(state.request));
      text = limited(() => {
        call("answer", reply);
        return settle();
      });
      state = tryParseJson(text);
    }
    if (!isObject(state)) throw new Error("out of memory");
    if ("error" in state) throw new Error(String(state.error));
    if (!("value" in state)) throw new Error("it waits for a promise that nothing will settle");
    if (Buffer.byteLength(text) > MAX_OUTPUT_BYTES) throw new Error("its output is over the limit of 1 MiB");
    if (freed(guest, context)) returnEngine(engine);
    return state.value;
  } catch (error) {
    // The engine may have been stopped at any instruction, so it is left to the garbage collector whole.
    throw new Error(reasonOf(messageOf(error)));
  }
}

/** QuickJS aborts if it finds a leak as a runtime is freed. That spoils the engine, but not the result. */
function freed(...lifetimes: { dispose(): void }[]): boolean {
  try {
    for (const lifetime of lifetimes) lifetime.dispose();
    return true;
  } catch {
    return false;
  }
}

function unwrap(context: QuickJSContext, result: { error?: QuickJSHandle; value?: QuickJSHandle }): QuickJSHandle {
  if (result.value !== undefined) return result.value;
  const thrown: unknown = result.error && context.dump(result.error);
  // With no memory left, QuickJS cannot make an error either.
  if (!isObject(thrown)) throw new Error("out of memory");
  throw new Error(`${thrown.message}${thrown.lineNumber ? ` (line ${thrown.lineNumber})` : ""}`);
}

function reasonOf(message: string): string {
  if (/^(out of memory|string too long|memory access out of bounds)/.test(message)) {
    return `it ran past the memory limit of ${MEMORY_MIB} MiB`;
  }
  if (/^(stack overflow|Maximum call stack)/.test(message)) return "it overflowed the stack";
  return message.slice(0, MAX_ERROR_LENGTH);
}
