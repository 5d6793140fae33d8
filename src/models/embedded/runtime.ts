import type { Llama } from "node-llama-cpp";
import { codeOf, messageOf, SkillgaugeError } from "../../core/errors.ts";
import { importModule } from "../../core/import-module.ts";
import { installCommand } from "../../core/package.ts";

const ENGINE = "node-llama-cpp@3.21.1";

interface Runtime {
  library: typeof import("node-llama-cpp");
  llama: Llama;
}

let runtime: Promise<Runtime> | undefined;

/** The engine's prebuilt binary, on a GPU if it finds one. It never compiles, downloads or prints. */
export function loadRuntime(): Promise<Runtime> {
  runtime ??= start().catch((cause: unknown) => {
    const [code, message, fix] =
      codeOf(cause) === "ERR_MODULE_NOT_FOUND"
        ? ["engine-missing", "The embedded model needs node-llama-cpp, which is not installed.", "Add it"]
        : ["engine-failed", `node-llama-cpp cannot start on this machine: ${messageOf(cause)}`, "Install it again"];
    const hint = `${fix} with \`${installCommand(ENGINE)}\`, or name another model with --model.`;
    throw new SkillgaugeError(code, message, hint, { cause });
  });
  return runtime;
}

async function start(): Promise<Runtime> {
  const library = await importModule<Runtime["library"]>("node-llama-cpp");
  const llama = await library.getLlama({
    build: "never",
    skipDownload: true,
    progressLogs: false,
    logLevel: library.LlamaLogLevel.disabled,
    logger: () => undefined,
  });
  return { library, llama };
}
