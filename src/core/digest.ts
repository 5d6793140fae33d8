import { hash } from "node:crypto";
import { canonicalJson } from "./json.ts";

/** `sha256:` and the hex digest of text or bytes. */
export function sha256(data: string | Uint8Array): string {
  return `sha256:${hash("sha256", data, "hex")}`;
}

/** The digest of plain data, whatever the order of its keys. */
export function digestOf(value: unknown): string {
  return sha256(canonicalJson(value));
}
