import { posix } from "node:path";
import type { Diagnostic } from "../../core/diagnostic.ts";
import { decode } from "../../core/encoding.ts";
import { isObject } from "../../core/json.ts";
import { getOrCreate } from "../../core/memo.ts";
import type { AgentSkill, Suite } from "../../core/skill.ts";
import { toLf } from "../../core/text.ts";
import type { Candidate } from "../discover/discover.ts";
import { globMatcher, isGlob } from "../discover/glob.ts";
import type { Ignored } from "../discover/ignored.ts";
import { childPath, isWithin, lineage, nameOf, parentPath, type Tree } from "../discover/tree.ts";
import { LIMITS } from "../limits.ts";
import { reporter } from "../lint/rules.ts";
import { readBytes } from "../parse/decode.ts";
import { readDocument } from "../parse/document.ts";
import { type Field, openDocument, quietField } from "../parse/field.ts";
import { splitFrontmatter } from "../parse/frontmatter.ts";
import { BAD_LINK, type Parsed, refuse } from "../parse/parsed.ts";
import { findCopy, replacesOwn, type SuiteCopy, suiteFileOf } from "./copies.ts";
import { formatOf, readPluginCase, readPromptsJson, type SuiteContext, type SuiteFormat } from "./formats.ts";
import { Inputs } from "./inputs.ts";
import { ownerFinder } from "./owner.ts";
import { SuiteSize, SuiteTooLarge } from "./size.ts";

interface SuiteFile extends Candidate {
  path: string;
  parsed: Parsed;
  format: SuiteFormat | undefined;
}

/**
 * Gives each skill its suite, merged from every file that is one. Returns the files and folders that belong to suites,
 * which are no part of any skill. `out` is the output folder, which may hold drafts.
 */
export function attachSuites(
  { tree, ignored, out }: { tree: Tree; ignored: Ignored; out?: string },
  skills: AgentSkill[],
  candidates: Candidate[],
  diagnostics: Diagnostic[],
): Set<string> {
  const copies = skills.flatMap((skill) => {
    const copy = out === undefined ? undefined : findCopy(tree, skill, out);
    return copy ? [{ skill, copy }] : [];
  });
  const drafts = new Set(copies.map(({ copy }) => copy.path));
  const withheld = new Set(drafts);
  const bySkill = new Map<AgentSkill, SuiteFile[]>();
  const ownerOf = ownerFinder(skills);
  for (const candidate of candidates) {
    const file = recognise(tree, candidate);
    if ((!file.format && !file.declared) || (drafts.has(file.path) && file.home === null)) continue;
    withheld.add(file.path).add(file.home !== null && file.area !== null ? file.area : file.path);
    const hints = file.format === readPluginCase ? graderTexts(tree, file) : [];
    const owner = ownerOf(file, quietly(file), hints);
    if (owner) getOrCreate(bySkill, owner, () => []).push(file);
    else if (file.format && file.home === null) {
      const report = reporter(diagnostics, null, file.path);
      const fix = "Move it into the skill's folder, or add a \"skill\" key with the skill's id.";
      report("suite-unmatched", 1, "This suite does not name exactly one skill that loads, so it is not used.", fix);
    }
  }
  for (const { skill, copy } of copies) {
    if (!replacesOwn(tree, skill, copy)) continue;
    skill.suiteCopy = copy.path;
    bySkill.set(skill, withCopy(tree, skill, bySkill.get(skill) ?? [], copy));
  }
  for (const [skill, files] of bySkill) {
    for (const path of readSuite(tree, ignored, skill, files)) withheld.add(path);
  }
  return withheld;
}

/** The copy takes the place of the skill's own file, so that moving it there changes no input and no digest. */
function withCopy(tree: Tree, skill: AgentSkill, files: SuiteFile[], copy: SuiteCopy): SuiteFile[] {
  const own = suiteFileOf(skill);
  const place = { folder: tree.folder(parentPath(own)), name: nameOf(own), home: skill.id, area: null, declared: true };
  const format = formatOf(quietly(copy)) ?? (isObject(quietly(copy).value) ? readPromptsJson : undefined);
  const others = files.filter(({ path }) => path !== own && path !== copy.path);
  const before = others.filter(({ folder, path }) => folder.path === skill.id || path < own);
  return [...before, { ...place, ...copy, format }, ...others.filter((file) => !before.includes(file))];
}

