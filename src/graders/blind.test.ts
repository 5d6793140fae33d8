import { expect, test } from "vitest";
import { placeboFor } from "../experiments/bench/placebo.ts";
import { blind } from "./blind.ts";

test.each([
  ["Using the emails skill, here is a draft.", "here is a draft."],
  ["I followed the `emails` skill's advice.", "I followed advice."],
  ["Loaded skill: emails. Done.", "Loaded . Done."],
  ["As per .claude/skills/emails/SKILL.md: be brief.", "be brief."],
  ["As the skill instructs, be brief.", "be brief."],
  ["Following the skill's guidelines, be brief.", "guidelines, be brief."],
  ["Per this skill, be brief.", "be brief."],
  ["I loaded the skill emails today.", "I loaded today."],
  ["Per SKILL.md, be brief.", "be brief."],
  ["Per the **Cold Email** skill, be brief.", "be brief."],
])("removes the mention in %j", (text, blinded) => {
  expect(blind(text, ["emails", "cold-email"], "Write to Sam.")).toBe(blinded);
});

test.each([
  "Send three emails a week.",
  "Editing is the skill to practise.",
  "Writing emails is a skill worth having.",
  "Your emails skills are good.",
  "The old-emails skill is another.",
])("keeps %j", (text) => expect(blind(text, ["emails"], "Write to Sam.")).toBe(text));

test("keeps the file's name when the task is about it", () => {
  expect(blind("Put it in SKILL.md.", ["emails"], "Write a SKILL.md.")).toBe("Put it in SKILL.md.");
});

test.each([1, 59, 60, 5000])("a placebo for %i code points has as many, with no space at its end", (length) => {
  const placebo = placeboFor("🍎".repeat(length));
  expect([placebo.length, placebo.trimEnd().length]).toEqual([length, length]);
});
