// The `files` folder beside an `evals.json`, for the cases that do not list their inputs.

import { posix } from "node:path";
import type { FileData } from "../../../core/files.ts";
import { nameOf } from "../../discover/tree.ts";
import type { Field } from "../../parse/field.ts";
import { asksForAnswer, type Case } from "../cases.ts";
import type { SuiteContext } from "../context.ts";
import { PATH_LIKE } from "../fields.ts";
import { sourcePath } from "../inputs.ts";

const ANSWER_NAME = /(^|[/_.-])(expected|gold(en)?|solutions?|answers?)(?![a-z])/i;
const PATH = /[\p{L}\d_./-]*[\p{L}\d]/gu;

/** A case gets the files that its prompt names, or else all of them where no case lists any. */
export function impliedFiles(items: Field[], context: SuiteContext): (item: Field, found: Case) => FileData[] {
  const { inputs, folder } = context;
  const files = folder.folders.includes("files") ? context.folderAt("files") : undefined;
  if (!files) return () => [];
  const lists = (item: Field): boolean => item.has("files", "input_files");
  const isOnlySource = !items.some(lists);
  const inner = (path: string): string => path.replace(/^.*?\bfiles\//, "");
  const outputs = items.flatMap((item) =>
    item.has("expected_output") ? String(item.get("expected_output").value) : [],
  );
  const paths = (texts: string[]): Set<string> => new Set(texts.filter((text) => text.includes("files/")).map(inner));
  const [references, cited] = [
    paths(outputs.filter((text) => PATH_LIKE.test(text))),
    paths(outputs.flatMap((text) => text.match(PATH) ?? [])),
  ];
  return (item, found) => {
    if (lists(item) || !asksForAnswer(found)) return [];
    const words = new Set(found.prompt?.match(PATH)?.flatMap((path) => path.split("/")));
    const named = [
      ...files.files.filter((name) => words.has(name)),
      ...files.folders.filter((name) => found.prompt?.includes(`files/${name}`)),
    ];
    const wanted = named.length > 0 ? named.map((name) => `files/${name}`) : isOnlySource ? ["files"] : [];
    const read = (path: string): FileData[] =>
      inputs.copy(item, path, posix.join(nameOf(folder.path), path), [folder.path]);
    return inputs
      .as("implied", () => wanted.flatMap(read))
      .filter((file) => {
        const path = inner(file.path);
        if (references.has(path) || inputs.secrets.has(sourcePath(file) ?? "")) return false;
        if (words.has(nameOf(path)) || !(ANSWER_NAME.test(path) || cited.has(path))) return true;
        const message = `${file.path} looks like an answer, so it is given to neither arm.`;
        item.report("suite-input-refused", message, 'List the inputs under "files", or write "files": [] for none.');
        return false;
      });
  };
}
