import { codePoints } from "../../core/text.ts";

// Statements, not instructions, and about nothing that a task could need.
const SENTENCES = [
  "The river runs slowly through the wide part of the valley.",
  "In most years the first frost comes late in the autumn.",
  "A row of old poplars stands along the road to the mill.",
  "The hills to the west are made of chalk and hold little water.",
  "On clear mornings a thin mist lies over the lower fields.",
  "The stone bridge has three arches, and the middle one is the widest.",
  "Sheep graze on the upper slopes from spring until the end of summer.",
  "Reeds grow thickly where the bank is low and the current is weak.",
  "The path beside the water is dry for most of the year.",
  "Beyond the last farm the valley narrows and the woods begin.",
  "Rain usually arrives from the south-west and passes within a day.",
];

/** Neutral text with as many characters as `body`, and so the same context cost. */
export function placeboFor(body: string): string {
  const length = codePoints(body);
  let text = "";
  for (let index = 0; text.length < length; index++) {
    // The step changes with each pass through the list, so that no paragraph simply repeats the last.
    const step = 1 + (Math.floor(index / SENTENCES.length) % (SENTENCES.length - 1));
    text += `${SENTENCES[(index * step) % SENTENCES.length]}${index % 5 === 4 ? "\n\n" : " "}`;
  }
  return text.slice(0, length).replace(/\s+$/, (space) => ".".repeat(space.length));
}
