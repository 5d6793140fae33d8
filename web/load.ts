import { useLayoutEffect, useState } from "preact/hooks";
import type { Catalog } from "../src/catalog/schema.ts";
import { messageOf } from "../src/core/errors.ts";
import { CATALOG_SCRIPT, detailPath, RECEIVER, type SkillDetail } from "../src/publish/site/data.ts";

const received = new WeakMap<object, string>();

Object.assign(window, {
  [RECEIVER]: (json: string) => document.currentScript && received.set(document.currentScript, json),
});

async function loadScript(path: string): Promise<string> {
  const script = Object.assign(document.createElement("script"), { src: path });
  await new Promise((settle) => document.head.append(Object.assign(script, { onload: settle, onerror: settle })));
  script.remove();
  const json = received.get(script);
  if (json === undefined) throw new Error(`${path} did not load.`);
  return json;
}

export async function loadCatalog(): Promise<Catalog> {
  if (location.protocol === "file:") return JSON.parse(await loadScript(CATALOG_SCRIPT));
  const response = await fetch("catalog.json", { cache: "no-cache" });
  if (!response.ok) throw new Error(`catalog.json answered ${response.status}.`);
  return response.json();
}

/** `version` keeps a cache from pairing old evidence with new figures. */
export async function loadDetail(id: string, version: string): Promise<SkillDetail> {
  return JSON.parse(await loadScript(`${detailPath(id)}?v=${version}`));
}

export interface Loaded<T> {
  value?: T;
  error?: string;
}

/** Loads once, when the component appears. */
export function useLoaded<T>(load: () => Promise<T>): Loaded<T> {
  const [state, setState] = useState<Loaded<T>>({});
  useLayoutEffect(() => {
    load().then(
      (value) => setState({ value }),
      (error: unknown) => setState({ error: messageOf(error) }),
    );
  }, []);
  return state;
}
