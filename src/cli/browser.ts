import { spawn } from "node:child_process";
import { note } from "./terminal.ts";

// None of these goes through a shell, which would read a path or an address as a command.
const OPENERS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ["open"],
  win32: ["rundll32", "url.dll,FileProtocolHandler"],
};

/** Asks the desktop to show an absolute path or an address, without waiting. Having no desktop is not a failure. */
export function openInBrowser(target: string): void {
  const [command = "xdg-open", ...args] = OPENERS[process.platform] ?? [];
  spawn(command, [...args, target], { stdio: "ignore", detached: true })
    .on("error", () => note(`No browser was started (${command} is missing): open it yourself.`))
    .unref();
}
