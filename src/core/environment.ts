import { codeOf } from "./errors.ts";

export type Env = Record<string, string | undefined>;

/** Whether no process on this machine has the id, so that what it left behind may be taken. */
export function hasEnded(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "ESRCH";
  }
}
