// Start-up, and the commands that read a whole library.
import { join } from "node:path";
import {
  CLI,
  commit,
  helper,
  medians,
  prose,
  ratio,
  timeNode,
  withScratch,
  write,
  writeSkill,
  writeSuite,
} from "./support.mjs";

/** In 100 commits. One skill in four has a reference file and one in fifty a suite, about as in public libraries. */
function largeLibrary(folder, skills) {
  const root = join(folder, `library-${skills}`);
  for (let index = 0; index < skills; index++) {
    const skill = writeSkill(root, index);
    if (index % 4 === 0) write(join(skill.folder, "references/notes.md"), prose(index, 600));
    if (index % 50 === 0) writeSuite(skill, index, 10);
  }
  for (let group = 0; group < 100; group++) commit(root, [`skills/group-${group}`]);
  return root;
}

export function measureLibrary() {
  return withScratch(async (folder) => {
    const [small, large] = [largeLibrary(folder, 1000), largeLibrary(folder, 10_000)];
    const node =
      (...args) =>
      () =>
        timeNode(args, { cwd: folder });
    const commands = (root) => [node(CLI, "check", root), node(CLI, "catalog", root, "--out", "out")];
    const [walk, check, catalog, checkSmall, catalogSmall] = await medians(5, [
      node(helper("walk.mjs"), large),
      ...commands(large),
      ...commands(small),
    ]);
    write(join(folder, "empty.js"), "");
    const [version, empty] = await medians(41, [node(CLI, "--version"), node("empty.js")]);
    return [
      ratio("check on 10,000 skills, against reading the files", check, walk, 5),
      ratio("catalog on 10,000 skills, against reading the files", catalog, walk, 6),
      ratio("check, ten times the skills", check, checkSmall, 12),
      ratio("catalog, ten times the skills", catalog, catalogSmall, 12),
      ratio("--version, against an empty script", version, empty, 1.6),
    ];
  });
}
