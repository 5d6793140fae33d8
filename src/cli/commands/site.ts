import { join, resolve } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import { messagesTo } from "../../core/events.ts";
import { plural } from "../../core/text.ts";
import { type CatalogFlags, catalogCommand } from "../catalog-options.ts";
import { note, print, printJson, warn } from "../terminal.ts";

type Flags = CatalogFlags & { dest?: string; url?: string; open?: boolean; json?: boolean };

export function registerSite(program: Command): void {
  catalogCommand(program, "site", "build the leaderboard as a static site; calls no model")
    .option("--installs <url>", "take install counts from a running `skillgauge serve`")
    .option("--dest <dir>", "the folder to write (default: site, in the output folder)")
    .option("--url <url>", "the address at which the site will be published", publicAddress)
    .option("--open", "open the site from disk in a browser")
    .option("--json", "print what was written as JSON")
    .action(run);
}

function publicAddress(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : null;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search || url.hash)
    throw new InvalidArgumentError("Give an http or https address with no password, query or fragment.");
  return `${url.origin}${url.pathname.replace(/\/+$/, "")}`;
}

async function run(path: string, flags: Flags): Promise<void> {
  const { openCatalog } = await import("../../catalog/catalog.ts");
  const { CATALOG_FILE, saveCatalog } = await import("../../catalog/save.ts");
  const { keepInstalls } = await import("../../publish/counts.ts");
  const { buildSite } = await import("../../publish/site/build.ts");
  const { outputPath } = await import("../../store/output.ts");
  const opened = await openCatalog(path, { ...flags, onEvent: messagesTo(warn) });
  const file = outputPath(opened.out, CATALOG_FILE);
  const catalog = flags.installs === undefined ? keepInstalls(opened.catalog, file) : opened.catalog;
  const dest = flags.dest === undefined ? outputPath(opened.out, "site") : resolve(flags.dest);
  await buildSite({ ...opened, catalog, dest, url: flags.url, warn });
  const saved = saveCatalog({ ...opened, catalog });
  const { count } = catalog;
  const scored = catalog.skills.filter(({ metrics }) => metrics.skill_score !== null).length;
  if (count === 0) warn(`No skill that loads was found in ${resolve(path)}, so the leaderboard is empty.`);
  if (flags.json) printJson({ schema_version: 1, dest, catalog: saved, url: flags.url ?? null, count, scored });
  else print(`Wrote ${dest}: ${plural(count, "skill")}, ${scored} with a score.`);
  const page = join(dest, "index.html");
  note(`The leaderboard is ${page}`);
  if (flags.open) (await import("../browser.ts")).openInBrowser(page);
}
