import { posix, relative, sep } from "node:path";
import type { Diagnostic } from "../core/diagnostic.ts";
import { packageVersion } from "../core/package.ts";
import { folderHolding } from "../library/discover/targets.ts";

/** GitHub wants paths from the top of the repository, which may be above the library's root. */
function repositoryPath(root: string): (file: string) => string {
  const prefix = relative(folderHolding(root, [".git"]) ?? root, root).replaceAll(sep, "/");
  return (file) => (posix.isAbsolute(file) ? file : posix.join(prefix, file));
}

/** SARIF 2.1.0, for code scanning. */
export function toSarif(root: string, diagnostics: Diagnostic[]): object {
  const pathOf = repositoryPath(root);
  const ids = [...new Set(diagnostics.map(({ code }) => code))].sort();
  const rules = ids.map((id) => ({ id, shortDescription: { text: id.replaceAll("-", " ") } }));
  const results = diagnostics.map(({ code, severity, file, line, message, fix }) => ({
    ruleId: code,
    ruleIndex: ids.indexOf(code),
    level: severity,
    message: { text: `${message} ${fix}` },
    locations: [
      {
        physicalLocation: {
          artifactLocation: { uri: pathOf(file).split("/").map(encodeURIComponent).join("/") },
          region: { startLine: line },
        },
      },
    ],
  }));
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [{ tool: { driver: { name: "skillgauge", version: packageVersion(), rules } }, results }],
  };
}

/** Workflow commands, one a line. They are escaped so that no file name or message can start a command of its own. */
export function toGithub(root: string, diagnostics: Diagnostic[]): string[] {
  const pathOf = repositoryPath(root);
  const data = (text: string): string => text.replaceAll("%", "%25").replace(/[\r\n]+/g, " ");
  const property = (text: string): string => text.replace(/[%\r\n:,]/g, encodeURIComponent);
  return diagnostics.map(({ code, severity, file, line, message, fix }) => {
    const command = severity === "note" ? "notice" : severity;
    return `::${command} file=${property(pathOf(file))},line=${line},title=${property(code)}::${data(`${message} ${fix}`)}`;
  });
}
