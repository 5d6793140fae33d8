import { existsSync, realpathSync, rmSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { decodeForEditing, encodeLike } from "../../core/encoding.ts";
import { SkillgaugeError } from "../../core/errors.ts";
import { isInside, rewriteFile } from "../../core/files.ts";
import type { AgentSkill } from "../../core/skill.ts";
import { toLf } from "../../core/text.ts";
import type { ArmSkill } from "../../core/trial.ts";
import { readContent } from "../../library/content.ts";
import { inspectLibrary, type Library } from "../../library/library.ts";
import { LIMITS } from "../../library/limits.ts";
import { causeOf, readBytes } from "../../library/parse/decode.ts";
import { armSkill, instructionsDigest } from "../../score/staleness.ts";
import { cutText } from "./cut.ts";
import type { Part } from "./parts.ts";

function filesIn(cut: Part[]): string[] {
  return cut.filter(({ kind }) => kind === "file").map(({ name }) => name);
}

/** The cut as a unified diff. A deleted file is in it whole, so that its text is not lost. */
export function diffOf({ id, file }: AgentSkill, { text, files }: ArmSkill, cut: Part[]): string {
  const patch = (path: string, before: string, after: string | null): string => {
    const names = [`a/${path}`, after === null ? "/dev/null" : `b/${path}`] as const;
    const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };
    return before === after ? "" : createTwoFilesPatch(...names, before, after ?? "", undefined, undefined, options);
  };
  const deleted = files.filter(({ path }) => filesIn(cut).includes(path));
  return [
    patch(file, text, cutText(text, cut)),
    ...deleted.map(({ path, content }) => patch(posix.join(id, path), content, null)),
  ].join("");
}

function changed(what: string): SkillgaugeError {
  const hint = "Run the command again, which reuses the stored replies that still apply.";
  return new SkillgaugeError("file-changed", `${what} changed during the run, so nothing was written.`, hint);
}

/** The skill file as it is on disk. It throws unless that can be edited and still says what was loaded. */
export function editableFile({ root }: Library, skill: AgentSkill): { path: string; bytes: Buffer; text: string } {
  const named = join(root, skill.file);
  const path = existsSync(named) ? realpathSync.native(named) : named;
  const bytes = isInside(root, path) ? readBytes(path, LIMITS.skillFileBytes).bytes : null;
  const text = bytes ? decodeForEditing(bytes, skill.file) : "";
  if (!bytes || toLf(text) !== skill.text) throw changed(skill.file);
  return { path, bytes, text };
}

/** Applies the cut, if the skill on disk is still the one that was measured. */
export async function writeCut(library: Library, skill: AgentSkill, full: ArmSkill, cut: Part[]): Promise<void> {
  const now = await inspectLibrary(library.root, {});
  const { path, bytes, text } = editableFile(library, skill);
  const loaded = now.skills.find(({ id }) => id === skill.id);
  if (!loaded || instructionsDigest(armSkill(loaded, readContent(now, loaded))) !== instructionsDigest(full))
    throw changed(`A file of ${skill.id}`);
  const files = filesIn(cut).map((name) => join(skill.directory, name));
  const linked = files.find((file) => realpathSync.native(dirname(file)) !== dirname(file));
  if (linked) {
    const message = `${linked} is in a linked folder, which other skills may use, so nothing was written.`;
    throw new SkillgaugeError("cannot-edit", message, "Make the cut by hand.");
  }
  if (files.length < cut.length) rewriteFile(path, encodeLike(bytes, cutText(text, cut)));
  for (const file of files) {
    try {
      rmSync(file);
    } catch (error) {
      const message = `${file} cannot be deleted: ${causeOf(error)}.`;
      throw new SkillgaugeError("cannot-delete", message, "The cut is applied up to that file. Finish it by hand.");
    }
  }
}
