// @ts-check
import { closeSync, constants, fstatSync, openSync, readFileSync } from "node:fs";
import { confine, failure, MAX_FILE_BYTES } from "./confine-1.js";

export const manifest = {
  name: "read_file",
  version: "1.0.0",
  description: "Read a text file in the working directory and return its contents.",
  tags: ["files"],
  inputSchema: {
    type: "object",
    required: ["path"],
    properties: { path: { type: "string", description: "The file's path, relative to the working directory." } },
    additionalProperties: false,
  },
  outputSchema: { type: "string" },
};

const UTF8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/**
 * @param {{ path: string }} input
 * @param {{ workingDirectory: string }} context
 * @returns {{ success: true, data: string } | { success: false, error: string }}
 */
export function run({ path }, { workingDirectory }) {
  let file;
  try {
    // Without O_NONBLOCK, opening a named pipe would wait for a writer.
    const flags = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
    file = openSync(confine(workingDirectory, path).real, flags);
    const stats = fstatSync(file);
    if (!stats.isFile()) throw new Error(stats.isDirectory() ? "it is a folder" : "it is not a regular file");
    if (stats.size > MAX_FILE_BYTES) throw new Error("it is over the limit of 1 MiB");
    return { success: true, data: UTF8.decode(readFileSync(file)) };
  } catch (error) {
    return failure("read", path, error);
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
