import type { FileData } from "../core/files.ts";
import type { FileEvidence } from "../core/measurement.ts";
import type { Image } from "../core/model.ts";
import type { Answer, TrialRecord } from "../core/trial.ts";
import { readableFile } from "../workspace/document-text.ts";

export async function fileEvidence(file: FileData): Promise<FileEvidence> {
  const { path, size, type, text } = await readableFile(file);
  const binary = type !== null && { text: null, type, ...(text !== null && { extracted: text }) };
  return { path, size_bytes: size, text, ...binary };
}

/** The formats that every vendor takes, by how they start in base64. */
const IMAGE_TYPES: [RegExp, string][] = [
  [/^iVBORw0KGg/, "image/png"],
  [/^\/9j\//, "image/jpeg"],
  [/^R0lGOD/, "image/gif"],
  [/^UklGR.{6}XRUJQ/, "image/webp"],
];
/** For one answer. The characters are of base64, and two answers' fit in a message of the queue. */
const MAX_IMAGES = { count: 8, characters: 3_500_000 };

/** Each is labelled with its path. */
function imagesOf(files: FileData[]): Image[] {
  let room = MAX_IMAGES.characters;
  const images = files.flatMap(({ path, content: data, encoding }) => {
    const [, mediaType] = (encoding === "base64" && IMAGE_TYPES.find(([start]) => start.test(data))) || [];
    if (!mediaType || data.length > room) return [];
    room -= data.length;
    return { label: path, mediaType, data };
  });
  return images.slice(0, MAX_IMAGES.count);
}

/** Every answer holds its own copy of these. */
const PREPARED_CHARACTERS = 4000;

export function cutFile({ text, extracted, ...file }: FileEvidence, cut: (text: string) => string): FileEvidence {
  return { ...file, text: text && cut(text), ...(extracted && { extracted: cut(extracted) }) };
}

async function startOf(file: FileData): Promise<FileEvidence> {
  return cutFile(await fileEvidence(file), (text) => firstOf(text, PREPARED_CHARACTERS));
}

export function firstOf(text: string, limit: number): string {
  return text.length > limit ? `${text.slice(0, limit)}\n[${text.length - limit} more characters]` : text;
}

export function isImage({ path, text, type }: FileEvidence): boolean {
  return text === null && (/^(?:PNG|JPEG|GIF) image/.test(type ?? "") || /\.(?:png|jpe?g|gif|webp)$/i.test(path));
}

export async function recordOf(arm: string, trial: string, answer: Answer): Promise<TrialRecord> {
  const {
    text,
    files,
    deleted = [],
    transcript,
    served,
    answeredOn,
    turns,
    seconds,
    inspected,
    usage,
    warnings = [],
  } = answer;
  const evidence = await Promise.all(files.map(fileEvidence));
  const images = imagesOf(files);
  return {
    arm,
    trial,
    ...(served && { served }),
    ...(answeredOn && { answered_at: answeredOn }),
    text,
    files: evidence,
    ...(images.length > 0 && { images }),
    ...(inspected && { inspected }),
    ...(deleted.length > 0 && { deleted }),
    ...(answer.omitted && { omitted: answer.omitted }),
    ...(answer.prepared && { prepared: await Promise.all(answer.prepared.map(startOf)) }),
    ...(transcript && { transcript }),
    tokens: { input: usage.input, output: usage.output },
    ...(turns !== undefined && { turns }),
    ...(seconds !== undefined && { seconds }),
    ...(warnings.length > 0 && { warnings }),
  };
}
