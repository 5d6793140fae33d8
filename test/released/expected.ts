import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect } from "vitest";
import type { Json } from "../support/wires.ts";
import { FIXTURES, MEASURED_ON, TODAY } from "./harness.mjs";

const SENTENCES = ["message", "hint", "fix", "reason"];
const LISTS_OF_SENTENCES = ["warnings", "findings"];
const ESTIMATES = ["input_tokens", "output_tokens", "assumed_answer_tokens", "cost_usd"];

/** The rows of a frozen JSON Lines file. */
export function rowsOf(name: string): Json[] {
  const bytes = readFileSync(join(FIXTURES, name));
  const lines = String(name.endsWith(".gz") ? gunzipSync(bytes) : bytes).trim();
  return lines.split("\n").map((line) => JSON.parse(line));
}

/** A released document as a pattern for `toMatchObject`, without its wording, estimates and time of running. */
export function pinned(value: Json, key = ""): Json {
  if (typeof value === "string") {
    if (SENTENCES.includes(key)) return expect.any(String);
    return value.startsWith(`${TODAY}T`) ? expect.stringMatching(`^${TODAY}T`) : value;
  }
  if (Array.isArray(value)) {
    if (LISTS_OF_SENTENCES.includes(key)) return expect.any(Array);
    const items = value.map((item) => pinned(item));
    return key === "diagnostics" ? expect.arrayContaining(items.map((item) => expect.objectContaining(item))) : items;
  }
  if (value === null || typeof value !== "object") return value;
  const entries = Object.entries(value).filter(([name]) => !(key === "plan" && ESTIMATES.includes(name)));
  return Object.fromEntries(entries.map(([name, item]) => [name, pinned(item, name)]));
}

/** What a released command gave: its exit code, its document and the files that it changed. */
export function resultOf({ code, json, wrote }: Json) {
  return { code, wrote, json: pinned(json) };
}

/** A frozen file as a pattern for the same file, written again today. */
export function writtenAgain(path: string) {
  const name = path.endsWith("prompts.json") ? "drafted.json" : path;
  return pinned(JSON.parse(readFileSync(join(FIXTURES, name), "utf8").replaceAll(MEASURED_ON, TODAY)));
}

export const jsonAt = (...path: string[]) => JSON.parse(readFileSync(join(...path), "utf8"));
