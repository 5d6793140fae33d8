// Builds dist/. With --no-types it leaves out the declarations, which only library users need.
import { execFileSync } from "node:child_process";
import { copyFileSync, cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { build } from "esbuild";
import { withScratch } from "../benchmarks/support.mjs";
import { bundle } from "./bundle.mjs";

rmSync("dist", { recursive: true, force: true });

const bundles = await bundle();
// The folder outlives the process, as Windows cannot delete an open database.
await withScratch((cwd) => {
  const env = { HOME: cwd, USERPROFILE: cwd };
  execFileSync(process.execPath, [resolve("scripts/code-cache.mjs")], { cwd, env, stdio: "pipe" });
});

const page = await build({
  entryPoints: {
    site: "web/site.tsx",
    report: "web/report.tsx",
    reader: "web/reader/main.ts",
    search: "web/search/main.ts",
    styles: "web/styles/index.css",
  },
  outdir: "dist/web",
  bundle: true,
  minify: true,
  metafile: true,
  target: ["chrome123", "firefox128", "safari17.5"],
  logLevel: "warning",
});
const inter = (file) => new URL(import.meta.resolve(`@fontsource-variable/inter/${file}`));
copyFileSync(inter("files/inter-latin-wght-normal.woff2"), "dist/web/inter.woff2");
copyFileSync(inter("LICENSE"), "dist/web/inter-license.txt");

const inputs = [...bundles, page].flatMap(({ metafile }) => Object.keys(metafile.inputs));
const notices = [...new Set(inputs.flatMap((path) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []))].map(
  (folder) => {
    const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version} (${license})\n\n${file ? readFileSync(`${folder}/${file}`, "utf8") : ""}`;
  },
);
writeFileSync("dist/third-party-licenses.txt", [...new Set(notices)].sort().join("\n\n"));

if (!process.argv.includes("--no-types")) {
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "tsconfig.build.json"], {
    stdio: "inherit",
  });
  // The declarations name zod's types, so those ship with them, in place of the whole package.
  const declarations = (folder) => readdirSync(folder, { recursive: true }).filter((file) => file.endsWith(".d.ts"));
  for (const file of declarations("dist/types")) {
    const path = join("dist/types", file);
    const zod = `${"../".repeat(file.split(sep).length)}zod/index.js`;
    writeFileSync(path, readFileSync(path, "utf8").replace(/(?<=from "|import\(")zod(?=")/g, zod));
  }
  for (const file of declarations("node_modules/zod/v4")) cpSync(`node_modules/zod/v4/${file}`, `dist/zod/${file}`);
}
