import type { FileData } from "../core/files.ts";
import type { FileEvidence } from "../core/measurement.ts";
import type { Answer, TrialRecord } from "../core/trial.ts";
import { readableFile } from "../workspace/document-text.ts";

export async function fileEvidence(file: FileData): Promise<FileEvidence> {
  const { path, size, type, text } = await readableFile(file);
  const binary = type !== null && { text: null, type, ...(text !== null && { extracted: text }) };
  return { path, size_bytes: size, text, ...binary };
}

export async function recordOf(arm: string, trial: string, answer: Answer): Promise<TrialRecord> {
  const { text, files, deleted = [], transcript, served, answeredOn, turns, seconds, usage, warnings = [] } = answer;
  return {
    arm,
    trial,
    ...(served && { served }),
    ...(answeredOn && { answered_at: answeredOn }),
    text,
    files: await Promise.all(files.map(fileEvidence)),
    ...(deleted.length > 0 && { deleted }),
    ...(transcript && { transcript }),
    tokens: { input: usage.input, output: usage.output },
    ...(turns !== undefined && { turns }),
    ...(seconds !== undefined && { seconds }),
    ...(warnings.length > 0 && { warnings }),
  };
}
