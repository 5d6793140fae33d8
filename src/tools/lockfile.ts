import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { decode } from "../core/encoding.ts";
import { codeOf, messageOf, SkillgaugeError } from "../core/errors.ts";
import { LOCK_FILE } from "./lock.ts";

export const lockSchema = z.object({
  skills: z.record(z.string(), z.object({ version: z.string(), checksum: z.string() })),
  mode: z.enum(["strict", "warn", "ignore"]).default("strict"),
});

export type Lock = z.infer<typeof lockSchema>;

/** The lock in the output folder, else the library's own. */
export function findLock(root: string, out: string): string | undefined {
  return [out, root].map((folder) => join(folder, LOCK_FILE)).find((path) => existsSync(path));
}

export function readLock(path: string): Lock {
  const corrupt = (cause: string): SkillgaugeError =>
    new SkillgaugeError(
      "lock-corrupt",
      `${path} is not a valid lock: ${cause}.`,
      "Restore it from version control, or delete it and run `skillgauge tools lock`.",
    );
  let text = "";
  let value: unknown;
  try {
    if (!statSync(path).isFile()) throw new Error("it is not a file");
    text = decode(readFileSync(path));
    value = JSON.parse(text);
  } catch (error) {
    if (codeOf(error) === "ENOENT") {
      throw new SkillgaugeError("no-lock", `There is no lock at ${path}.`, "Write one with `skillgauge tools lock`.");
    }
    throw corrupt(error instanceof SyntaxError ? syntaxFault(text, error) : messageOf(error));
  }
  const parsed = lockSchema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw corrupt(
    parsed.error.issues.map(({ path, message }) => `${path.join(".") || "the file"}: ${message}`).join("; "),
  );
}

/** The parser's own message quotes the file, which may be a link to anything. */
function syntaxFault(text: string, { message }: SyntaxError): string {
  if (text.trim() === "") return "it is empty";
  if (/^<{7}/m.test(text)) return "it holds a merge conflict";
  const position = /at position (\d+)/.exec(message)?.[1];
  return `it is not JSON${position ? ` at line ${text.slice(0, Number(position)).split("\n").length}` : ""}`;
}
