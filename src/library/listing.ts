import { sha256 } from "../core/digest.ts";
import type { AgentSkill } from "../core/skill.ts";
import { compareText } from "../core/text.ts";
import type { ListedSkill } from "../core/trial.ts";
import type { Library } from "./library.ts";
import { nearestSkills } from "./rivals.ts";

const RIVALS = 10;

/** They fill the listing of a small library. They are part of the protocol: changing one changes its version. */
export const DECOYS: ListedSkill[] = Object.entries({
  "bird-identifier": "Identify a bird from its looks, song and habitat. Use when someone describes a bird they saw.",
  "chess-openings": "Explain chess openings and their plans. Use when someone asks how to start a game of chess.",
  "bicycle-repair": "Diagnose and fix faults on a bicycle. Use when gears, brakes or wheels misbehave.",
  "knitting-patterns": "Read and resize knitting patterns. Use when someone asks about stitches, yarn or gauge.",
  "aquarium-care": "Keep a freshwater aquarium healthy. Use when someone asks about fish, filters or water tests.",
  "star-charts": "Find planets and constellations in the night sky. Use when someone plans to go stargazing.",
  "guitar-chords": "Give guitar chord shapes and transpose songs. Use when someone is learning a song on guitar.",
  "family-history": "Trace ancestors through census and parish records. Use when someone builds a family tree.",
  "pottery-glazes": "Mix and fire ceramic glazes. Use when a glaze cracks, runs or comes out the wrong colour.",
  "sailing-knots": "Choose and tie knots on a boat. Use when someone asks how to moor, hitch or join ropes.",
  "origami-folding": "Give folding steps for paper models. Use when someone wants to make origami.",
}).map(([name, description]) => ({ name, description }));

export function listed({ name, listing }: AgentSkill): ListedSkill {
  return { name, description: listing };
}

/** The library's nearest skills, topped up with decoys. */
export function rivalsOf(library: Library, skill: AgentSkill): ListedSkill[] {
  const nearest = nearestSkills(library, skill, RIVALS).map(listed);
  const taken = new Set([skill, ...nearest].map(({ name }) => name));
  return [...nearest, ...DECOYS.filter(({ name }) => !taken.has(name))]
    .slice(0, RIVALS)
    .sort((a, b) => compareText(a.name, b.name));
}

/** The order is seeded by names alone, so editing a description moves nothing, and every prompt shares one prefix. */
export function listingFor(target: ListedSkill, rivals: ListedSkill[]): ListedSkill[] {
  return [target, ...rivals]
    .map((skill) => ({ skill, place: sha256(`${target.name}\n${skill.name}`) }))
    .sort((a, b) => compareText(a.place, b.place))
    .map(({ skill }) => skill);
}
