import { realpathSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { SkillgaugeError } from "../../core/errors.ts";
import type { AgentSkill, Suite, TriggerPrompt } from "../../core/skill.ts";
import { globMatcher, isGlob } from "../../library/discover/glob.ts";
import { childPath, Tree } from "../../library/discover/tree.ts";
import { type Library, layoutOf } from "../../library/library.ts";
import { requireDocument } from "../../library/parse/document.ts";
import { type Field, openDocument } from "../../library/parse/field.ts";
import { formatOf } from "../../library/suites/formats.ts";
import { Inputs } from "../../library/suites/inputs.ts";
import { SuiteSize } from "../../library/suites/size.ts";

const CODE = "train-unreadable";
const FORMAT = 'Write it as {"should_trigger": ["…"], "should_not_trigger": ["…"]}.';

/** The trigger prompts of a file in any suite format. Its tasks, if it has some, are of no use here. */
export function readTrainFile(
  path: string,
  library: Library,
  skill: AgentSkill,
  warn: (message: string) => void,
): TriggerPrompt[] {
  const open = (file: string): Field =>
    openDocument(requireDocument(file, CODE), {
      file,
      misread: "suite-syntax",
      unreadable: "suite-unreadable",
      report(code, line, message, fix) {
        if (code === "suite-unreadable") throw new SkillgaugeError(CODE, `${file}:${line}: ${message}`, fix);
        if (code === "suite-ignored") warn(`${file}:${line}: ${message} ${fix}`);
      },
    });
  const top = open(path);
  const size = new SuiteSize();
  const suite: Suite = { prompts: [], tasks: [], draftedBy: null, files: [path] };
  const { tree, ignored } = layoutOf(library, skill);
  formatOf(top)?.(top, {
    suite,
    size,
    inputs: new Inputs(tree, ignored, skill, size, () => true),
    skillName: skill.name,
    folder: skill.id,
    bases: [],
    openAll: (glob) => filesMatching(dirname(path), glob).map(open),
    readRubric: () => undefined,
  });
  if (suite.prompts.length === 0) throw new SkillgaugeError(CODE, `${path} holds no trigger prompt.`, FORMAT);
  return suite.prompts;
}

/** For a format that keeps each case in a file of its own. */
function filesMatching(folder: string, glob: string): string[] {
  if (!isGlob(glob)) return [join(folder, glob)];
  const tree = new Tree(realpathSync.native(folder));
  const below = (path: string): string[] => {
    const { files, folders } = tree.folder(path);
    return [...files.map((name) => childPath(path, name)), ...folders.flatMap((name) => below(childPath(path, name)))];
  };
  return below(".")
    .filter(globMatcher(posix.normalize(glob)))
    .map((file) => join(folder, file));
}
