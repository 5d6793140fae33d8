import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { sha256 } from "../../core/digest.ts";
import { groupBy } from "../../core/lists.ts";
import { packagePath } from "../../core/package.ts";
import type { AgentSkill } from "../../core/skill.ts";
import { readContent } from "../../library/content.ts";
import type { Library } from "../../library/library.ts";
import { measurementReader } from "../../store/measurements.ts";
import { type DistributionOptions, writeDistribution } from "../distribution.ts";
import { badge } from "./badge.ts";
import { badgePath, CATALOG_SCRIPT, detailPath, RECEIVER, type SkillDetail } from "./data.ts";
import { replaceSite } from "./folder.ts";
import { renderMarkdown } from "./markdown.ts";
import { FONT_FILES, sitePage } from "./page.ts";

interface SiteOptions extends DistributionOptions {
  /** The folder that holds `measurements/`. */
  out: string;
  /** The site's public address. */
  url?: string;
}

/** Writes the leaderboard, each skill's evidence and badge, and the installable archives, in place of `dest`. */
export async function buildSite({ catalog, library, out, dest, url }: SiteOptions): Promise<void> {
  const read = await measurementReader(out);
  const skills = new Map(library.skills.map((skill) => [skill.id, skill]));
  const files = groupBy([...catalog.skills, ...catalog.rankings.flatMap(({ skills }) => skills)], ({ id }) => id);
  await replaceSite(resolve(dest), [library.root, out], async (folder) => {
    const write = (path: string, text: string): void => writeFileSync(join(folder, path), text, { flag: "wx" });
    for (const name of ["data", "badges"]) mkdirSync(join(folder, name));
    const json = JSON.stringify(catalog);
    const version = sha256(json).slice(-8);
    write("index.html", sitePage({ title: basename(library.root) || "Skills", url: url ?? null, version }));
    for (const name of FONT_FILES) copyFileSync(packagePath(`dist/web/${name}`), join(folder, name));
    write("catalog.json", `${json}\n`);
    write(CATALOG_SCRIPT, dataScript(json));
    // Without this file GitHub Pages leaves out .well-known/.
    write(".nojekyll", "");
    const publications = await writeDistribution({ library, catalog, dest: folder });
    for (const entry of catalog.skills) {
      const skill = skills.get(entry.id);
      const publication = publications.get(entry.id);
      if (!skill || !publication) continue;
      const detail: SkillDetail = {
        ...describe(library, skill),
        install: publication.published ? { name: publication.name } : { reason: publication.reason },
        measurements: (files.get(entry.id) ?? []).flatMap(({ measurement, caveats }) => {
          const found = measurement && read(measurement.file);
          return found && "measurement" in found ? [{ ...found.measurement, caveats }] : [];
        }),
      };
      write(detailPath(entry.id), dataScript(JSON.stringify(detail)));
      write(badgePath(entry.id), badge(entry));
    }
  });
}

function describe(library: Library, skill: AgentSkill): Omit<SkillDetail, "install" | "measurements"> {
  const { license } = skill.frontmatter;
  return {
    html: renderMarkdown(skill.body),
    files: readContent(library, skill).files.map(({ path }) => path),
    license: typeof license === "string" ? license : null,
    drafted_by: skill.suite?.draftedBy ?? null,
  };
}

/** The data goes as a string, which parses faster than a literal and gives `__proto__` no meaning. */
function dataScript(json: string): string {
  return `${RECEIVER}(${JSON.stringify(json)});\n`;
}
