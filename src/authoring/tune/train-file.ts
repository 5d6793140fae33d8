import { resolve } from "node:path";
import { describeDiagnostic } from "../../core/diagnostic.ts";
import { SkillgaugeError } from "../../core/errors.ts";
import type { AgentSkill, TriggerPrompt } from "../../core/skill.ts";
import type { Library } from "../../library/library.ts";
import { readLoneSuite } from "../../library/suite-file.ts";

const CODE = "train-unreadable";
const FORMAT = 'Write it as {"should_trigger": ["…"], "should_not_trigger": ["…"]}.';

/** The trigger prompts of a file in any suite format. Its tasks, if it has some, are of no use here. */
export function readTrainFile(
  path: string,
  library: Library,
  skill: AgentSkill,
  warn: (message: string) => void,
): TriggerPrompt[] {
  const { suite, diagnostics } = readLoneSuite(resolve(path), skill, library.skills);
  for (const diagnostic of diagnostics) {
    const { code, file, line, message, fix } = diagnostic;
    if (code === "suite-unreadable") throw new SkillgaugeError(CODE, `${file}:${line}: ${message}`, fix);
    if (code === "suite-ignored") warn(describeDiagnostic(diagnostic));
  }
  if (!suite?.prompts.length) throw new SkillgaugeError(CODE, `${path} holds no trigger prompt.`, FORMAT);
  return suite.prompts;
}
