import { resolve } from "node:path";
import { writeFileAtomic } from "../core/files.ts";
import type { Measurement } from "../core/measurement.ts";
import type { BenchReport } from "../experiments/bench/report.ts";
import { locate } from "../library/discover/targets.ts";
import { reportPage } from "../publish/site/page.ts";
import { outputPath } from "../store/output.ts";
import { openInBrowser } from "./browser.ts";
import { note } from "./terminal.ts";

interface EvidencePage {
  collect(measurement: Measurement): void;
  write(report: BenchReport): void;
}

/** What `bench --open` and `--html` make of a run. */
export function evidencePage(paths: string[], flags: { out?: string; html?: string; open?: boolean }): EvidencePage {
  // A run that falls back to checks measures a skill twice, and reports the second.
  const evidence = new Map<string, Measurement>();
  const out = (): string => resolve(flags.out ?? locate(paths.length > 0 ? paths : ["."], process.cwd()).root);
  return {
    collect: (measurement) => void evidence.set(measurement.skill, measurement),
    write(report) {
      const file = flags.html ? resolve(flags.html) : outputPath(out(), ".skillgauge/report.html");
      writeFileAtomic(file, reportPage({ report, evidence: [...evidence.values()] }));
      note(`Wrote ${file}`);
      if (flags.open && report.status !== "interrupted") openInBrowser(file);
    },
  };
}
