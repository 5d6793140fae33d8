import { useLayoutEffect, useState } from "preact/hooks";
import { messageOf } from "../src/core/errors.ts";
import { getOrCreate } from "../src/core/memo.ts";
import { type PARTS, partPath, RECEIVER } from "../src/publish/site/data.ts";

const received = new WeakMap<object, unknown>();

Object.assign(window, {
  [RECEIVER]: (value: unknown) => document.currentScript && received.set(document.currentScript, value),
});

/** What the script at `path` hands over. */
export async function loadScript<T>(path: string): Promise<T> {
  const script = Object.assign(document.createElement("script"), { src: path });
  await new Promise((settle) => document.head.append(Object.assign(script, { onload: settle, onerror: settle })));
  script.remove();
  if (!received.has(script)) throw new Error(`${path.split("?")[0]} did not load.`);
  return received.get(script) as T;
}

/** Loads each key once. A failure is not kept, so that the next call tries again. */
export function cached<T>(cache: Map<string, Promise<unknown>>, key: string, load: () => Promise<T>): Promise<T> {
  const forget = (error: unknown): never => {
    cache.delete(key);
    throw error;
  };
  return getOrCreate(cache, key, () => load().catch(forget)) as Promise<T>;
}

const parts = new Map<string, Promise<unknown>>();

export function loadPart<T>(part: (typeof PARTS)[number], version: string): Promise<T> {
  return cached(parts, part, () => loadScript<T>(partPath(part, version)));
}

export interface Loaded<T> {
  value?: T;
  error?: string;
}

/** Loads again whenever `inputs` change, and keeps the last value until the next is there. */
export function useLoaded<T>(load: () => Promise<T>, inputs: unknown[]): Loaded<T> {
  const [state, setState] = useState<Loaded<T>>({});
  useLayoutEffect(() => {
    let wanted = true;
    load().then(
      (value) => wanted && setState({ value }),
      (error: unknown) => wanted && setState({ error: messageOf(error) }),
    );
    return () => {
      wanted = false;
    };
  }, inputs);
  return state;
}
