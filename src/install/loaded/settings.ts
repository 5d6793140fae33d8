import { existsSync } from "node:fs";
import { isObject, type JsonObject } from "../../core/json.ts";
import { LIMITS } from "../../library/limits.ts";
import { readDocument, readWith } from "../../library/parse/document.ts";
import { parseToml } from "../../library/parse/toml.ts";

export interface Warn {
  warn?: (message: string) => void;
}

/** Another program's JSON, YAML or TOML file. One that is missing is empty; so is a damaged one, with a warning. */
export function readSettings(file: string, { warn }: Warn): JsonObject {
  if (!existsSync(file)) return {};
  const parsed = file.endsWith(".toml") ? readWith(parseToml, file, LIMITS.yamlBytes) : readDocument(file);
  if (parsed.ok && isObject(parsed.value)) return parsed.value;
  warn?.(`${file}${parsed.ok ? ": It holds no keys." : `:${parsed.line}: ${parsed.message}`} It was not used.`);
  return {};
}

export function objectAt(value: JsonObject, key: string): JsonObject {
  const found = value[key];
  return isObject(found) ? found : {};
}

/** One text, or those of a list. */
export function textsIn(value: unknown): string[] {
  return [value].flat().filter((item) => typeof item === "string");
}
