import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import { digestOf, sha256 } from "../../core/digest.ts";
import { fileVersion } from "../../core/files.ts";
import { groupBy } from "../../core/lists.ts";
import { packagePath } from "../../core/package.ts";
import { measurementReader } from "../../store/measurements.ts";
import { type DistributionOptions, writeDistribution } from "../distribution.ts";
import { badge } from "./badge.ts";
import {
  badgePath,
  CATALOG_SCRIPT,
  detailPath,
  MODELS_SCRIPT,
  type ModelsDetail,
  modelsStamp,
  PARTS,
  partPath,
  RECEIVER,
  type SkillDetail,
  skillStamp,
} from "./data.ts";
import { replaceSite } from "./folder.ts";
import { modelDetails } from "./models.ts";
import { built, FONT_FILES, sitePage } from "./page.ts";
import { describeSkill, evidenceOf } from "./skill.ts";

interface SiteOptions extends DistributionOptions {
  /** The folder that holds `measurements/`. */
  out: string;
  /** The site's public address. */
  url?: string;
  /** For `serve`. */
  live?: boolean;
  warn?: (message: string) => void;
}

/** Writes the leaderboard, each skill's evidence and badge, and the installable archives, in place of `dest`. */
export async function buildSite({ out, dest, url, live = false, warn, ...distribution }: SiteOptions): Promise<void> {
  const { catalog, library, reuse } = distribution;
  const read = await measurementReader(out);
  const skills = new Map(library.skills.map((skill) => [skill.id, skill]));
  const ranked = groupBy(
    catalog.rankings.flatMap(({ skills }) => skills),
    ({ id }) => id,
  );
  const version = sha256(["site", ...PARTS].map((name) => built(`${name}.js`)).join("")).slice(-8);
  await replaceSite(resolve(dest), [library.root, out], async (folder) => {
    const write = (path: string, text: string | Uint8Array): void =>
      writeFileSync(join(folder, path), text, { flag: "wx" });
    const writeData = (path: string, source: string, make: () => unknown): void =>
      write(path, reuse?.(path, source) ?? dataScript(JSON.stringify(make())));
    for (const name of ["data/files", "badges"]) mkdirSync(join(folder, name), { recursive: true });
    write("index.html", sitePage({ title: basename(library.root) || "Skills", url: url ?? null, version, live }));
    for (const part of PARTS) write(partPath(part, version), built(`${part}.js`));
    for (const name of FONT_FILES) copyFileSync(packagePath(`dist/web/${name}`), join(folder, name));
    const json = JSON.stringify(catalog);
    write("catalog.json", `${json}\n`);
    write(CATALOG_SCRIPT, dataScript(json));
    const models: ModelsDetail = { stamp: modelsStamp(version, catalog), rankings: await modelDetails(catalog, out) };
    write(MODELS_SCRIPT, dataScript(JSON.stringify(models)));
    // Without this file GitHub Pages leaves out .well-known/.
    write(".nojekyll", "");
    const publications = await writeDistribution({ ...distribution, dest: folder });
    const texts = new Set<string>();
    // A text is named by its content, so no other build's can take its place.
    const publishText = (text: string): string => {
      const path = `data/files/${sha256(text).slice(-24)}.js`;
      if (!texts.has(path)) writeData(path, "", () => text);
      texts.add(path);
      return path;
    };
    for (const entry of catalog.skills) {
      const skill = skills.get(entry.id);
      const publication = publications.get(entry.id);
      if (!skill || !publication) continue;
      // A server's next build, which that change has started, offers it.
      if (!publication.published && !(live && publication.reason.code === "changed"))
        warn?.(`${entry.id} is listed, but cannot be installed from the site. ${publication.reason.message}`);
      const others = ranked.get(entry.id) ?? [];
      const rows = [entry, ...others];
      const detail: Omit<SkillDetail, "measurements"> = {
        stamp: skillStamp(version, entry, others),
        ...describeSkill(library, skill, entry, publication.published ? publishText : null),
        badge: badge(entry),
        install: publication.published ? { name: publication.name } : { reason: publication.reason },
      };
      const evidence = rows.map(({ measurement }) => measurement && fileVersion(join(out, measurement.file)));
      writeData(detailPath(entry.id), digestOf([detail, evidence]), () => ({
        ...detail,
        measurements: rows.flatMap((row) => evidenceOf(row, read) ?? []),
      }));
      write(badgePath(entry.id), detail.badge);
      // A server answers requests meanwhile.
      if (live) await setImmediate();
    }
  });
}

/** The data goes as a string, which parses faster than a literal and gives `__proto__` no meaning. */
function dataScript(json: string): string {
  return `${RECEIVER}(${JSON.stringify(json)});\n`;
}
