import { join } from "node:path";
import type { BundledFile } from "../catalog/bundle.ts";
import { orElse } from "../core/errors.ts";
import { LIMITS } from "../library/limits.ts";
import { readBytes, toFileData } from "../library/parse/decode.ts";
import type { SkillFigures } from "./figures.ts";
import { type Change, compare, fingerprintsOf } from "./installed.ts";
import { realPath } from "./paths.ts";

export interface FileChange extends Change {
  /** A unified diff's hunks, one line each. `null` for a file that is not text, or that changed too much to compare. */
  diff: string[] | null;
}

const FIGURES = ["tier", "skill_score", "quality_uplift", "verdict", "trigger_accuracy", "model", "caveats"] as const;

export interface FigureChange {
  figure: (typeof FIGURES)[number];
  from: string | number | null;
  to: string | number | null;
}

const MOST_EDITS = 2000;
const OPPOSITE = { added: "removed", removed: "added", modified: "modified" } as const;

/** What installing `files` would do to a folder. */
export async function fileChanges(folder: string, files: BundledFile[]): Promise<FileChange[]> {
  const { structuredPatch } = await import("diff");
  const textOf = (path: string, bytes: Buffer | null | undefined): string | null => {
    const data = bytes && toFileData(path, bytes, false);
    return data?.encoding === "utf8" ? data.content : null;
  };
  // A link in the folder may lead to any file of the user's, and a diff is printed.
  const read = (path: string): Buffer | null => {
    const file = join(realPath(folder), path);
    return realPath(file) === file ? readBytes(file, LIMITS.fileBytes).bytes : null;
  };
  return orElse(() => compare(folder, fingerprintsOf(files)).changes, []).map(({ path, change: drift }) => {
    const change = OPPOSITE[drift];
    const before = change === "added" ? "" : textOf(path, read(path));
    const after = change === "removed" ? "" : textOf(path, files.find((file) => file.path === path)?.bytes);
    if (before === null || after === null) return { path, change, diff: null };
    const patch = structuredPatch(path, path, before, after, "", "", { context: 2, maxEditLength: MOST_EDITS });
    const diff = patch?.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
      ...lines,
    ]);
    return { path, change, diff: diff ?? null };
  });
}

export function figureChanges(before: SkillFigures, after: SkillFigures): FigureChange[] {
  const shown = (figures: SkillFigures, figure: FigureChange["figure"]): FigureChange["to"] =>
    figure === "caveats" ? figures.caveats.map(({ code }) => code).join(", ") || null : figures[figure];
  return FIGURES.map((figure) => ({ figure, from: shown(before, figure), to: shown(after, figure) })).filter(
    ({ from, to }) => from !== to,
  );
}
