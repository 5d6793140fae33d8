import { isUtf8 } from "node:buffer";
import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { codeOf, messageOf } from "../../core/errors.ts";
import type { FileData } from "../../core/files.ts";
import { toLf } from "../../core/text.ts";
import { megabytes } from "../limits.ts";

export type Encoding = "UTF-8" | "UTF-16LE" | "UTF-16BE" | "Windows-1252";

interface Decoded {
  /** Without a byte-order mark, and with the file's own line ends. */
  text: string;
  encoding: Encoding;
  bom: boolean;
}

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
    const bytes = Buffer.allocUnsafe(stats.size);
    let filled = 0;
    for (let read = 1; read > 0 && filled < bytes.length; filled += read) {
      read = readSync(descriptor, bytes, filled, bytes.length - filled, filled);
    }
    return { bytes: filled < bytes.length ? bytes.subarray(0, filled) : bytes, executable: (stats.mode & 0o100) !== 0 };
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

// Bytes 0x80 to 0x9F. Some releases of Node decode windows-1252 as Latin-1, which has controls there.
const WINDOWS_1252 = "€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008DŽ\u008F\u0090‘’“”•–—˜™š›œ\u009DžŸ";

export function decode(bytes: Buffer): Decoded {
  const encoding = encodingOf(bytes);
  let text: string;
  if (encoding === "UTF-8") text = bytes.toString("utf8");
  else if (encoding === "Windows-1252") {
    text = bytes.toString("latin1").replace(/[\x80-\x9F]/g, (char) => WINDOWS_1252.charAt(char.charCodeAt(0) - 0x80));
  } else {
    const units = Buffer.from(bytes.subarray(0, bytes.length & ~1));
    text = (encoding === "UTF-16BE" ? units.swap16() : units).toString("utf16le");
  }
  const bom = text.charCodeAt(0) === 0xfeff;
  return { text: bom ? text.replace(/^\uFEFF+/, "") : text, encoding, bom };
}

function encodingOf(bytes: Buffer): Encoding {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "UTF-16LE";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "UTF-16BE";
  // With no mark, UTF-16 shows as a zero beside the ASCII character that the file starts with.
  if (bytes[0] && bytes[1] === 0 && bytes.length % 2 === 0) return "UTF-16LE";
  if (bytes[0] === 0 && bytes[1] && bytes.length % 2 === 0) return "UTF-16BE";
  return isUtf8(bytes) ? "UTF-8" : "Windows-1252";
}

const TEXT_NAME =
  /\.(md|mdx|markdown|txt|rst|csv|tsv|jsonc?|jsonl|ya?ml|toml|ini|xml|html?|css|sql|py|[cm]?[jt]sx?|sh|ps1|bat|cmd|cs)$/i;

/** Text is normalised, so that neither its encoding nor its line ends change a digest or a figure. */
export function toFileData(path: string, bytes: Buffer, executable: boolean): FileData {
  const mode = executable ? { executable } : {};
  // A PDF may be all ASCII, but it holds byte offsets that new line ends would break.
  if (TEXT_NAME.test(path) || (isUtf8(bytes) && !bytes.includes(0) && !/\.pdf$/i.test(path))) {
    const { text } = decode(bytes);
    if (!text.includes("\0")) return { path, content: toLf(text), encoding: "utf8", ...mode };
  }
  return { path, content: bytes.toString("base64"), encoding: "base64", ...mode };
}
