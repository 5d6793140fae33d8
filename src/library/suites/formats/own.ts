// `benchmarks/prompts.json`, and waza's `trigger_tests.yaml`.

import { isObject } from "../../../core/json.ts";
import { isKnownVersion } from "../../config.ts";
import type { Field } from "../../parse/field.ts";
import { addCase, reportNoPrompt, sourceOf } from "../cases.ts";
import type { SuiteContext, SuiteFormat } from "../context.ts";
import { PROMPT, readFields, readMessages, tidy } from "../fields.ts";
import { harmless, nameUnread, unreadIn } from "../keys.ts";

export const POSITIVES = ["should_trigger", "should_trigger_prompts"];
export const NEGATIVES = ["should_not_trigger", "should_not_trigger_prompts"];

function addPrompts(list: Field, shouldTrigger: boolean, context: SuiteContext): void {
  // Nothing that a trigger prompt loses bears on a task.
  context.losses.during(() => {
    for (const item of list.list()) {
      const prompt = tidy((isObject(item.value) ? item.get(...PROMPT) : item).text());
      if (prompt === undefined) reportNoPrompt(item);
      else context.suite.prompts.push({ prompt, shouldTrigger, source: sourceOf(item) });
      unreadIn(item, context.harmless).forEach(nameUnread);
      item.accept();
    }
  });
}

export const own: SuiteFormat = {
  harmless: harmless("based_on confidence"),
  read(top, context) {
    if (!isKnownVersion(top)) {
      top.accept();
      return;
    }
    addPrompts(top.get(...POSITIVES), true, context);
    addPrompts(top.get(...NEGATIVES), false, context);
    for (const item of top.get("tasks").list()) {
      addCase(item, context, (found) => {
        found.listedAs = "task";
        readMessages(item, found);
        const [criteria, tools] = [item.get("criteria"), item.get("tools")];
        if (typeof criteria.value === "string") criteria.list();
        if (tools.present) found.tools = tools.list().flatMap((name) => name.text() ?? []);
        readFields(item, found, context);
      });
    }
  },
};
