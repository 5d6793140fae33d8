// @ts-check
import { closeSync, constants, fstatSync, ftruncateSync, mkdirSync, openSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { confine, failure, MAX_FILE_BYTES } from "./confine-1.js";

export const manifest = {
  name: "write_file",
  version: "1.0.0",
  description: "Write text to a file in the working directory, replacing the file and making missing folders.",
  tags: ["files"],
  inputSchema: {
    type: "object",
    required: ["path", "content"],
    properties: {
      path: { type: "string", description: "The file's path, relative to the working directory." },
      content: { type: "string", description: "The whole text of the file." },
    },
    additionalProperties: false,
  },
  outputSchema: {
    type: "object",
    required: ["path", "size_bytes"],
    properties: { path: { type: "string" }, size_bytes: { type: "integer" } },
  },
};

/**
 * @param {{ path: string, content: string }} input
 * @param {{ workingDirectory: string }} context
 * @returns {{ success: true, data: { path: string, size_bytes: number } } | { success: false, error: string }}
 */
export function run({ path, content }, { workingDirectory }) {
  let file;
  try {
    const { real, name } = confine(workingDirectory, path);
    if (name === ".") throw new Error("it is a folder");
    const bytes = Buffer.from(content);
    if (bytes.length > MAX_FILE_BYTES) throw new Error("the content is over the limit of 1 MiB");
    mkdirSync(dirname(real), { recursive: true });
    // The file is emptied only once it is known to be ours to change.
    file = openSync(real, constants.O_WRONLY | constants.O_CREAT | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const stats = fstatSync(file);
    if (!stats.isFile()) throw new Error("it is not a regular file");
    if (stats.nlink > 1) throw new Error("it is a hard link, which may lead outside the working directory");
    if (stats.size > 0) ftruncateSync(file);
    writeFileSync(file, bytes);
    return { success: true, data: { path: name, size_bytes: bytes.length } };
  } catch (error) {
    return failure("write", path, error);
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
