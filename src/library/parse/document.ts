import { decode } from "../../core/encoding.ts";
import { SkillgaugeError } from "../../core/errors.ts";
import { toLf } from "../../core/text.ts";
import { LIMITS } from "../limits.ts";
import { encodingProblem, readBytes } from "./decode.ts";
import { parseJson } from "./json.ts";
import { type Parsed, type ParsedDocument, refuse } from "./parsed.ts";
import { parseYaml } from "./yaml.ts";

const FENCED = { line: 1, message: "The file is wrapped in a Markdown code fence.", fix: "Remove the fence." };

/** A user's YAML (by its extension), JSON or JSON Lines file. It never throws. */
export function readDocument(path: string, name = path): Parsed {
  return /\.ya?ml$/i.test(name)
    ? readWith(parseYaml, path, LIMITS.yamlBytes)
    : readWith(parseJson, path, LIMITS.jsonBytes);
}

/** A user's file of at most `limit` bytes. `parse` gets its text, with LF line ends. */
export function readWith(parse: (text: string) => Parsed, path: string, limit: number): Parsed {
  const read = readBytes(path, limit);
  if (!read.bytes) {
    const fix = read.tooLarge ? "Split it into smaller files." : "Check the path and its permissions.";
    return refuse(1, `The file cannot be read: ${read.cause}.`, fix);
  }
  const text = decode(read.bytes);
  if (text.includes("\0")) return refuse(1, "The file is not text.", "Save it as UTF-8.");
  // Text pasted from a chat keeps its code fence. Blanking it keeps the line numbers.
  const source = toLf(text);
  const unfenced = /^\s*```/.test(source)
    ? source
        .trimEnd()
        .replace(/```\w*/, "")
        .replace(/```$/, "")
    : source;
  const parsed = parse(unfenced);
  if (!parsed.ok) return parsed;
  if (unfenced !== source) parsed.repairs.push(FENCED);
  const problem = encodingProblem(read.bytes);
  if (problem) parsed.repairs.push(problem);
  return parsed;
}

/** The same, for a file without which the command cannot go on. `code` is the error's. */
export function requireDocument(path: string, code: string): ParsedDocument {
  const parsed = readDocument(path);
  if (!parsed.ok) throw new SkillgaugeError(code, `${path}:${parsed.line}: ${parsed.message}`, parsed.fix);
  return parsed;
}
