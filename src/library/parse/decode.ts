import { isUtf8 } from "node:buffer";
import { closeSync, constants, fstatSync, openSync, readFileSync } from "node:fs";
import { decode, isLossless } from "../../core/encoding.ts";
import { codeOf, messageOf } from "../../core/errors.ts";
import type { FileData } from "../../core/files.ts";
import { toLf } from "../../core/text.ts";
import { megabytes } from "../limits.ts";
import type { Problem } from "../lint/rules.ts";
import { lineAt } from "./parsed.ts";

type Bytes = { bytes: Buffer; executable: boolean } | { bytes: null; cause: string; tooLarge: boolean };

/** A regular file's bytes, or why not. It never waits on a pipe or a device. */
export function readBytes(path: string, limit: number): Bytes {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) return { bytes: null, cause: "it is not a regular file", tooLarge: false };
    if (stats.size > limit)
      return { bytes: null, cause: `it is over the limit of ${megabytes(limit)}`, tooLarge: true };
    return { bytes: readFileSync(descriptor), executable: (stats.mode & 0o100) !== 0 };
  } catch (error) {
    return { bytes: null, cause: causeOf(error), tooLarge: false };
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

export function causeOf(error: unknown): string {
  const code = codeOf(error);
  if (code === "ENOENT") return "it does not exist";
  return code === "EACCES" ? "permission is denied" : (code ?? messageOf(error));
}

/** What to say of a text file that agents, which read UTF-8, would misread. */
export function encodingProblem(bytes: Buffer): Problem | null {
  if (isUtf8(bytes)) return null;
  if (!isLossless(bytes)) return invalidBytes(decode(bytes));
  return { line: 1, message: "The file is UTF-16, and agents read UTF-8.", fix: "Save it as UTF-8." };
}

function invalidBytes(text: string): Problem {
  const message = "The file is not valid UTF-8, so some of its characters were read as \uFFFD.";
  return { line: lineAt(text, text.indexOf("\uFFFD")), message, fix: "Save it as UTF-8." };
}

const TEXT_NAME =
  /\.(md|mdx|markdown|txt|rst|csv|tsv|jsonc?|jsonl|ya?ml|toml|ini|xml|html?|css|sql|py|[cm]?[jt]sx?|sh|ps1|bat|cmd|cs)$/i;

/** Text is normalised, so that neither a byte-order mark nor its line ends change a digest or a figure. */
export function toFileData(
  path: string,
  bytes: Buffer,
  executable: boolean,
  onLoss?: (problem: Problem) => void,
): FileData {
  const mode = executable ? { executable } : {};
  // A PDF may be all ASCII, but it holds byte offsets that new line ends would break.
  if (TEXT_NAME.test(path) || (isUtf8(bytes) && !bytes.includes(0) && !/\.pdf$/i.test(path))) {
    const text = decode(bytes);
    if (!text.includes("\0")) {
      if (text.includes("\uFFFD") && !isLossless(bytes)) onLoss?.(invalidBytes(text));
      return { path, content: toLf(text), encoding: "utf8", ...mode };
    }
  }
  return { path, content: bytes.toString("base64"), encoding: "base64", ...mode };
}
