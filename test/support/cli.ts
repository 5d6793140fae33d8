import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { project } from "./project.ts";

export const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));

interface Options {
  cwd?: string;
  env?: Record<string, string | undefined>;
}

/** Starts the built command with a new HOME and none of this process's variables but PATH. */
export function startCli(args: string[], { cwd, env }: Options = {}) {
  const home = project();
  const child = spawn(process.execPath, [CLI, ...args], {
    cwd: cwd ?? home,
    env: { PATH: process.env.PATH, HOME: home, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      output[stream] += text;
    });
  }
  const done = once(child, "close").then(([code]) => ({
    code: code as number | null,
    ...output,
    get json() {
      if (output.stdout === "") throw new Error(`No JSON on stdout. stderr:\n${output.stderr}`);
      return JSON.parse(output.stdout);
    },
  }));
  return { child, output, done };
}

export function runCli(args: string[], options?: Options) {
  return startCli(args, options).done;
}