/** Gives a skill the suite in one file, in place of its own. Returns the paths that belong to that suite. */
export function attachSuiteFile(
  { tree, ignored }: { tree: Tree; ignored: Ignored },
  skill: AgentSkill,
  path: string,
): string[] {
  const candidate = {
    folder: tree.folder(parentPath(path)),
    name: nameOf(path),
    home: null,
    area: null,
    declared: true,
  };
  return readSuite(tree, ignored, skill, [recognise(tree, candidate)]);
}

function parse(path: string | null, name: string): Parsed {
  if (path === null) return BAD_LINK;
  if (!/\.(md|txt)$/.test(name)) return readDocument(path, name);
  const read = readBytes(path, LIMITS.yamlBytes);
  if (!read.bytes) return refuse(1, `The file cannot be read: ${read.cause}.`, "Make it a smaller, readable file.");
  const text = toLf(decode(read.bytes));
  const frontmatter = splitFrontmatter(text);
  if (!frontmatter) return { ok: true, value: { body: text.trim() }, repairs: [], lineOf: () => 1 };
  const { parsed, body } = frontmatter;
  return parsed.ok ? { ...parsed, value: { ...(isObject(parsed.value) ? parsed.value : {}), body } } : parsed;
}

function quietly({ path, parsed }: Pick<SuiteFile, "path" | "parsed">): Field {
  return quietField(parsed.ok ? parsed.value : null, path);
}

function recognise(tree: Tree, candidate: Candidate): SuiteFile {
  const { folder, name, declared } = candidate;
  const path = childPath(folder.path, name);
  const parsed = parse(tree.file(folder, name), name);
  const isOurs = declared && name === "prompts.json" && parsed.ok && isObject(parsed.value);
  const isCase = declared && (name === "case.yaml" || name === "prompt.md");
  const format = isCase
    ? readPluginCase
    : (formatOf(quietly({ path, parsed }), declared) ?? (isOurs ? readPromptsJson : undefined));
  return { ...candidate, path, parsed, format };
}

/** A plugin's case names its skill, if at all, in a grader of the Skill tool. */
function graderTexts(tree: Tree, file: SuiteFile): string[] {
  if (file.home !== null && file.home !== ".") return [];
  const files = matching(tree, file.folder.path, "graders/*.md");
  const graders = files.map((path) => quietly({ path, parsed: parse(tree.realFile(path), path) }));
  return [...graders, ...quietly(file).get("graders").list()].flatMap(
    (grader) => grader.get("input_match").text() ?? [],
  );
}

/** The library's files that a glob from a folder matches. `searched` is told the names that it is tried on. */
function matching(tree: Tree, folder: string, glob: string, searched?: (names: string[][]) => void): string[] {
  const pattern = posix.join(folder, glob.replaceAll("\\", "/"));
  if (pattern.startsWith("../") || posix.isAbsolute(glob)) return [];
  if (!isGlob(glob)) return tree.resolve(pattern).kind === "missing" ? [] : [pattern];
  const start = lineage(pattern).find((path) => !isGlob(path) || isWithin(path, folder)) ?? ".";
  const target = tree.resolve(start);
  if (target.kind !== "folder") return [];
  const matches = globMatcher(start === "." ? pattern : pattern.slice(start.length + 1));
  const below = (inner: string, depth: number): string[] => {
    const { files, links, folders } = tree.folder(posix.join(target.path, inner));
    searched?.([files, links, folders]);
    const here = [...files, ...links].map((name) => childPath(inner, name)).filter(matches);
    return depth > LIMITS.folderDepth
      ? here
      : here.concat(folders.flatMap((name) => below(childPath(inner, name), depth + 1)));
  };
  return below(".", 0).map((inner) => childPath(target.path, inner));
}

