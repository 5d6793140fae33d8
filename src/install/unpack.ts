import { buffer } from "node:stream/consumers";
import { ReadableStream } from "node:stream/web";
import { gunzipSync } from "node:zlib";
import { type BundledFile, pathFault, SKILL_FILE } from "../catalog/bundle.ts";
import { codeOf, messageOf, SkillgaugeError } from "../core/errors.ts";
import { excerpt, plural } from "../core/text.ts";
import { type ArchiveMember, zipMembers } from "../core/zip.ts";
import { lineage } from "../library/discover/tree.ts";
import { LIMITS, megabytes } from "../library/limits.ts";

/** A skill's own limit, and room for an archive's headers and padding. */
export const MAX_ARCHIVE_BYTES = LIMITS.skillBytes + LIMITS.skillFiles * 2048;

/** The hint when the fault is in what a site serves. */
export const TELL = "Nothing was installed. Tell the site's maintainers.";

export const TOO_LARGE = `it is over the limit of ${plural(LIMITS.skillFiles, "file")}, ${megabytes(LIMITS.fileBytes)} a file or ${megabytes(LIMITS.skillBytes)} in all`;

/** The files of a `.tar.gz` or a `.zip`, in memory. One member that is unsafe refuses the whole archive. */
export async function unpack(archive: Buffer, label: string): Promise<BundledFile[]> {
  const refuse = (code: string, cause: string): SkillgaugeError =>
    new SkillgaugeError(code, `${label} was refused: ${cause}.`, TELL);
  const files = new Map<string, BundledFile>();
  const isZip = archive.subarray(0, 2).toString("latin1") === "PK";
  let members = 0;
  let size = 0;
  try {
    for await (const member of isZip ? zipMembers(archive) : tarMembers(archive)) {
      size += member.size;
      // Folders are members too, hence the second allowance.
      const tooMany = ++members > 2 * LIMITS.skillFiles || files.size > LIMITS.skillFiles;
      if (tooMany || member.size > LIMITS.fileBytes || size > LIMITS.skillBytes)
        throw refuse("archive-too-large", TOO_LARGE);
      const path = member.name.replace(/^(\.\/)+/, "").replace(/(?<=.)\/$/, "");
      if (member.kind === "folder" && (path === "" || path === ".")) continue;
      const fault =
        pathFault(path) ?? (member.kind === "other" ? "is a link or a device" : files.has(path) && "is there twice");
      if (fault) throw refuse("unsafe-archive", `"${excerpt(member.name, 80)}" ${fault}`);
      if (member.kind === "file")
        files.set(path, { path, bytes: await member.read(), executable: (member.mode & 0o100) !== 0 });
    }
  } catch (error) {
    if (error instanceof SkillgaugeError) throw error;
    if (codeOf(error) === "ERR_BUFFER_TOO_LARGE") throw refuse("archive-too-large", TOO_LARGE);
    throw refuse("bad-archive", `it is not a sound .tar.gz or .zip archive (${messageOf(error)})`);
  }
  const clash = [...files.keys()].flatMap((path) => lineage(path).slice(1)).find((folder) => files.has(folder));
  if (clash) throw refuse("unsafe-archive", `"${excerpt(clash, 80)}" is both a file and a folder`);
  if (!files.has(SKILL_FILE)) throw refuse("bad-archive", `it has no ${SKILL_FILE} at its root`);
  return [...files.values()];
}

async function* tarMembers(archive: Buffer): AsyncIterable<ArchiveMember> {
  const { createTarDecoder } = await import("modern-tar");
  const tar = gunzipSync(archive, { maxOutputLength: MAX_ARCHIVE_BYTES });
  for await (const { header, body } of ReadableStream.from([tar]).pipeThrough(createTarDecoder({ strict: true }))) {
    const kind = header.type === "file" ? "file" : header.type === "directory" ? "folder" : "other";
    yield { name: header.name, kind, size: header.size, mode: header.mode ?? 0, read: () => buffer(body) };
    if (kind !== "file") await body.cancel();
  }
}
