import { chmodSync, existsSync, lstatSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Env } from "../../core/environment.ts";
import { SkillgaugeError } from "../../core/errors.ts";
import { excerpt } from "../../core/text.ts";
import { capture, findProgram, searchPath } from "../process.ts";
import { bubblewrapArguments, noLinksFilter } from "./bubblewrap.ts";
import { seatbeltProfile } from "./seatbelt.ts";
import { machineView, NETWORK_SETTINGS, type View, type ViewContext } from "./view.ts";

/** In the blocks of `ulimit -f`, which are 512 or 1,024 bytes. */
const MAX_FILE_BLOCKS = 2 ** 19;
const FILTER_FD = 9;
const HOSTS_FD = 8;
/** The machine's own hosts file would name its other addresses. */
const HOSTS = `${HOSTS_FD}<<END\n127.0.0.1 localhost\n::1 localhost\nEND`;

export const INSTALL_SANDBOX =
  "Install bubblewrap (apt install bubblewrap, or dnf install bubblewrap) and allow user namespaces: Ubuntu 24.04 " +
  "needs an AppArmor profile for bwrap, and a container needs its seccomp and system-path limits lifted.";

/** One trial's folders. Commands write in the first two alone. */
interface SandboxOptions {
  workspace: string;
  /** Their HOME and TMPDIR. */
  scratch: string;
  readable: string[];
  /**
   * A private file. With it no symbolic link can be made, for an agent's file tools run outside the sandbox, and some
   * would follow a link out of the workspace.
   */
  filterFile?: string;
  /** The names of variables to let through. */
  variables?: string[];
  /** Where the workspace's set-up ran. The workspace is there too, since a set-up may write its own path into files. */
  alias?: string;
  network?: boolean;
}

export interface Sandbox {
  /** Lines of sh that run bash in the sandbox, with the script's own arguments. */
  script(options: SandboxOptions): string;
}

export function quoted(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}

/** Throws unless a command has just run in it. */
export async function openSandbox(context: ViewContext): Promise<Sandbox> {
  const program = sandboxProgram(context.env);
  const view = await machineView(context);
  const bash = findProgram("bash", ["/bin", "/usr/bin"]) ?? "/bin/sh";
  const trial = await capture({
    argv: [...confine(program, view, undefined), bash, "-c", ":"],
    cwd: "/",
    env: {},
    signal: context.signal,
    timeoutMs: 20_000,
  });
  if (!trial.ok && !context.signal.aborted)
    throw noSandbox(`${program} cannot make one here (${excerpt(trial.stderr, 200)})`);
  return {
    script(options) {
      const filtered = process.platform === "linux" ? options.filterFile : undefined;
      if (filtered) writeFileSync(filtered, noLinksFilter());
      // The environment is emptied before the sandbox starts, since its first process shows its own in /proc.
      const env = [`PATH=${view.path}`, `HOME=${options.scratch}`, `TMPDIR=${options.scratch}`, "LANG=C.UTF-8"];
      const words = [
        ...["/usr/bin/env", "-i", ...env].map(quoted),
        ...(options.variables ?? []).map((name) => `${name}="$${name}"`),
        ...[...confine(program, view, options), bash].map(quoted),
        '"$@"',
        ...(filtered ? [`${FILTER_FD}<${quoted(filtered)}`] : []),
        ...(process.platform === "linux" && !options.network ? [HOSTS] : []),
      ];
      return `ulimit -c 0\nulimit -f ${MAX_FILE_BLOCKS} 2>/dev/null\nexec ${words.join(" ")}\n`;
    },
  };
}

function confine(program: string, view: View, options: SandboxOptions | undefined): string[] {
  const { workspace, scratch, readable = [], filterFile, alias, network = false } = options ?? {};
  const places = {
    writable: workspace && scratch ? [workspace, scratch] : [],
    readable: [...readable, ...(network ? NETWORK_SETTINGS.filter((path) => existsSync(path)) : [])],
  };
  if (process.platform !== "linux")
    return [program, "-p", seatbeltProfile(view, places, { links: !filterFile, network })];
  const more = [
    ...(network ? ["--share-net"] : options ? ["--ro-bind-data", String(HOSTS_FD), "/etc/hosts"] : []),
    ...(workspace && alias ? ["--bind", workspace, alias] : []),
    ...(filterFile ? ["--seccomp", String(FILTER_FD)] : []),
  ];
  return [program, ...bubblewrapArguments(view, places, more)];
}

function sandboxProgram(env: Env): string {
  if (process.platform !== "linux" && process.platform !== "darwin")
    throw noSandbox(`there is none for ${process.platform}`);
  const [name, folders] = process.platform === "linux" ? ["bwrap", searchPath(env)] : ["sandbox-exec", ["/usr/bin"]];
  const program = findProgram(name, folders);
  if (!program) throw noSandbox(`${name} is not on PATH`);
  return program;
}

function noSandbox(cause: string): SkillgaugeError {
  return new SkillgaugeError(
    "no-sandbox",
    `--shell runs commands only in a sandbox, and ${cause}.`,
    process.platform === "linux"
      ? `${INSTALL_SANDBOX} Or drop --shell.`
      : "Run it on Linux (WSL 2 will do) with bubblewrap installed, or drop --shell.",
  );
}

/** A command may leave files that their owner can neither read nor remove. Links are not followed. */
export function restoreAccess(path: string): void {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats || !(stats.isDirectory() || stats.isFile())) return;
  const needed = stats.isDirectory() ? 0o700 : 0o400;
  if ((stats.mode & needed) !== needed) chmodSync(path, stats.mode | needed);
  if (stats.isDirectory()) for (const name of readdirSync(path)) restoreAccess(join(path, name));
}
