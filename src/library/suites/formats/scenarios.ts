// The .NET harness's `scenarios`, and Vally's `stimuli`.

import { isObject } from "../../../core/json.ts";
import { type Field, looseKey } from "../../parse/field.ts";
import { refuseOtherSkills } from "../assertions/actions.ts";
import { addShared, noGrading, readWeight } from "../assertions/grading.ts";
import { addGraders } from "../assertions/index.ts";
import { addCase, asksForAnswer, type Case } from "../cases.ts";
import type { SuiteContext, SuiteFormat } from "../context.ts";
import { GRADERS, readFields, readMaxTurns, readMessages, readSetup } from "../fields.ts";
import { HARNESS_SETTINGS, harmless, nameUnread, nearestKey } from "../keys.ts";

/** Tags are labels, but for those through which one runner changes the trial. */
function readTags(item: Field, context: SuiteContext): void {
  const tags = item.get("tags");
  refuseOtherSkills(tags.get("required_skills"), context);
  for (const field of [tags.get("early_terminate"), tags.get("system_prompt")])
    if (field.present) nameUnread({ field, known: [] });
  tags.accept();
}

/** A weight for a type that no grader has changes nothing, unless it is a slip for one that some grader has. */
function nameIdleWeights(weights: Field[], holders: Field[], { losses }: SuiteContext): void {
  if (weights.length === 0) return;
  const graders = holders.flatMap((holder) => GRADERS.flatMap((key) => holder.get(key).children()));
  const types = [...new Set(graders.map((grader) => String(grader.get("type").value)))];
  for (const field of weights) {
    const nearest = nearestKey(String(field.key), types);
    if (nearest && looseKey(nearest) === looseKey(String(field.key))) continue;
    const message = `${field.label} is ignored: no grader has that type.`;
    if (nearest) field.report("suite-ignored", message, `Did you mean "${nearest}"?`);
    else losses.during(() => field.report("suite-ignored", message, "Remove it."));
  }
}

export const scenarios: SuiteFormat = {
  harmless: harmless(HARNESS_SETTINGS, "type"),
  read(top, outer) {
    const weights = top.get("scoring").get("weights").children();
    const typeWeights = new Map(weights.map((field) => [looseKey(String(field.key)), readWeight(field)]));
    const context = { ...outer, ignoreCase: true, typeWeights };
    const environment = top.get("environment");
    const shared: Pick<Case, "files" | "setup"> = { files: [], setup: [] };
    if (isObject(environment.value)) readSetup(environment, shared, context);
    refuseOtherSkills(environment.get("skills"), context);
    readTags(top, context);
    const grading = noGrading();
    addGraders(top.get("graders"), grading, context);
    const bytes = shared.files.reduce((sum, { content, encoding }) => sum + Buffer.byteLength(content, encoding), 0);
    const defaults = [top.get("defaults"), top.get("config"), top.get("constraints")];
    const list = top.get("scenarios", "stimuli");
    const items = list.list();
    nameIdleWeights(weights, [top, ...items], context);
    for (const [index, item] of items.entries()) {
      if (index > 0) context.size.addInputs(item, shared.files.length, bytes);
      context.size.add(item, [grading, shared.setup]);
      addCase(item, context, (found) => {
        Object.assign(found, shared);
        found.guardsRouting = list.key === "stimuli";
        for (const settings of [...defaults, item.get("config")]) readMaxTurns(settings, found);
        readMessages(item, found);
        readFields(item, found, context);
        refuseOtherSkills(item.get("environment").get("skills"), context);
        addShared(grading, found);
        // A trigger trial ends when the skill loads, whatever the tags say.
        if (asksForAnswer(found)) readTags(item, context);
      });
    }
  },
  clues: (top) => ({ prose: `${top.get("tags").get("skill").word() ?? ""} skill` }),
};
