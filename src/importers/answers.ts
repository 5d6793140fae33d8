import type { FileData } from "../core/files.ts";
import { plural } from "../core/text.ts";
import { childPath, type Folder } from "../library/discover/tree.ts";
import { LIMITS, megabytes } from "../library/limits.ts";
import { readBytes, toFileData } from "../library/parse/decode.ts";
import { type RecordedAnswer, type RecordedRun, type Source, skip } from "./source.ts";

const REPLY = /^((final|assistant)[-_])?(response|output|answer|reply)\.(md|txt)$/i;
const TRANSCRIPT = /^transcript\.(md|txt)$/i;
/** What the tool wrote about a run, beside what the run itself wrote. */
const BOOKKEEPING = /^(grading|timing|metrics|eval_metadata)\.json$|^user_notes\.md$/;

export function skipLinks(source: Source, { path, links }: Folder): void {
  for (const name of links) skip(source, childPath(path, name), "link", "It is a link, and links are not followed.");
}

/** A run's reply and transcript, and what is in its `outputs/`. Hidden files may hold keys, and are never read. */
export function outputsOf(source: Source, run: Folder): RecordedRun["outputs"] {
  const below = (folder: Folder, inner: string, depth: number): RecordedRun["outputs"] => {
    skipLinks(source, folder);
    const shown = (name: string): boolean => !name.startsWith(".") && !(inner === "." && BOOKKEEPING.test(name));
    return [
      ...folder.files
        .filter(shown)
        .map((name) => ({ path: childPath(folder.path, name), name: childPath(inner, name) })),
      ...folder.folders
        .filter((name) => shown(name) && depth < LIMITS.folderDepth)
        .flatMap((name) => below(source.tree.folder(childPath(folder.path, name)), childPath(inner, name), depth + 1)),
    ];
  };
  skipLinks(source, run);
  const hasOutputs = run.folders.includes("outputs");
  const beside = run.files.filter(
    (name) => REPLY.test(name) || TRANSCRIPT.test(name) || (!hasOutputs && /^[^.].*\.md$/.test(name)),
  );
  return [
    ...beside.map((name) => ({ path: childPath(run.path, name), name })),
    ...(hasOutputs ? below(source.tree.folder(childPath(run.path, "outputs")), ".", 0) : []),
  ];
}

/** Gives a reader of answers, whose limits hold over all that it reads. `undefined` is an answer that was not recorded. */
export function answerReader(source: Source): (run: RecordedRun) => RecordedAnswer | undefined {
  let total = 0;
  return ({ file, text, outputs }) => {
    const read: FileData[] = [];
    const full = Math.min(total + LIMITS.importedRunBytes, LIMITS.importedBytes);
    const unread = outputs.filter(({ path, name }, index) => {
      if (index >= LIMITS.importedFiles) return true;
      const found = readBytes(source.tree.absolute(path), full - total);
      if (!found.bytes) return found.tooLarge || skip(source, path, "unreadable", `It cannot be read: ${found.cause}.`);
      total += found.bytes.length;
      read.push(toFileData(name, found.bytes, false));
      return false;
    });
    if (unread.length > 0) {
      const limit = `${LIMITS.importedFiles} files and ${megabytes(LIMITS.importedRunBytes)} a run, and ${megabytes(LIMITS.importedBytes)} in all`;
      skip(
        source,
        unread[0]?.path ?? file,
        "too-large",
        `${plural(unread.length, "output")} left out: the limit is ${limit}.`,
      );
    }
    const texts = read.filter(({ encoding }) => encoding === "utf8");
    const transcript = texts.find(({ path }) => TRANSCRIPT.test(path));
    const written = read.filter(({ path }) => !TRANSCRIPT.test(path));
    const alone =
      written.length === 1 ? texts.find((each) => each === written[0] && /\.(md|txt)$/i.test(each.path)) : undefined;
    const reply = texts.find(({ path }) => REPLY.test(path)) ?? alone;
    if (written.length === 0 && text === undefined) return undefined;
    const files = written.filter(({ path, content }) => path !== reply?.path || content !== reply.content);
    return { text: reply?.content ?? text ?? "", files, transcript: transcript?.content };
  };
}
