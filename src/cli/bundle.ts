// Loads dist/bundle.js, which holds the command and the library, with the code cache that the build made for it.
// Node's own compile cache needs Node 22, and writes at run time.
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
// Importing these as ES modules would load the parts that they otherwise load on demand.
const { existsSync, readFileSync }: typeof import("node:fs") = require("node:fs");
const { Script }: typeof import("node:vm") = require("node:vm");

const filename = require.resolve("./bundle.js");
export const cachePath = `${filename}.${process.version}-${process.platform}-${process.arch}.cache`;

export const script = new Script(readFileSync(filename).toString(), {
  // The cache holds this name, and is packed on another machine than it runs on.
  filename: "skillgauge/dist/bundle.js",
  cachedData: existsSync(cachePath) ? readFileSync(cachePath) : undefined,
});

/** Each entry point, evaluated when it is first asked for. */
export const entries = {} as { cli(): typeof import("./program.ts") };
script.runInThisContext()(entries, require, import.meta.url);
