import type { Command } from "commander";
import { messagesTo } from "../../core/events.ts";
import { writeFileAtomic } from "../../core/files.ts";
import { type CatalogFlags, catalogCommand } from "../catalog-options.ts";
import { note, print, printJson, warn } from "../terminal.ts";

export function registerCatalog(program: Command): void {
  catalogCommand(program, "catalog", "write catalog.json and print the leaderboard; calls no model")
    .option("--installs <url>", "take install counts from a running `skillgauge serve`")
    .option("--markdown <file>", "also write the leaderboard as Markdown")
    .option("--json", "print the catalog")
    .action(async (path: string, flags: CatalogFlags & { json?: boolean; markdown?: string }) => {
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
      const file = saveCatalog(opened);
      if (flags.markdown)
        writeFileAtomic(flags.markdown, (await import("../views/markdown.ts")).catalogMarkdown(catalog));
      if (flags.json) printJson(catalog);
      else print((await import("../views/catalog.ts")).catalogView(catalog));
      note(
        file ? `Wrote ${file}` : "This is a part of the library, so catalog.json, which lists more, was left as it is.",
      );
    });
}
