// Reads one skill's suite files into its suite.

import { posix } from "node:path";
import type { Diagnostic } from "../../core/diagnostic.ts";
import { getOrCreate } from "../../core/memo.ts";
import type { AgentSkill, Suite, Task } from "../../core/skill.ts";
import type { Hider } from "../discover/ignored.ts";
import { isWithin, lineage, nameOf, parentPath, type Tree } from "../discover/tree.ts";
import { SUITE_AREA } from "../discover/workspaces.ts";
import { LIBRARY_RULES, type Report } from "../lint/rules.ts";
import { type Field, openDocument } from "../parse/field.ts";
import { Ledger } from "../parse/ledger.ts";
import type { Parsed } from "../parse/parsed.ts";
import type { SuiteContext, SuiteFormat, SuiteOwner } from "./context.ts";
import { matching, parse, type SuiteFile } from "./files.ts";
import { Inputs } from "./inputs.ts";
import { nameUnread, unreadIn } from "./keys.ts";
import { Losses } from "./losses.ts";
import { SuiteSize, SuiteTooLarge } from "./size.ts";
import { UNKNOWN_FORMAT } from "./unread-files.ts";

interface Surroundings {
  tree: Tree;
  ignored: Hider;
  skills: AgentSkill[];
}

/** Gives a skill its suite and the diagnostics about it. Returns the paths that belong to that suite. */
export function readSuite({ tree, ignored, skills }: Surroundings, skill: SuiteOwner, files: SuiteFile[]): string[] {
  const suite: Suite = { prompts: [], tasks: [], draftedBy: null, files: [] };
  const own = new Set(files.map(({ path }) => path));
  const [size, losses] = [new SuiteSize(), new Losses()];
  const isSuite = (path: string): boolean => own.has(path) || nameOf(parentPath(path)) === "graders";
  const inputs = new Inputs(tree, ignored, skill, size, isSuite);
  const opened: Field[] = [];
  const ledgers: Ledger[] = [];
  const reportOf =
    (file: string): Report =>
    (code, line, message, fix) =>
      losses.add({ skill: skill.id, severity: LIBRARY_RULES[code], code, file, line, message, fix });
  const open = (path: string, parsed: Parsed): Field[] => {
    const report = reportOf(path);
    own.add(path);
    if (!parsed.ok) {
      report("suite-unreadable", parsed.line, parsed.message, parsed.fix);
      return [];
    }
    const codes = { misread: "suite-syntax", unreadable: "suite-unreadable" } as const;
    const ledger = new Ledger();
    ledgers.push(ledger);
    const top = openDocument(parsed, { file: path, report, ...codes, ledger, typed: parsed.typed });
    for (const { line, message, fix } of parsed.comments ?? []) report("suite-syntax", line, message, fix);
    size.add(top, top.value);
    opened.push(top);
    return [top];
  };
  const isHidden = (path: string): boolean => {
    const target = tree.resolve(path);
    return target.kind === "file" && ignored.hides(target.path, skill.file);
  };
  const isPartOfSkill = (path: string): boolean => {
    const holder = lineage(parentPath(path)).find((id) => skills.some((each) => each.id === id));
    if (holder === undefined || holder === skill.id) return inputs.isSkills(path);
    return !SUITE_AREA.test(posix.relative(holder, path).replace(/\/.*/, ""));
  };
  const documents = new Map<string, Parsed>();
  const contextOf = ({ path, folder }: SuiteFile, top: Field, { harmless }: SuiteFormat): SuiteContext => {
    const openAll: SuiteContext["openAll"] = (glob, field, from = folder.path) => {
      const paths = matching(tree, from, glob, (names) => size.add(field ?? top, names)).filter(
        (found) => found !== path && !isHidden(found),
      );
      if (paths.length === 0)
        field?.report("suite-input-missing", `No file of the library matches ${glob}.`, "Add it, or correct the path.");
      return paths.flatMap((found) =>
        open(
          found,
          getOrCreate(documents, found, () => parse(tree.realFile(found), found)),
        ),
      );
    };
    return {
      suite,
      losses,
      inputs,
      size,
      harmless,
      skills,
      folder,
      opened,
      openAll,
      bases: [...new Set([folder.path, skill.id, parentPath(folder.path), "."])],
      isOwnSkill: (name) => isCalled(skill, name, skills),
      readRubric(field, rubric) {
        const files = openAll(rubric, field);
        for (const file of files) {
          if (!isPartOfSkill(file.origin.file)) continue;
          own.delete(file.origin.file);
          file.accept();
        }
        return files[0]?.get("body").text();
      },
      folderAt(inner) {
        const target = tree.resolve(posix.join(folder.path, inner));
        return target.kind === "folder" ? tree.folder(target.path) : undefined;
      },
    };
  };
  const setAside: Diagnostic[] = [];
  const readFile = (file: SuiteFile): void => {
    const { path, parsed, format, folder, name } = file;
    if (path !== skill.suiteCopy && (folder.links.includes(name) ? isHidden(path) : ignored.hides(path, skill.file))) {
      reportOf(path)("suite-ignored", 1, "Git ignores this suite, so it is not used.", "Take it out of .gitignore.");
      return;
    }
    const [before, prompts, faults] = [suite.tasks.length, suite.prompts.length, losses.faults.length];
    const shared = losses.during(() => {
      const [top] = open(path, parsed);
      if (top && format) {
        suite.files.push(path);
        readTop(top, format, contextOf(file, top, format));
      } else
        top?.report(
          name === "prompts.json" ? "suite-unreadable" : "suite-unrecognised",
          UNKNOWN_FORMAT.message,
          UNKNOWN_FORMAT.fix,
        );
      opened.length = 0;
    });
    losses.cut(shared, suite.tasks.slice(before));
    if (!format?.optional || losses.faults.length === faults) return;
    setAside.push(...losses.faults.slice(faults));
    losses.lostTasks += suite.tasks.splice(before).length;
    suite.prompts.length = prompts;
    suite.files = suite.files.filter((each) => each !== path);
  };
  try {
    files.forEach(readFile);
  } catch (error) {
    if (!(error instanceof SuiteTooLarge)) throw error;
  }
  for (const fault of suite.files.length > 0 ? new Set(setAside) : []) {
    const [code, message] = ["suite-unrecognised" as const, `This file is left out of the suite. ${fault.message}`];
    Object.assign(fault, { code, severity: LIBRARY_RULES[code], message, cuts: true });
  }
  // Each task keeps its document, to find its line, and would keep this too.
  for (const ledger of ledgers) ledger.clear();
  for (const task of suite.tasks) task.files = inputs.withoutSecrets(task.files);
  const { diagnostics } = losses;
  const usable = suite.files.length > 0 && !diagnostics.some(({ code }) => code === "suite-unreadable");
  const paths = [...new Set([...suite.files, ...[...own].slice(files.length), ...inputs.secrets])];
  skill.suite = usable ? { ...withLosses(merged(suite), losses), files: paths } : null;
  skill.diagnostics = skill.diagnostics.concat(diagnostics);
  const isInNoSkill = (path: string): boolean =>
    lineage(parentPath(path)).every((folder) => folder === "." || tree.folder(folder).skillFile === undefined);
  // An input that belongs to another skill, or to none, stays what it was.
  const isFixture = (path: string): boolean => (skill.id === "." ? isInNoSkill(path) : isWithin(skill.id, path));
  const secrets = [...inputs.secrets].filter((path) => isFixture(path) || isInNoSkill(path));
  return [...own, ...[...inputs.used].filter(isFixture), ...secrets];
}

