import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { SkillgaugeError } from "./errors.ts";

/** Text in the encoding that a byte-order mark names, or else UTF-8. Invalid bytes become U+FFFD. */
export function decode(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}

/** Text in the encoding of `original`, and with its byte-order mark. */
export function encodeLike(original: Uint8Array, text: string): Buffer {
  const encoding = getBOMEncoding(original);
  if (encoding === null) return Buffer.from(text);
  const bytes = Buffer.from(`\uFEFF${text}`, encoding === "utf-8" ? "utf8" : "utf16le");
  return encoding === "utf-16be" ? bytes.swap16() : bytes;
}

/** Whether the decoded text holds every byte, so that a file may be written again from it. */
export function isLossless(bytes: Uint8Array): boolean {
  return encodeLike(bytes, decode(bytes)).equals(bytes);
}

export function decodeForEditing(bytes: Uint8Array, file: string): string {
  if (isLossless(bytes)) return decode(bytes);
  const message = `${file} is not valid UTF-8, and editing it would lose characters.`;
  throw new SkillgaugeError("cannot-edit", message, "Save it as UTF-8, then run the command again.");
}
