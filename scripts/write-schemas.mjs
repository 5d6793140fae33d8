// Writes schemas/ from the zod schemas. Run it with `npm run schemas` after changing one.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const bundle = "dist/json-schemas.js";
await build({
  entryPoints: ["scripts/json-schemas.ts"],
  outfile: bundle,
  bundle: true,
  packages: "external",
  format: "esm",
  platform: "node",
});
const { JSON_SCHEMAS } = await import(`../${bundle}`).finally(() => rmSync(bundle));

rmSync("schemas", { recursive: true, force: true });
mkdirSync("schemas");
for (const [name, text] of Object.entries(JSON_SCHEMAS)) writeFileSync(`schemas/${name}`, text);
