// Bundles the command and the library as one script, since hundreds of modules make a slow start.
import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const ENTRIES = { cli: "./src/cli/program.ts", index: "./src/index.ts", tools: "./src/tools/index.ts" };

/** Modules that get a file of their own, with the imports that each stands for. The packages are large and seldom used. */
const SEPARATE = {
  "import-module": ["./src/core/import-module.ts"],
  mcp: ["@modelcontextprotocol/server", "@modelcontextprotocol/server/stdio"],
  prices: ["@pydantic/genai-prices"],
  sucrase: ["sucrase"],
  undici: ["undici"],
};

const { dependencies, peerDependencies } = JSON.parse(readFileSync("package.json", "utf8"));

/** zod's messages in other languages are half of its size. */
const englishZod = {
  name: "english-zod",
  setup: ({ onLoad }) =>
    onLoad({ filter: /zod.v4.locales.index\.js$/ }, () => ({ contents: 'export { default as en } from "./en.js";' })),
};

const separateFiles = {
  name: "separate-files",
  setup({ onResolve }) {
    for (const [name, imports] of Object.entries(SEPARATE)) {
      const filter = new RegExp(`^(${imports.join("|").replace("./src/core", ".*")})$`);
      onResolve({ filter }, () => ({ path: `./${name}.cjs`, external: true }));
    }
  },
};

const COMMON = {
  bundle: true,
  // The same parser as ES modules. Its build for Node reads process.env at every token.
  alias: { yaml: "./node_modules/yaml/browser/index.js" },
  // Names are kept, for stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 500,
  external: Object.keys({ ...dependencies, ...peerDependencies }),
  metafile: true,
  format: "cjs",
  platform: "node",
  target: "node20.19",
  logLevel: "warning",
};

/** Gives the results of the builds. */
export async function bundle() {
  const source = (lines) => ({ contents: lines.join("\n"), resolveDir: "." });
  const results = await Promise.all([
    build({
      ...COMMON,
      stdin: source(Object.entries(ENTRIES).map(([name, path]) => `exports.${name} = () => require("${path}");`)),
      outfile: "dist/bundle.js",
      // src/cli/bundle.ts calls this function.
      banner: { js: '(function (exports, require, bundleUrl) { "use strict";' },
      footer: { js: "})" },
      define: { "import.meta.url": "bundleUrl" },
      supported: { "dynamic-import": false },
      plugins: [englishZod, separateFiles],
    }),
    ...Object.entries(SEPARATE).map(([name, imports]) =>
      build({
        ...COMMON,
        stdin: source(imports.map((path) => `export * from "${path}";`)),
        outfile: `dist/${name}.cjs`,
        plugins: [englishZod],
      }),
    ),
    build({
      entryPoints: { cli: "src/cli/main.ts", load: "src/cli/bundle.ts" },
      outdir: "dist",
      bundle: true,
      splitting: true,
      metafile: true,
      format: "esm",
      platform: "node",
    }),
  ]);
  chmodSync("dist/cli.js", 0o755);

  const { entries } = await import("../dist/load.js");
  for (const name of ["index", "tools"]) {
    const exported = `export const { ${Object.keys(entries[name]()).join(", ")} } = entries.${name}();`;
    writeFileSync(`dist/${name}.js`, `import { entries } from "./load.js";\n${exported}\n`);
  }
  return results;
}
