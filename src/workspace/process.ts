import { spawn, spawnSync } from "node:child_process";
import { accessSync, constants, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import type { Env } from "../core/environment.ts";
import { messageOf, orElse } from "../core/errors.ts";

/** How long output may go on arriving after the process has ended, from a child that kept the pipe. */
const DRAIN_MS = 500;

interface Launch {
  argv: string[];
  cwd: string;
  /** All of it: nothing is inherited. */
  env: Env;
  input?: string;
  timeoutMs: number;
  signal: AbortSignal;
  /** Returning `true` ends the process, as `stopped`. */
  onOutput(text: string, stream: "stdout" | "stderr"): boolean;
}

export type Ending =
  | { how: "exited"; code: number | null; signal: string | null }
  | { how: "stopped" | "timeout" | "interrupted" }
  | { how: "unstartable"; message: string };

const cleanups = new Set<() => void>();

/** Runs `cleanup` if this process exits first, as it does on a second Ctrl-C. The result takes that back. */
export function atExit(cleanup: () => void): () => void {
  if (cleanups.size === 0) process.on("exit", runCleanups);
  cleanups.add(cleanup);
  return () => {
    cleanups.delete(cleanup);
    if (cleanups.size === 0) process.off("exit", runCleanups);
  };
}

function runCleanups(): void {
  for (const cleanup of [...cleanups].reverse()) cleanup();
}

/** Runs a program in a process group of its own. However it ends, what it started ends too. */
export function runProcess({ argv, cwd, env, input, timeoutMs, signal, onOutput }: Launch): Promise<Ending> {
  if (signal.aborted) return Promise.resolve({ how: "interrupted" });
  const [file = "", ...args] = argv;
  return new Promise((resolve) => {
    const child = spawn(file, args, { cwd, env, detached: true });
    let ending: Ending | undefined;
    let exit: Ending | undefined;
    const end = (how: "stopped" | "timeout" | "interrupted"): void => {
      if (ending) return;
      ending = { how };
      if (!exit && child.pid !== undefined) killTree(child.pid);
    };
    const interrupt = (): void => end("interrupted");
    const release = atExit(interrupt);
    let timer = setTimeout(() => end("timeout"), timeoutMs);
    const finish = (result: Ending): void => {
      clearTimeout(timer);
      release();
      signal.removeEventListener("abort", interrupt);
      for (const stream of child.stdio) stream?.destroy();
      resolve(ending ?? result);
    };
    signal.addEventListener("abort", interrupt);
    child.on("error", (error) => finish({ how: "unstartable", message: messageOf(error) }));
    child.on("exit", (code, killedBy) => {
      const result: Ending = { how: "exited", code, signal: killedBy };
      exit = result;
      if (child.pid !== undefined) send(-child.pid, "SIGKILL");
      clearTimeout(timer);
      timer = setTimeout(() => setImmediate(finish, result), DRAIN_MS);
      child.on("close", () => finish(result));
    });
    for (const stream of ["stdout", "stderr"] as const) {
      child[stream]?.setEncoding("utf8").on("data", (text: string) => {
        if (!ending && onOutput(text, stream)) end("stopped");
      });
    }
    // A program may end without reading its input, which its exit code then speaks for.
    child.stdin?.on("error", () => undefined).end(input);
  });
}

/** Runs a short command and gives all that it printed. */
export async function capture(
  launch: Omit<Launch, "onOutput">,
): Promise<{ ok: boolean; stdout: string; stderr: string }> {
  const output = { stdout: "", stderr: "" };
  const ending = await runProcess({
    ...launch,
    onOutput(text, stream) {
      output[stream] += text;
      return output[stream].length > 2 ** 20;
    },
  });
  if (ending.how === "unstartable") output.stderr = ending.message;
  if (ending.how === "timeout") output.stderr = "It did not answer in time.";
  return { ok: ending.how === "exited" && ending.code === 0, ...output };
}

/** Agents start commands in groups of their own, which a signal to the agent's group would miss. */
function killTree(root: number): void {
  send(-root, "SIGSTOP");
  const tree = new Set([root]);
  const childrenOf = existsSync(`/proc/self/task/${process.pid}/children`) ? childrenFromProc : childrenFromPs();
  for (const parent of tree) for (const child of childrenOf(parent)) tree.add(child);
  for (const pid of tree) if (!send(-pid, "SIGKILL")) send(pid, "SIGKILL");
}

function childrenFromProc(parent: number): number[] {
  // A process or a thread may end between two reads, and then has no children.
  return orElse(() => readdirSync(`/proc/${parent}/task`), [])
    .map((thread) => orElse(() => readFileSync(`/proc/${parent}/task/${thread}/children`, "latin1"), ""))
    .flatMap((children) => children.match(/\d+/g) ?? [])
    .map(Number);
}

function childrenFromPs(): (parent: number) => number[] {
  const { stdout } = spawnSync("/bin/ps", ["-A", "-o", "pid=", "-o", "ppid="], { encoding: "utf8" });
  const rows = [...(stdout ?? "").matchAll(/(\d+) +(\d+)/g)];
  return (parent) => rows.filter(([, , ppid]) => Number(ppid) === parent).map(([, pid]) => Number(pid));
}

/** Whether there was anything to receive the signal. */
function send(pid: number, signal: NodeJS.Signals): boolean {
  return orElse<boolean>(() => process.kill(pid, signal), false);
}

/** A relative entry would find programs in whatever folder a trial runs in. */
export function searchPath(env: Env): string[] {
  return (env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
}

export function findProgram(name: string, folders: string[]): string | undefined {
  return folders.map((folder) => join(folder, name)).find(isProgram);
}

export function isProgram(path: string): boolean {
  return orElse(() => {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  }, false);
}
