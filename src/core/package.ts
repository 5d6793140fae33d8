import { existsSync, readFileSync } from "node:fs";
import { join, resolve, sep } from "node:path";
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

/** The command that puts optional peers where the copy of skillgauge in `root` will find them. */
export function installCommand(packages: string, root = resolve(packagePath("."))): string {
  const [project = root] = root.split(`${sep}node_modules${sep}`);
  // npm's global folder is the one node_modules with no package.json beside it.
  if (!existsSync(join(project, "package.json"))) return `npm install --global ${packages}`;
  const prefix = project === process.cwd() ? "" : ` --prefix "${project}"`;
  return `npm install --save-dev --save-exact${prefix} ${packages}`;
}
