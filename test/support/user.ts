import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { runCli } from "./cli.ts";
import { project, skillFile } from "./project.ts";

/** Somebody with a new home folder and a project outside it. */
export function newUser(env: Record<string, string> = {}) {
  const [home, cwd] = [project(), project()];
  const at = (path: string) => (path.startsWith("~/") ? join(home, path.slice(2)) : join(cwd, path));
  const runIn = (folder: string, ...args: string[]) => runCli(args, { cwd: folder, env: { HOME: home, ...env } });
  const run = (...args: string[]) => runIn(cwd, ...args);
  return {
    home,
    cwd,
    at,
    run,
    runIn,
    has: (path: string) => existsSync(at(path)),
    read: (path: string) => readFileSync(at(path), "utf8"),
    /** The exit code, and the error's code or the first refusal's. */
    async ending(...args: string[]) {
      const { code, json } = await run(...args, "--json");
      const refused = json.skills?.find((skill: { refused: unknown }) => skill.refused)?.refused;
      return `${code} ${json.error?.code ?? refused?.code ?? "ok"}`;
    },
  };
}

/** The files of skills under a folder, each with the same body. */
export function skillsIn(folder: string, names: string[], body?: string) {
  return Object.fromEntries(names.map((name) => [`${folder}/${name}/SKILL.md`, skillFile(name, { body })]));
}
