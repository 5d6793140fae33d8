import { posix, resolve } from "node:path";
import type { Diagnostic, Severity } from "../core/diagnostic.ts";
import { SkillgaugeError } from "../core/errors.ts";
import { GRADER_NAMES, type WantedProfile } from "../core/profile.ts";
import { locate } from "./discover/targets.ts";
import { Tree } from "./discover/tree.ts";
import { type Code, reporter } from "./lint/rules.ts";
import { readDocument } from "./parse/document.ts";
import { type Field, looseKey, openDocument } from "./parse/field.ts";
import { BAD_LINK } from "./parse/parsed.ts";

export type LibraryProfile = WantedProfile | null;

/** What `skillgauge.yaml` may say. It holds no address, output path, grant or limit: the library may be a stranger's. */
export interface LibraryConfig {
  profile: LibraryProfile;
  exclude: string[];
  /** Paths of skills that are not ranked. */
  unlisted: string[];
  severities: Record<string, Severity | "off">;
  /** Verified needs the verdict `helps`. */
  requireHelps: boolean;
  /** Tool-skill files, from the root and inside it. */
  tools: string[];
}

export const CONFIG_FILE = "skillgauge.yaml";

const FLAG_ONLY = /url|host|endpoint|address|proxy|^out|dest|grant|allow|max|limit|budget|^yes$|key|token|concurrency/;
const SEVERITIES = new Map<string, Severity | "off">([
  ["error", "error"],
  ["warning", "warning"],
  ["warn", "warning"],
  ["note", "note"],
  ["info", "note"],
  ["off", "off"],
  ["false", "off"],
]);

export function defaultConfig(): LibraryConfig {
  return { profile: null, exclude: [], unlisted: [], severities: {}, requireHelps: false, tools: [] };
}

/** One of the two YAML files at the root, or `null` if it is absent or unreadable. */
export function openRootFile(tree: Tree, file: string, unreadable: Code, diagnostics: Diagnostic[]): Field | null {
  const root = tree.folder(".");
  const report = reporter(diagnostics, null, file);
  if (![root.files, root.links, root.folders].some((names) => names.includes(file))) {
    const near = file.replace(".yaml", ".yml");
    if (root.files.includes(near)) {
      reporter(diagnostics, null, near)("config-ignored", 1, `${near} is not read.`, `Rename it to ${file}.`);
    }
    return null;
  }
  const path = tree.file(root, file);
  const parsed = path ? readDocument(path, file) : BAD_LINK;
  if (!parsed.ok) {
    report(unreadable, parsed.line, parsed.message, parsed.fix);
    return null;
  }
  const top = openDocument(parsed, { file, report, misread: "config-syntax", unreadable });
  return isKnownVersion(top) ? top : null;
}

export function isKnownVersion(top: Field): boolean {
  const field = top.get("schema_version");
  const version = field.count() ?? 1;
  if (version !== 1) {
    field.report(
      top.origin.unreadable,
      `schema_version is ${version}, and this release reads 1.`,
      "Upgrade skillgauge.",
    );
  }
  return version === 1;
}

/** An error among the diagnostics means that the file is unusable. */
export function readConfig(tree: Tree): { config: LibraryConfig; diagnostics: Diagnostic[] } {
  const diagnostics: Diagnostic[] = [];
  const top = openRootFile(tree, CONFIG_FILE, "config-unreadable", diagnostics);
  if (!top) return { config: defaultConfig(), diagnostics };
  ignoreOthers(top, ["profile", "exclude", "unlisted", "severities", "tiers", "tools"], ["$schema", "schema_version"]);
  ignoreOthers(top.get("tiers"), ["require_helps"]);
  const items = (key: string): Field[] => top.get(key).list();
  const paths = (key: string): string[] =>
    items(key).flatMap((item) => item.text()?.trim().replaceAll("\\", "/") || []);
  const config = {
    profile: readProfile(top.get("profile")),
    exclude: paths("exclude"),
    unlisted: paths("unlisted"),
    severities: Object.fromEntries(top.get("severities").entries().flatMap(readSeverity)),
    requireHelps: top.get("tiers").get("require_helps").flag() ?? false,
    tools: items("tools").flatMap((item) => readToolPath(item, tree) ?? []),
  };
  return { config, diagnostics };
}

function ignoreOthers(field: Field, keys: string[], unlisted: string[] = []): void {
  for (const other of field.others(...keys, ...unlisted)) {
    if (FLAG_ONLY.test(looseKey(String(other.key)))) {
      const message = `${other.label} is ignored: a library's files never set an address, an output path, a grant or a limit.`;
      other.report("config-ignored", message, "Remove it, and pass a flag instead.");
    } else {
      other.report("config-ignored", `${other.label} is not a setting, and is ignored.`, `Use ${keys.join(", ")}.`);
    }
  }
}

function readProfile(field: Field): LibraryConfig["profile"] {
  if (typeof field.value === "string") return field.value.trim() ? { model: field.value.trim() } : null;
  const keys = ["runner", "model", "judge"];
  ignoreOthers(field, [...keys, "grader"]);
  const written = field.get("grader").text()?.trim().toLowerCase();
  const grader = GRADER_NAMES.find((name) => name === written);
  if (written && !grader) field.get("grader").reject("pairwise or criteria");
  const entries = [...keys.map((key) => [key, field.get(key).text()?.trim()]), ["grader", grader]].filter(
    ([, value]) => value,
  );
  return entries.length > 0 ? Object.fromEntries(entries) : null;
}

function readSeverity(field: Field): [string, Severity | "off"][] {
  const severity = SEVERITIES.get(typeof field.value === "object" ? "" : String(field.value).trim().toLowerCase());
  if (severity) return [[String(field.key), severity]];
  field.reject("error, warning, note or off");
  return [];
}

function readToolPath(field: Field, tree: Tree): string | undefined {
  const hasKeys = field.get("path", "file").present;
  if (hasKeys) ignoreOthers(field, ["path"], ["file"]);
  const text = (hasKeys ? field.get("path", "file") : field).text()?.trim();
  if (!text) return undefined;
  const path = posix.normalize(text.replaceAll("\\", "/"));
  const kind = /^(\/|\.\.\/|[A-Za-z]:)/.test(path) ? "outside" : tree.resolve(path).kind;
  if (kind !== "outside" && kind !== "private") return path;
  const message = `The tool skill ${text} is not among the library's files.`;
  field.report("config-unreadable", message, "Move it into the library, and give its path from the root.");
  return undefined;
}

export function requireUsableConfig(diagnostics: Diagnostic[]): void {
  const fault = diagnostics.find(({ code }) => code === "config-unreadable");
  if (fault) throw new SkillgaugeError(fault.code, `${fault.file}:${fault.line}: ${fault.message}`, fault.fix);
}

/** The root and settings of the library around `path`, for a command that needs none of its Agent Skills. */
export function libraryAround(path: string): { root: string; config: LibraryConfig } {
  const { root } = locate([resolve(path)], process.cwd());
  const { config, diagnostics } = readConfig(new Tree(root));
  requireUsableConfig(diagnostics);
  return { root, config };
}
