// Every trial of a task holds the same files. The large ones go to Redis once, and a job only names them.

import { sha256 } from "../../core/digest.ts";
import { SkillgaugeError } from "../../core/errors.ts";
import type { FileData } from "../../core/files.ts";
import { getOrCreate } from "../../core/memo.ts";
import type { Step } from "../../runners/runner.ts";
import type { Bus } from "./bus.ts";
import type { Job } from "./protocol.ts";

/** A list of files up to this size travels in its job. */
const INLINE_CHARACTERS = 16_000;
const LISTS_KEPT = 32;

type Stored = NonNullable<Job["stored"]>;
type FileList = keyof Stored;

function mapLists(step: Step, map: (files: FileData[], list: FileList) => FileData[]): Step {
  if (step.kind !== "answer") return step;
  const { files, skill, inspection } = step;
  return {
    ...step,
    files: map(files, "files"),
    skill: skill && { ...skill, files: map(skill.files, "skill") },
    ...(inspection && { inspection: { ...inspection, hiddenFiles: map(inspection.hiddenFiles, "hidden") } }),
  };
}

const digests = new WeakMap<FileData[], string | null>();

/** The step without its large lists of files, which Redis then holds. It may have lost them, so each job checks. */
export async function storeFiles(bus: Bus, step: Step): Promise<{ step: Step; stored: Stored }> {
  const stored: Stored = {};
  const writes: Promise<void>[] = [];
  const light = mapLists(step, (files, list) => {
    const digest = getOrCreate(digests, files, () => {
      const text = JSON.stringify(files);
      return text.length > INLINE_CHARACTERS ? sha256(text) : null;
    });
    if (digest === null) return files;
    stored[list] = digest;
    writes.push(bus.putFiles(digest, () => JSON.stringify(files)));
    return [];
  });
  await Promise.all(writes);
  return { step: light, stored };
}

/** Gives a step its files back, and fetches each list once while it is in use. */
export function fileLoader(bus: Bus, run: string): (step: Step, stored: Stored) => Promise<Step> {
  const known = new Map<string, Promise<FileData[]>>();
  const fetchList = async (digest: string): Promise<FileData[]> => {
    const text = await bus.getFiles(run, digest);
    if (text !== null) return JSON.parse(text) as FileData[];
    known.delete(digest);
    throw new SkillgaugeError("queue-failed", "Redis no longer holds a task's files.", "Run the same command again.");
  };
  return async (step, stored) => {
    if (known.size > LISTS_KEPT) known.clear();
    const lists = new Map<string, FileData[]>();
    for (const [list, digest] of Object.entries(stored))
      lists.set(list, await getOrCreate(known, digest, () => fetchList(digest)));
    return mapLists(step, (files, list) => lists.get(list) ?? files);
  };
}
