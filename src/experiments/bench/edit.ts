import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import type { FileData } from "../../core/files.ts";
import { plural } from "../../core/text.ts";
import type { ArmSkill } from "../../core/trial.ts";
import { instructionsDigest } from "../../score/staleness.ts";
import type { Edit } from "./report.ts";

const MAX_LINES = 1000;

export function editBetween(old: ArmSkill, now: ArmSkill, commit: string | null): Edit {
  const [before, after] = [filesOf(old), filesOf(now)];
  const lines = [...new Set([...after.keys(), ...before.keys()])].flatMap((path) =>
    patchOf(path, before.get(path), after.get(path)),
  );
  const more = lines.length > MAX_LINES ? [`[${plural(lines.length - MAX_LINES, "more line")}]`] : [];
  return {
    commit,
    diff: [...lines.slice(0, MAX_LINES), ...more].join("\n"),
    body_unchanged: instructionsDigest(old) === instructionsDigest(now),
  };
}

function filesOf({ text, files }: ArmSkill): Map<string, FileData> {
  const all: FileData[] = [{ path: "SKILL.md", content: text, encoding: "utf8" }, ...files];
  return new Map(all.map((file) => [file.path, file]));
}

function patchOf(path: string, old: FileData | undefined, now: FileData | undefined): string[] {
  if (old?.content === now?.content) return [];
  const options = { context: 2, maxEditLength: MAX_LINES, headerOptions: FILE_HEADERS_ONLY };
  const patch =
    old?.encoding !== "base64" &&
    now?.encoding !== "base64" &&
    createTwoFilesPatch(
      `old/${path}`,
      `new/${path}`,
      old?.content ?? "",
      now?.content ?? "",
      undefined,
      undefined,
      options,
    );
  return patch ? patch.trimEnd().split("\n") : [`[${path} differs, and is binary or too far changed to show]`];
}
