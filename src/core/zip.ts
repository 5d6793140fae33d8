import { buffer } from "node:stream/consumers";

export interface ArchiveMember {
  name: string;
  kind: "file" | "folder" | "other";
  size: number;
  mode: number;
  read(): Promise<Buffer>;
}

const FILE_TYPE = { mask: 0o170000, regular: 0o100000 };

/** Nothing is unpacked until it is read. Names are not checked. */
export async function* zipMembers(archive: Buffer): AsyncIterable<ArchiveMember> {
  const { default: yauzl } = await import("yauzl");
  // Names stay bytes: many tools write UTF-8 without saying so.
  const zip = await yauzl.fromBufferPromise(archive, { decodeStrings: false });
  for await (const entry of zip.eachEntry()) {
    // PowerShell's Compress-Archive writes backslashes.
    const name = entry.fileNameRaw.toString("utf8").replaceAll("\\", "/");
    const mode = entry.externalFileAttributes >>> 16;
    const isFile = [0, FILE_TYPE.regular].includes(mode & FILE_TYPE.mask);
    yield {
      name,
      kind: name.endsWith("/") ? "folder" : isFile ? "file" : "other",
      size: entry.uncompressedSize,
      mode,
      // The stream fails if it holds more than the declared size.
      read: async () => buffer(await zip.openReadStreamPromise(entry)),
    };
  }
}