function readTop(top: Field, format: SuiteFormat, context: SuiteContext): void {
  const { suite, losses, opened } = context;
  const before = suite.tasks.length;
  const [draftedBy, informedBy] = [top.get("drafted_by").text(), top.get("informed_by").text()];
  suite.draftedBy ??= draftedBy || null;
  if (informedBy) suite.informedBy ??= informedBy;
  format.read(top, context);
  for (const unread of opened.flatMap((document) => unreadIn(document, format.harmless))) {
    // In a file with no task, only a list or a map can be tasks under a wrong name.
    if (suite.tasks.length > before || typeof unread.field.value === "object") nameUnread(unread);
    else losses.during(() => nameUnread(unread));
  }
}

/** By its name, its folder's or its path, with or without a plugin's. Suites keep a name after it gains a prefix. */
function isCalled(skill: SuiteOwner, text: string, skills: AgentSkill[]): boolean {
  const name = nameOf(text.trim().replace(/\/(SKILL\.md)?$/, "")).replace(/.*:/, "");
  if ([skill.name, nameOf(skill.id)].some((own) => own.toLowerCase() === name.toLowerCase())) return true;
  return name.includes("-") && skill.name.endsWith(`-${name}`) && !skills.some((other) => other.name === name);
}

/** What two files both say counts once. A repeat within a file stays, for the review to name. */
function merged(suite: Suite): Suite {
  if (suite.files.length < 2) return suite;
  const once = <Item extends { source: { file: string } }>(items: Item[], keyOf: (item: Item) => string): Item[] => {
    const firstFile = new Map<string, string>();
    return items.filter((item) => getOrCreate(firstFile, keyOf(item), () => item.source.file) === item.source.file);
  };
  const keyOf = ({ id: _id, source: _source, tools: _tools, ...task }: Task): string => JSON.stringify(task);
  return {
    ...suite,
    prompts: once(suite.prompts, ({ prompt, shouldTrigger }) => `${shouldTrigger} ${prompt}`),
    tasks: once(suite.tasks, keyOf),
  };
}

function withLosses(suite: Suite, { cutTasks: cut, lostTasks }: Losses): Suite {
  const cutTasks = suite.tasks.flatMap((task, at) => (cut.has(task) ? at : []));
  return { ...suite, ...(cutTasks.length > 0 && { cutTasks }), ...(lostTasks > 0 && { lostTasks }) };
}
