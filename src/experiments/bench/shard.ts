import { sha256 } from "../../core/digest.ts";
import { SkillgaugeError } from "../../core/errors.ts";
import type { Selection } from "./targets.ts";

export function parseShard(text: string): { index: number; count: number } {
  const [index = 0, count = 0] = /^(\d{1,6})\/(\d{1,6})$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count) return { index, count };
  throw new SkillgaugeError("bad-option", `--shard is ${text}.`, "Give I/N with I from 1 to N, as in --shard 2/4.");
}

/**
 * The part of a selection that falls to one shard. A skill's shard depends on its id alone, so machines agree without
 * talking, and a new skill moves no other.
 */
export function takeShard(selection: Selection, shard: string | undefined): Selection {
  if (shard === undefined) return selection;
  const { index, count } = parseShard(shard);
  // macOS may hand back a folder's name decomposed.
  const ours = (id: string): boolean => Number.parseInt(sha256(id.normalize()).slice(-12), 16) % count === index - 1;
  return {
    ...selection,
    subjects: selection.subjects.filter(({ skill }) => ours(skill.id)),
    broken: selection.broken.filter(({ id }) => ours(id)),
  };
}
