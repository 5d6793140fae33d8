// A check that fails for want of a program is an error. One that fails because of what an arm wrote or removed is its loss.

import { posix } from "node:path";
import { mentions } from "../core/text.ts";
import type { Scenario } from "../core/trial.ts";

/** How shells, `env`, `make` and Python say that they found no program. `caller` is the script or the program that looked. */
const NOT_FOUND = [
  /^(?<caller>\S+): (?:line )?\d+: (?<program>[\w./+-]+): (?:command )?not found$/gm,
  /^(?<caller>\S+): line \d+: (?<program>[\w.+-]*\/[\w./+-]+): No such file or directory$/gm,
  /^(?<caller>\S*(?:env|make)): ['‘]?(?<program>[a-z][\w+-]*)['’]?: No such file or directory$/gm,
  /^(?<caller>\S*python[\d.]*): No module named (?<program>[\w.]+)$/gm,
];
/** A relative path is the arm's to write, unless it is where programs are installed. */
const INSTALLED = /^[^/]+$|^\/(?:usr|bin|opt)\/|(?:node_modules\/\.bin|venv\/bin)\/[^/]+$/;
const PYTHON_TOOL = /^(?:pytest|ruff|mypy|flake8|black|pylint|coverage|tox|pip)$/;
const BUILD_FILE = /(?:^|\/)(?:package\.json|Makefile)$|\.sh$/;
/** With these a command can run what an arm wrote by its bare name. */
const EXTENDS_SHELL = /\bsource\s|\bPATH=|(?:^|[;&]\s*)\.\s/m;

export interface Checking {
  scenario: Scenario;
  /** The paths that the workspace started with, links included. */
  started(): string[];
  /** Those that the arm wrote, or `null` in the untouched workspace. */
  written: string[] | null;
}

/** The program that the task counts on and the sandbox lacks, if a failed check's output names one. */
export function missingProgram(output: string, { scenario, started, written }: Checking): string | undefined {
  const { prompt, files, setup = [], inspection: { checks = [], hiddenFiles = [] } = {} } = scenario;
  const tests = [
    ...checks.flatMap((it) => (it.type === "command" ? it.run : [])),
    ...hiddenFiles.map((it) => it.content),
  ];
  const scripts = files.filter(({ path, executable }) => executable || BUILD_FILE.test(path)).map((it) => it.content);
  const holds = (paths: string[], path: string): boolean =>
    paths.some((it) => posix.basename(it) === posix.basename(path));
  const isMissing = ({ caller = "", program = "" }: Record<string, string>): boolean => {
    const isModule = /python[\d.]*$/.test(caller);
    const isHidden = holds(
      hiddenFiles.map(({ path }) => path),
      caller,
    );
    const mayBeOwn = isModule
      ? !PYTHON_TOOL.test(program)
      : tests.some((text) => EXTENDS_SHELL.test(text)) ||
        (!isHidden && /\.\w+$/.test(caller) && mentions(prompt, posix.basename(caller)));
    if (!INSTALLED.test(program) || (mayBeOwn && mentions(prompt, program))) return false;
    if (written === null) return true;
    if (!isHidden && holds(written, caller)) return false;
    const wasThere = isModule
      ? started().some((path) => path.split(/[/.]/).includes(program))
      : holds(started(), program);
    return !wasThere && [...tests, ...setup, ...scripts].some((text) => mentions(text, program));
  };
  return NOT_FOUND.flatMap((pattern) => [...output.matchAll(pattern)]).find(({ groups = {} }) => isMissing(groups))
    ?.groups?.program;
}
