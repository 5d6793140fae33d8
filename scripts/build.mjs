// Builds dist/. With --no-types it leaves out the declarations, which only library users need.
import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, rmSync } from "node:fs";
import { build } from "esbuild";

rmSync("dist", { recursive: true, force: true });

// Every chunk lands directly in dist/, so that core/package.ts finds the package root from any of them.
await build({
  entryPoints: { cli: "src/cli/main.ts", index: "src/index.ts", tools: "src/tools/index.ts" },
  outdir: "dist",
  bundle: true,
  splitting: true,
  packages: "external",
  format: "esm",
  platform: "node",
  target: "node20.19",
  logLevel: "warning",
});
chmodSync("dist/cli.js", 0o755);

await build({
  entryPoints: { site: "web/site.tsx", report: "web/report.tsx", styles: "web/styles/index.css" },
  outdir: "dist/web",
  bundle: true,
  minify: true,
  target: ["chrome123", "firefox128", "safari17.5"],
  logLevel: "warning",
});
const inter = (file) => new URL(import.meta.resolve(`@fontsource-variable/inter/${file}`));
copyFileSync(inter("files/inter-latin-wght-normal.woff2"), "dist/web/inter.woff2");
copyFileSync(inter("LICENSE"), "dist/web/inter-license.txt");

if (!process.argv.includes("--no-types")) {
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "tsconfig.build.json"], {
    stdio: "inherit",
  });
}
