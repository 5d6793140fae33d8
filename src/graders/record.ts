import type { FileData } from "../core/files.ts";
import type { FileEvidence } from "../core/measurement.ts";
import { readableFile } from "../workspace/document-text.ts";

export async function fileEvidence(file: FileData): Promise<FileEvidence> {
  const { path, size, type, text } = await readableFile(file);
  const binary = type !== null && { text: null, type, ...(text !== null && { extracted: text }) };
  return { path, size_bytes: size, text, ...binary };
}
