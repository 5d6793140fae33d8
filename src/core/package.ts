import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

// This module runs from dist/ when built and from src/core/ under the unit tests.
const ROOT = new URL(import.meta.url.endsWith(".ts") ? "../../" : "../", import.meta.url);

/** The absolute path of a file that ships in the package, such as `dist/web/index.html`. */
export function packagePath(path: string): string {
  return fileURLToPath(new URL(path, ROOT));
}

export function packageVersion(): string {
  return (JSON.parse(readFileSync(packagePath("package.json"), "utf8")) as { version: string }).version;
}