function readSuite(tree: Tree, ignored: Ignored, skill: AgentSkill, files: SuiteFile[]): string[] {
  const suite: Suite = { prompts: [], tasks: [], draftedBy: null, files: [] };
  const diagnostics: Diagnostic[] = [];
  const own = new Set(files.map(({ path }) => path));
  const size = new SuiteSize();
  const inputs = new Inputs(
    tree,
    ignored,
    skill,
    size,
    (path) => own.has(path) || nameOf(parentPath(path)) === "graders",
  );
  const open = (path: string, parsed: Parsed): Field[] => {
    const report = reporter(diagnostics, skill.id, path);
    own.add(path);
    if (!parsed.ok) {
      report("suite-unreadable", parsed.line, parsed.message, parsed.fix);
      return [];
    }
    const top = openDocument(parsed, { file: path, report, misread: "suite-syntax", unreadable: "suite-unreadable" });
    size.add(top, top.value);
    return [top];
  };
  const isHidden = (path: string): boolean => {
    const target = tree.resolve(path);
    return target.kind === "file" && ignored.hides(target.path, skill.file);
  };
  const documents = new Map<string, Parsed>();
  const readFile = ({ path, parsed, format, folder, name }: SuiteFile): void => {
    if (path !== skill.suiteCopy && (folder.links.includes(name) ? isHidden(path) : ignored.hides(path, skill.file))) {
      const report = reporter(diagnostics, skill.id, path);
      report("suite-ignored", 1, "Git ignores this suite, so it is not used.", "Take it out of .gitignore.");
      return;
    }
    const [top] = open(path, parsed);
    if (!top) return;
    if (!format) {
      const code = name === "prompts.json" ? "suite-unreadable" : "suite-unrecognised";
      const fix = "Write it as {should_trigger: […], should_not_trigger: […], tasks: [{prompt, criteria}]}.";
      top.report(code, "This file is in no suite format that skillgauge knows.", fix);
      return;
    }
    const openAll: SuiteContext["openAll"] = (glob, field) => {
      const paths = matching(tree, folder.path, glob, (names) => size.add(field ?? top, names)).filter(
        (found) => found !== path && !isHidden(found),
      );
      if (paths.length === 0) {
        field?.report("suite-input-missing", `No file of the library matches ${glob}.`, "Add it, or correct the path.");
      }
      return paths.flatMap((found) =>
        open(
          found,
          getOrCreate(documents, found, () => parse(tree.realFile(found), found)),
        ),
      );
    };
    suite.files.push(path);
    suite.draftedBy ??= top.get("drafted_by").text() || null;
    const informedBy = top.get("informed_by").text();
    if (informedBy) suite.informedBy ??= informedBy;
    format(top, {
      suite,
      inputs,
      size,
      skillName: skill.name,
      folder: folder.path,
      bases: [...new Set([folder.path, skill.id, parentPath(folder.path), "."])],
      openAll,
      readRubric: (field, rubric) => openAll(rubric, field)[0]?.get("body").text(),
    });
  };
  try {
    files.forEach(readFile);
  } catch (error) {
    if (!(error instanceof SuiteTooLarge)) throw error;
  }
  const usable = suite.files.length > 0 && !diagnostics.some(({ code }) => code === "suite-unreadable");
  skill.suite = usable
    ? { ...merged(suite), files: [...new Set([...suite.files, ...[...own].slice(files.length)])] }
    : null;
  skill.diagnostics = skill.diagnostics.concat(diagnostics);
  // An input that belongs to another skill, or to none, stays what it was.
  const isFixture = (path: string): boolean =>
    skill.id === "."
      ? lineage(parentPath(path)).every((folder) => folder === "." || tree.folder(folder).skillFile === undefined)
      : isWithin(skill.id, path);
  return [...own, ...[...inputs.used].filter(isFixture)];
}

/** What two files both say counts once. A repeat within a file stays, for the review to name. */
function merged(suite: Suite): Suite {
  if (suite.files.length < 2) return suite;
  const once = <Item extends { source: { file: string } }>(items: Item[], keyOf: (item: Item) => string): Item[] => {
    const firstFile = new Map<string, string>();
    return items.filter((item) => getOrCreate(firstFile, keyOf(item), () => item.source.file) === item.source.file);
  };
  return {
    ...suite,
    prompts: once(suite.prompts, ({ prompt, shouldTrigger }) => `${shouldTrigger} ${prompt}`),
    tasks: once(suite.tasks, ({ prompt, criteria, checks, files }) =>
      JSON.stringify([prompt, criteria, checks, files]),
    ),
  };
}
