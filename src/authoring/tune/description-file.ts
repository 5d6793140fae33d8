import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { decodeForEditing } from "../../core/encoding.ts";
import { SkillgaugeError } from "../../core/errors.ts";
import { isInside, rewriteFile } from "../../core/files.ts";
import { toLf } from "../../core/text.ts";
import { inspectLibrary } from "../../library/library.ts";
import { LIMITS } from "../../library/limits.ts";
import { readBytes } from "../../library/parse/decode.ts";
import { replaceDescription } from "./description-edit.ts";
import type { Version } from "./scoring.ts";

const BY_HAND = "Put the new description in yourself.";

/** The skill file's bytes with a new description. It throws unless the file still says what was loaded. */
export function editedFile(
  { library, skill }: Version,
  description: string,
): { path: string; before: Buffer; after: Buffer } {
  const named = join(library.root, skill.file);
  const path = existsSync(named) ? realpathSync.native(named) : named;
  const before = isInside(library.root, path) ? readBytes(path, LIMITS.skillFileBytes).bytes : null;
  if (!before || toLf(decodeForEditing(before, skill.file)) !== skill.text) {
    const hint = `Run the command again, which reuses the stored replies that still apply, or ${BY_HAND.toLowerCase()}`;
    throw new SkillgaugeError("file-changed", `${skill.file} changed during the run, so it was left alone.`, hint);
  }
  const after = replaceDescription(before, description);
  if (after) return { path, before, after };
  const message = `The description in ${skill.file} cannot be changed without changing something else there.`;
  throw new SkillgaugeError("cannot-edit", message, "Write it as a value of its own, which no other key refers to.");
}

/** Writes the description, loads the result, and puts the old bytes back if it does not read as it should. */
export async function writeDescription(original: Version, description: string): Promise<void> {
  const { library, skill } = original;
  const { path, before, after } = editedFile(original, description);
  rewriteFile(path, after);
  const loaded = (await inspectLibrary(library.root, {})).skills.find(({ id }) => id === skill.id);
  if (loaded?.description === description && loaded.name === skill.name && loaded.body === skill.body) return;
  rewriteFile(path, before);
  throw new SkillgaugeError(
    "cannot-edit",
    `${skill.file} did not load with the new description, and was restored.`,
    BY_HAND,
  );
}
