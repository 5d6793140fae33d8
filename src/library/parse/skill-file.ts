import { basename } from "node:path";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import type { Diagnostic } from "../../core/diagnostic.ts";
import { decode } from "../../core/encoding.ts";
import { isObject } from "../../core/json.ts";
import type { AgentSkill } from "../../core/skill.ts";
import { codePoints, estimateTokens, excerpt, plural, toLf } from "../../core/text.ts";
import { childPath, type Folder } from "../discover/tree.ts";
import { LIMITS } from "../limits.ts";
import { type Report, reporter } from "../lint/rules.ts";
import { encodingProblem, readBytes } from "./decode.ts";
import { Field } from "./field.ts";
import { type Frontmatter, splitFrontmatter } from "./frontmatter.ts";

export interface UnloadableSkill {
  id: string;
  file: string;
  diagnostics: Diagnostic[];
}

/** The specification's limit, in characters. */
export const MAX_DESCRIPTION = 1024;

const NAME = /^[\p{L}\p{N}]+(?:-[\p{L}\p{N}]+)*$/u;
const GLUED_KEY =
  /(?:[^\s\w(`"'/-]|[a-z](?=allowed-tools|license|metadata))(license|compatibility|metadata|allowed-tools|version|author|tags|category|source|risk|argument-hint|user-invocable|disable-model-invocation):(?:\s|$)/;

/** Reads a folder's skill file, which is at `path` (`null` for a link that may not be followed). */
export function readSkillFile(folder: Folder, fileName: string, path: string | null): AgentSkill | UnloadableSkill {
  const id = folder.path;
  const file = childPath(id, fileName);
  const diagnostics: Diagnostic[] = [];
  const report = reporter(diagnostics, id, file);
  const text = readText(path, report);
  const frontmatter = text === null ? null : readFrontmatter(text, report);
  if (text === null || !frontmatter?.parsed.ok) return { id, file, diagnostics };
  const { value, lineOf } = frontmatter.parsed;
  const top = new Field(value, { file, lineOf, report, misread: "wrong-type", unreadable: "wrong-type" });
  const description = readDescription(top.get("description"), frontmatter.source);
  if (description === null || !isObject(value)) return { id, file, diagnostics };
  if (fileName !== "SKILL.md") {
    const message = `Agents that look for SKILL.md exactly, as on Linux, will not find ${fileName}.`;
    report("file-name", 1, message, "Rename it to SKILL.md.");
  }
  checkOtherKeys(top);
  const whenToUse = top.get("when_to_use").value;
  const parent = id.split("/").at(-2);
  return {
    id,
    name: readName(top.get("name"), folder, frontmatter.source),
    description,
    listing: typeof whenToUse === "string" && whenToUse.trim() ? `${description} ${whenToUse.trim()}` : description,
    directory: folder.directory,
    file,
    text,
    frontmatter: value,
    body: frontmatter.body,
    category: parent === undefined || parent === "skills" ? null : parent,
    manualOnly: top.get("disable-model-invocation").flag() ?? false,
    contextTokens: Math.max(1, estimateTokens(frontmatter.body)),
    suite: null,
    diagnostics,
  };
}

function readText(path: string | null, report: Report): string | null {
  if (path === null) {
    const message = "The skill file is a link that is broken or leaves the library.";
    report("skill-unreadable", 1, message, "Replace the link with the file.");
    return null;
  }
  const read = readBytes(path, LIMITS.skillFileBytes);
  if (!read.bytes) {
    const fix = read.tooLarge ? "Move detail into references/." : "Make it a readable file.";
    report("skill-unreadable", 1, `The skill file cannot be read: ${read.cause}.`, fix);
    return null;
  }
  const problem = encodingProblem(read.bytes);
  if (problem) {
    report("encoding", problem.line, `${problem.message} An agent may garble the skill, or drop it.`, problem.fix);
  } else if (getBOMEncoding(read.bytes)) {
    const message = "The file starts with a byte-order mark. Agents that expect --- as the first bytes drop the skill.";
    report("byte-order-mark", 1, message, "Save it as UTF-8 without a BOM.");
  }
  return toLf(decode(read.bytes));
}

function readFrontmatter(text: string, report: Report): Frontmatter | null {
  const frontmatter = splitFrontmatter(text);
  if (!frontmatter) {
    const message = text.trim() === "" ? "The file is empty." : "The file does not start with frontmatter.";
    const fix = text.includes("\0")
      ? "Save it as UTF-8."
      : "Start it with a name and a description between two lines of ---.";
    report("frontmatter-missing", 1, message, fix);
    return null;
  }
  const { parsed, exact, open, close } = frontmatter;
  if (!parsed.ok) {
    report("frontmatter-unreadable", Math.max(open, parsed.line), parsed.message, parsed.fix);
    return null;
  }
  if (!exact) {
    const message =
      open > 1
        ? "There is a blank line before the frontmatter. Agents that expect --- on the first line drop the skill."
        : "A fence of the frontmatter is not exactly ---. Agents that match it exactly drop the skill.";
    const line = text.startsWith("---\n") ? close : 1;
    report("frontmatter-fence", line, message, "Put --- alone on the first line, and again after the last key.");
  }
  for (const { line, message, fix } of parsed.repairs) {
    report("yaml-invalid", line, `${message} Agents with a strict YAML parser drop the skill.`, fix);
  }
  return frontmatter;
}

/** What is written after a top-level key, on its own line. */
function written(source: string, key: string | number): string {
  const start = `\n${source}`.indexOf(`\n${key}:`);
  return start === -1 ? "" : source.slice(start + String(key).length + 1, source.indexOf("\n", start)).trim();
}

function warnOfSpelling(field: Field, key: string): void {
  if (field.key === key) return;
  field.report("yaml-invalid", `Keys are case-sensitive: agents do not read "${field.key}".`, `Write "${key}".`);
}

function readDescription(field: Field, source: string): string | null {
  const description = typeof field.value === "object" ? "" : (field.text() ?? "").trim();
  if (description === "") {
    const message =
      field.present && typeof field.value === "object"
        ? `The description is ${Array.isArray(field.value) ? "a list" : "a map"}, not text.`
        : "The frontmatter has no description.";
    field.report("description-missing", message, "Give one text in quotes: what the skill does, and when to use it.");
    return null;
  }
  warnOfSpelling(field, "description");
  const length = codePoints(description);
  if (length > MAX_DESCRIPTION) {
    const message = `The description has ${plural(length, "character")}; the specification allows 1,024.`;
    field.report("description-too-long", message, "Shorten it, and move the detail into the body.");
  }
  const glued = description.includes(":") ? GLUED_KEY.exec(description)?.[1] : undefined;
  if (glued) {
    const message = `The key "${glued}" seems to have lost its line break and become part of the description.`;
    field.report("glued-key", message, `Start a new line before "${glued}:".`);
  }
  const line = source.includes(" #") ? written(source, field.key) : "";
  if (line.startsWith(`${description} #`)) {
    const lost = excerpt(line.slice(description.length), 40);
    const message = `YAML reads " #" as the start of a comment, so agents never see "${lost}".`;
    field.report("description-cut", message, "Put the description in double quotes.");
  }
  return description;
}

function readName(field: Field, folder: Folder, source: string): string {
  const folderName = basename(folder.directory);
  const text = typeof field.value === "object" ? "" : (field.text() ?? "").trim();
  // As a number, 007 would lose its zeros.
  const name = typeof field.value === "number" ? written(source, field.key).split(" ")[0] || text : text;
  if (name === "") {
    field.report("name-missing", "The frontmatter has no name; the folder's is used.", `Add "name: ${folderName}".`);
    return folderName;
  }
  warnOfSpelling(field, "name");
  const normal = name.normalize("NFKC");
  if (!isValidName(normal)) {
    const message = `The name "${excerpt(name, 80)}" is not 1 to 64 lower-case letters, digits and single inner hyphens.`;
    field.report("name-invalid", message, "Rename the skill and its folder, in the style of my-skill.");
  }
  if (normal !== folderName.normalize("NFKC")) {
    const message = `The name "${excerpt(name, 80)}" differs from its folder, "${folderName}".`;
    field.report("name-mismatch", message, "Rename one of them to match the other.");
  }
  return name;
}

export function isValidName(name: string): boolean {
  return codePoints(name) <= 64 && NAME.test(name) && name === name.toLowerCase();
}

function checkOtherKeys(top: Field): void {
  const compatibility = top.get("compatibility");
  if (compatibility.present && typeof compatibility.value === "object") {
    const message = "compatibility must be one text, not a list or a map.";
    compatibility.report("compatibility-invalid", message, "Write it as a sentence.");
  } else if (typeof compatibility.value === "string" && codePoints(compatibility.value) > 500) {
    const message = `compatibility has ${plural(codePoints(compatibility.value), "character")}; the specification allows 500.`;
    compatibility.report("compatibility-invalid", message, "Shorten it.");
  }
  const metadata = top.get("metadata");
  for (const tier of [top.get("tier"), metadata.get("tier")]) {
    if (typeof tier.value !== "string" || !/^(core|verified|community)$/i.test(tier.value)) continue;
    const message = "A skill cannot give itself a tier, so this one is ignored.";
    tier.report("own-tier", message, "Remove it. The library's maintainers assign tiers in tiers.yaml.");
  }
}
