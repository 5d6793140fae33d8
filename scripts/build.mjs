// Builds dist/. With --no-types it leaves out the declarations, which only library users need.
import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

rmSync("dist", { recursive: true, force: true });

// What every run of bench loads is bundled, since hundreds of separate modules make a slow start. Those packages are
// devDependencies, but for zod, which the declarations name.
const { dependencies, peerDependencies } = JSON.parse(readFileSync("package.json", "utf8"));

// Every chunk lands directly in dist/, so that core/package.ts finds the package root from any of them.
const program = await build({
  entryPoints: { cli: "src/cli/main.ts", index: "src/index.ts", tools: "src/tools/index.ts" },
  outdir: "dist",
  bundle: true,
  splitting: true,
  // Less to parse at each start. Names are kept, for stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 500,
  external: Object.keys({ ...dependencies, ...peerDependencies }).filter((name) => name !== "zod"),
  // The bundled CommonJS packages need `require` for Node's own modules.
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
  metafile: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  logLevel: "warning",
});
chmodSync("dist/cli.js", 0o755);

const page = await build({
  entryPoints: { site: "web/site.tsx", report: "web/report.tsx", styles: "web/styles/index.css" },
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

const inputs = [program, page].flatMap(({ metafile }) => Object.keys(metafile.inputs));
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
}
