import { type Command, InvalidArgumentError } from "commander";
import type { Grants } from "../tools/skill.ts";

export interface GrantOptions {
  allowRead?: boolean;
  allowWrite?: boolean;
  allowHost?: string[];
}

/** Only these flags grant anything: a library's files cannot. */
export function addGrantOptions(command: Command): Command {
  return command
    .option("--allow-read", "let tool skills that ask for it read the working directory")
    .option("--allow-write", "let tool skills that ask for it write in the working directory")
    .option("--allow-host <host>", "let tool skills that ask for it reach HOST or HOST:PORT (repeatable)", addHosts);
}

export function grantsFrom({ allowRead = false, allowWrite = false, allowHost = [] }: GrantOptions): Grants {
  return { read: allowRead, write: allowWrite, hosts: allowHost };
}

function addHosts(value: string, earlier: string[] = []): string[] {
  const hosts = value.split(",").map((host) => host.trim());
  if (hosts.every((host) => /^([\w.-]+|\[[0-9a-f:]+\])(:\d+)?$/i.test(host))) return [...earlier, ...hosts];
  throw new InvalidArgumentError("Give HOST or HOST:PORT, with no scheme, path or wildcard.");
}
