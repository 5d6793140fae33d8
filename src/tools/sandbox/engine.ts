import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSSyncVariant,
  type QuickJSWASMModule,
} from "quickjs-emscripten-core";

/** The part of the WebAssembly API used here. TypeScript declares it only together with the DOM. */
declare const WebAssembly: {
  Memory: new (limits: { initial: number; maximum: number }) => Memory;
  compile(bytes: Uint8Array): Promise<object>;
  instantiate(module: object, imports: Imports): Promise<object>;
};
type Memory = { buffer: ArrayBuffer };
type Imports = Record<string, Record<string, unknown>>;

export const MEMORY_MIB = 64;
const FIXED_TIME = Date.UTC(2000, 0, 1);
const MIB = 1024 * 1024;
const PAGES_PER_MIB = 16;
const INITIAL_MIB = 16;
const MAX_IDLE = 2;
/** Where `tm_gmtoff` lies in C's `struct tm`. */
const GMTOFF_BYTE = 36;

/** One QuickJS instance with a memory of its own. It serves one call at a time. */
export interface Engine {
  quickjs: QuickJSWASMModule;
  memory: Memory;
}

const idle: Engine[] = [];
let compiled: Promise<object> | undefined;

export function takeEngine(): Engine | Promise<Engine> {
  return idle.pop() ?? startEngine();
}

/** Only for an engine whose call ended in good order. One that grew is dropped, as its memory cannot shrink. */
export function returnEngine(engine: Engine): void {
  if (idle.length < MAX_IDLE && engine.memory.buffer.byteLength === INITIAL_MIB * MIB) idle.push(engine);
}

async function startEngine(): Promise<Engine> {
  const require = createRequire(import.meta.url);
  // Not imported: the bundle would wrap this default export, and `newVariant` would then apply no option.
  const variant: QuickJSSyncVariant = require("@jitl/quickjs-wasmfile-release-sync").default;
  compiled ??= WebAssembly.compile(readFileSync(require.resolve("@jitl/quickjs-wasmfile-release-sync/wasm")));
  const module = await compiled;
  // QuickJS's own limit miscounts in this build, so the memory itself is capped.
  const memory = new WebAssembly.Memory({ initial: INITIAL_MIB * PAGES_PER_MIB, maximum: MEMORY_MIB * PAGES_PER_MIB });
  const emscriptenModule = {
    wasmMemory: memory,
    printErr: (): void => undefined,
    instantiateWasm: (imports: Imports, ready: (instance: object) => void): object =>
      WebAssembly.instantiate(module, withFixedClock(imports, memory)).then(ready),
  };
  const options = { emscriptenModule } as unknown as Parameters<typeof newVariant>[1];
  const quickjs = await newQuickJSWASMModuleFromVariant(newVariant(variant, options));
  return { quickjs, memory };
}

/**
 * Replaces the imports through which the engine learns the time and the time zone, so that no script can get behind
 * the replacement. Their names are minified, which leaves their text to know them by.
 */
function withFixedClock(imports: Imports, memory: Memory): Imports {
  const replace = (original: unknown): unknown => {
    if (typeof original !== "function") return original;
    const text = String(original);
    if (text.includes("Date.now()")) return (): number => FIXED_TIME;
    if (!text.includes("getTimezoneOffset")) return original;
    if (!text.includes("getSeconds")) return (): void => undefined;
    return (_time: bigint, tm: number): void => new DataView(memory.buffer).setInt32(tm + GMTOFF_BYTE, 0, true);
  };
  const each = <T>(record: Record<string, T>, change: (value: T) => T): Record<string, T> =>
    Object.fromEntries(Object.entries(record).map(([name, value]) => [name, change(value)]));
  return each(imports, (group) => each(group, replace));
}
