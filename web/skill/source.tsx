import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { plural } from "../../src/core/text.ts";
import type { SkillDetail } from "../../src/publish/site/data.ts";
import { Notice, Section } from "../figures.tsx";
import type { Ranking } from "../rankings.ts";
import type { Reader } from "../reader/main.ts";
import type { Heading, Linker } from "../reader/markdown.ts";
import { skillHref } from "../route.ts";
import { OWN_FILE, targetOf } from "./links.ts";

/** A shorter file is about a screen or two, and needs no contents list. */
const LONG = { characters: 2500, lines: 60 };

export function fileHref(id: string, profile: string, file: string, at = "source"): string {
  return skillHref(id, { profile, file: file === OWN_FILE ? null : file, at });
}

interface Props {
  id: string;
  profile: string;
  /** The default ranking, which lists every skill. */
  library: Ranking;
  detail: SkillDetail;
  reader: Reader;
  /** The file that the address asks for, and its text if it is another that can be read. */
  file: string;
  text: string | null;
}

/** SKILL.md or any other text file of the skill, beside the list of them. */
export function Source({ id, profile, library, detail, reader, file, text }: Props): VNode {
  const { files, body, frontmatter } = detail;
  const shown = text === null ? OWN_FILE : file;
  // Rendering drops text that a model reads: link definitions, titles, and a table's surplus cells.
  const [plain, setPlain] = useState(false);
  const { html, headings } = useMemo(() => {
    if (plain) return reader.renderFile(".txt", text ?? `${frontmatter}\n\n${body}`, () => undefined);
    const source = {
      id,
      files: files.toSorted((a, b) => Number(!a.data) - Number(!b.data)),
      from: shown,
      isSkill: (it: string) => Boolean(library.rowOf(it)),
    };
    const link: Linker = (path, at) => {
      const target = targetOf(source, path);
      return target ? fileHref(target.id, profile, target.file, at) : undefined;
    };
    return text === null ? reader.renderMarkdown(body, link, frontmatter) : reader.renderFile(shown, text, link);
  }, [detail, shown, text, profile, plain]);
  const written = text ?? body;
  const isLong = written.length > LONG.characters || written.split("\n").length > LONG.lines;
  const contents = isLong ? contentsOf(headings) : [];
  const lead =
    text === null
      ? "The model reads what follows the frontmatter when the skill fires."
      : "Installed with the skill, and read or run only on demand.";
  const isListed = files.some(({ path }) => path === file);
  const unshown = "reason" in detail.install ? "not published" : "binary";
  const toggle = (
    <button type="button" class="button" onClick={() => setPlain(!plain)}>
      {plain ? "Show it formatted" : "Show its plain text"}
    </button>
  );
  return (
    <Section
      id="source"
      title={shown}
      lead={
        <>
          {lead} {reader.isMarkdown(shown) && toggle}
        </>
      }
    >
      {shown !== file && (
        <Notice title={isListed ? "It cannot be shown." : "No such file."}>
          <code>{file}</code> is {isListed ? unshown : "not part of this skill"}, so {OWN_FILE} is shown.
        </Notice>
      )}
      <div class="source">
        {(files.length > 0 || contents.length > 0) && (
          <div class="side">
            {files.length > 0 && (
              <nav class="card" aria-label="Files">
                <h3>{plural(files.length + 1, "file")}</h3>
                <ul class="files">
                  {[{ path: OWN_FILE, data: OWN_FILE, script: false }, ...files].map(({ path, data, script }) => (
                    <li key={path}>
                      {data ? (
                        <a href={fileHref(id, profile, path)} aria-current={path === shown}>
                          {path}
                        </a>
                      ) : (
                        path
                      )}{" "}
                      {script && <span class="tag caveat">script</span>}
                      {!data && <small>{unshown}</small>}
                    </li>
                  ))}
                </ul>
              </nav>
            )}
            {contents.length > 0 && (
              <nav class="card" aria-label="Contents">
                <h3>Contents</h3>
                <ul>
                  {contents.map((heading) => (
                    <li key={heading.id} class={heading.depth > (contents[0]?.depth ?? 1) ? "inner" : undefined}>
                      <a href={fileHref(id, profile, shown, heading.id)}>{heading.text}</a>
                    </li>
                  ))}
                </ul>
              </nav>
            )}
          </div>
        )}
        <div class="card markdown" dir="auto" dangerouslySetInnerHTML={{ __html: html || "<p>It is empty.</p>" }} />
      </div>
    </Section>
  );
}

/** The top two levels, below a title that stands alone. */
function contentsOf(headings: Heading[]): Heading[] {
  const top = headings.filter(({ depth }) => depth === 1).length === 1 ? 2 : 1;
  const listed = headings.filter(({ depth, text }) => text && (depth === top || depth === top + 1));
  return listed.length > 2 ? listed : [];
}
