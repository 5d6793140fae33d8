import { once } from "node:events";
import { resolve } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import { plural } from "../../core/text.ts";
import { type CatalogFlags, catalogCommand } from "../catalog-options.ts";
import { interruptSignal } from "../exit.ts";
import { wholeNumber } from "../session-options.ts";
import { note, print, printJson, warn } from "../terminal.ts";

type Flags = CatalogFlags & { port: number; host: string; trustProxy?: boolean; open?: boolean; json?: boolean };

export function registerServe(program: Command): void {
  catalogCommand(program, "serve", "serve the site, keep it up to date and count installs; calls no model")
    .option("--port <n>", "the port to listen on; 0 picks a free one", wholeNumber(0, 65_535), 4400)
    .option("--host <address>", "the address to listen on; 0.0.0.0 opens it to the network", hostName, "127.0.0.1")
    .option("--trust-proxy", "take a client's address from the last entry of X-Forwarded-For")
    .option("--open", "show the leaderboard in a browser")
    .option("--json", "print the address as JSON")
    .action(run);
}

/** Node reads an empty host as every address. */
function hostName(text: string): string {
  const host = text.trim().replace(/^\[(.*)\]$/, "$1");
  if (host === "") throw new InvalidArgumentError("Give an address, such as 127.0.0.1.");
  return host;
}

async function run(path: string, flags: Flags): Promise<void> {
  const signal = interruptSignal();
  const { serve } = await import("../../publish/serve/serve.ts");
  const { url, port, count, close } = await serve(path, { ...flags, env: process.env, now: () => new Date(), warn });
  if (count === 0) warn(`No skill that loads was found in ${resolve(path)}, so the leaderboard is empty.`);
  if (flags.json) printJson({ schema_version: 1, url, host: flags.host, port, count });
  else print(`Serving ${plural(count, "skill")} at ${url}`);
  note("Open pages follow changes to the library. Press Ctrl-C to stop.");
  if (flags.open) (await import("../browser.ts")).openInBrowser(url);
  if (!signal.aborted) await once(signal, "abort");
  await close();
}
