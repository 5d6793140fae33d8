import { createRequire } from "node:module";

// Reading is synchronous and most libraries need none of these, so each is required at its first use.
const require = createRequire(import.meta.url);

function lazy<Module>(name: string): () => Module {
  let module: Module | undefined;
  return () => {
    module ??= require(name) as Module;
    return module;
  };
}

export const jsonc = lazy<typeof import("jsonc-parser")>("jsonc-parser");
export const re2 = lazy<typeof import("re2js")>("re2js");
