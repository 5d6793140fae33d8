import type { Command } from "commander";
import type { CatalogQuery } from "../../catalog/query.ts";
import { messagesTo } from "../../core/events.ts";
import { writeFileAtomic } from "../../core/files.ts";
import { type CatalogFlags, catalogCommand } from "../catalog-options.ts";
import { note, print, printJson, warn } from "../terminal.ts";

/** A parser for a flag that takes a list, with commas or by repeating it. */
function listed(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(",").map((item) => item.trim())];
}

export function registerCatalog(program: Command): void {
  catalogCommand(program, "catalog", "write catalog.json and print the leaderboard; calls no model")
    .option(
      "--verdict <value>",
      "only skills with this verdict: helps, hurts, better, worse, same or inconclusive; a,b for any",
      listed,
    )
    .option("--group <plugin>", "only the skills of this plugin; a,b for any", listed)
    .option("--compare <model>", "say what changed from this model to the one that is ranked (--model)")
    .option("--installs <url>", "take install counts from a running `skillgauge serve`")
    .option("--markdown <file>", "also write the leaderboard as Markdown")
    .option("--json", "print the catalog")
    .action(async (path: string, flags: CatalogFlags & CatalogQuery & { json?: boolean; markdown?: string }) => {
      const { openCatalog, requireSkills } = await import("../../catalog/catalog.ts");
      const { saveCatalog } = await import("../../catalog/save.ts");
      if (flags.markdown)
        await (await import("../report-paths.ts")).checkReportPaths({ markdown: flags.markdown }, [path], flags.out);
      const opened = await openCatalog(path, {
        ...flags,
        onEvent: messagesTo(warn),
      });
      const { catalog } = opened;
      requireSkills(catalog, path);
      const shown = (await import("../../catalog/query.ts")).queryCatalog(catalog, flags);
      const file = saveCatalog(opened);
      if (flags.markdown)
        writeFileAtomic(flags.markdown, (await import("../views/markdown.ts")).catalogMarkdown(shown, catalog, flags));
      if (flags.json) printJson(shown);
      else print((await import("../views/catalog.ts")).catalogView(shown, catalog, flags));
      note(
        file ? `Wrote ${file}` : "This is a part of the library, so catalog.json, which lists more, was left as it is.",
      );
    });
}
