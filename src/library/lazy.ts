import { createRequire } from "node:module";
import { once } from "../core/memo.ts";

// Reading is synchronous and most libraries need none of these, so each is required at its first use.
const require = createRequire(import.meta.url);

export const jsonc = once((): typeof import("jsonc-parser") => require("jsonc-parser"));
export const re2 = once((): typeof import("re2js") => require("re2js"));
export const csv = once((): typeof import("csv-parse/sync") => require("csv-parse/sync"));
export const toml = once((): typeof import("smol-toml") => require("smol-toml"));
export const levenshtein = once((): typeof import("fastest-levenshtein") => require("fastest-levenshtein"));
