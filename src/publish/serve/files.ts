import { createReadStream, openSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { Readable } from "node:stream";
import { getMimeType } from "hono/utils/mime";

export type Responder = (route: string, isHead: boolean, headers: Record<string, string>) => Response | null;

const STREAMED_BYTES = 1024 ** 2;
const KEPT_BYTES = 64 * 1024 ** 2;

/** Answers with the files that a folder holds now. A route only picks from their list, and never becomes a path. */
export function fileResponder(folder: string): Responder {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  const paths = entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name));
  const files = new Map(paths.map((path) => [`/${relative(folder, path).replaceAll(sep, "/")}`, path]));
  const kept = new Map<string, Buffer>();
  let room = KEPT_BYTES;
  return (route, isHead, more) => {
    const file = files.get(route);
    if (file === undefined) return null;
    const size = kept.get(file)?.length ?? statSync(file).size;
    const type = getMimeType(file) ?? "text/plain; charset=utf-8";
    const headers = { ...more, "content-type": type, "content-length": String(size) };
    if (isHead) return new Response(null, { headers });
    // Opened at once, since a rebuild may replace the file before the stream starts.
    if (size > STREAMED_BYTES)
      return new Response(Readable.toWeb(createReadStream(file, { fd: openSync(file, "r") })) as ReadableStream, {
        headers,
      });
    const bytes = kept.get(file) ?? readFileSync(file);
    if (!kept.has(file) && size <= room) {
      kept.set(file, bytes);
      room -= size;
    }
    return new Response(bytes, { headers });
  };
}
