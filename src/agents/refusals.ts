import type { TranscriptEntry } from "../core/measurement.ts";
import { excerpt } from "../core/text.ts";
import type { Adapter } from "./adapter.ts";

/** A warning for each write that the agent refused. They come from the transcript, so a stored trial shows them too. */
export function refusedWrites({ title, refusal }: Adapter, transcript: TranscriptEntry[]): string[] {
  const calls: TranscriptEntry[] = [];
  const warnings = transcript.flatMap((entry) => {
    if (entry.tool === undefined) return [];
    if (entry.role === "assistant") calls.push(entry);
    if (entry.role !== "tool") return [];
    const index = calls.findIndex(({ tool }) => tool === entry.tool);
    const [call] = index === -1 ? [] : calls.splice(index, 1);
    if (!refusal?.test(`${entry.tool}: ${entry.text}`)) return [];
    const path = /"(?:file_path|filePath)":"([^"]+)"/.exec(call?.text ?? "")?.[1];
    const what = path ? excerpt(path, 100) : "a file";
    return [`${title} refused to write ${what}, so an answer may lack it. Have the task name another path.`];
  });
  return [...new Set(warnings)];
}
