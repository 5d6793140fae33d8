import type { Diagnostic } from "../../core/diagnostic.ts";
import { decode } from "../../core/encoding.ts";
import type { FileData } from "../../core/files.ts";
import { toLf } from "../../core/text.ts";
import { toFileData } from "../parse/decode.ts";
import { keysAndBody } from "../parse/frontmatter.ts";
import { lintExpansion } from "./expansion.ts";
import { findRisks } from "./risks.ts";
import { type Report, reporter } from "./rules.ts";
import { CODEX_SETTINGS, lintCodexSettings, lintFrontmatter, type SkillText } from "./settings.ts";
import { findHiddenUnicode, findSecrets } from "./text.ts";

/**
 * What to read before trusting a skill, and what an agent or an upload will trip on, from files in memory. Paths are
 * from the skill's folder, in `files` and in the result. Severities are the defaults, none of them an error: a source's
 * own settings must not silence a hint.
 */
export function skillHints(id: string, files: readonly { path: string; bytes: Buffer }[]): Diagnostic[] {
  const found: Diagnostic[] = [];
  const all = files.map(({ path, bytes }) => toFileData(path, bytes, false));
  const own = all.find(({ path, encoding }) => path === "SKILL.md" && encoding === "utf8");
  const text = own?.content ?? "";
  const others = all.filter((file) => file !== own);
  findHints({ text, ...keysAndBody(text), file: "SKILL.md" }, others, (path) => reporter(found, id, path));
  return found;
}

/** The same for a skill that is already parsed. `at` takes a path from the skill's folder. */
export function findHints(skill: SkillText & { file: string }, files: FileData[], at: (path: string) => Report): void {
  const own = at(skill.file);
  lintText(skill.file, skill.text, own);
  lintFrontmatter(skill, own);
  lintExpansion(skill, own);
  for (const { path, content, encoding } of files) {
    if (encoding !== "utf8") {
      if (isTextAfterAll(path, content)) findRisks(path, toLf(decode(Buffer.from(content, "base64"))), at(path));
      continue;
    }
    lintText(path, content, at(path));
    if (path === CODEX_SETTINGS && skill.frontmatter["disable-model-invocation"] !== true)
      lintCodexSettings(content, at(path));
  }
}

/** One stray byte makes a file binary to the loader, but a shell still runs it. So does UTF-16 under an unknown name. */
function isTextAfterAll(path: string, base64: string): boolean {
  const start = Buffer.from(base64.slice(0, 4), "base64").toString("latin1");
  return (
    /^(?:#!|\xFF\xFE|\xFE\xFF)/.test(start) || /\.(?:md|(?:ba|z)?sh|py|rb|pl|[cm]?[jt]s|psm?1|bat|cmd)$/i.test(path)
  );
}

function lintText(path: string, text: string, report: Report): void {
  findSecrets(text, report);
  findHiddenUnicode(text, report);
  findRisks(path, text, report);
}
