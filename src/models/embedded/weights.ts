import { createHash } from "node:crypto";
import { createReadStream, existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { homedir, hostname } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { type Env, hasEnded } from "../../core/environment.ts";
import { codeOf, messageOf, SkillgaugeError } from "../../core/errors.ts";
import type { Emit } from "../../core/events.ts";
import { writeError } from "../../core/files.ts";
import type { ListedModel } from "./list.ts";

export interface EmbeddedOptions {
  env: Env;
  emit: Emit;
  signal: AbortSignal;
  /** Whether the network may be used. A dry run says no, and then needs no engine either. */
  download: boolean;
}

const CHECKPOINT_FILES = ["config.json", "tokenizer_config.json", "tokenizer.json", "model.safetensors"];

function cacheFolder(env: Env): string {
  if (env.SKILLGAUGE_CACHE_DIR) return resolve(env.SKILLGAUGE_CACHE_DIR);
  const home = env.HOME || homedir();
  if (process.platform === "win32") return join(env.LOCALAPPDATA || join(home, "AppData", "Local"), "skillgauge");
  if (process.platform === "darwin") return join(home, "Library", "Caches", "skillgauge");
  return join(env.XDG_CACHE_HOME || join(home, ".cache"), "skillgauge");
}

export function cachedPath(name: string, env: Env): string {
  return join(cacheFolder(env), "models", `${name}.gguf`);
}

/** The path of a listed model's GGUF file, downloaded and converted first if it is not in the cache. */
export function fetchListed(model: ListedModel, options: EmbeddedOptions): Promise<string> {
  return cached(model.name, options, async (folder) => {
    if (!options.download) {
      throw new SkillgaugeError(
        "download-failed",
        `local:${model.name} is not in the cache, and this run downloads nothing.`,
        "Run the command without --dry-run.",
      );
    }
    const { downloadFiles } = await import("./hub.ts");
    await downloadFiles(model, model.gguf ? [model.gguf] : CHECKPOINT_FILES, folder, options);
    return model.gguf ? join(folder, model.gguf) : convert(folder, folder, model.name, options);
  });
}

/** A user's GGUF file or checkpoint folder, named by its content so that the name means the same on any machine. */
export async function findOwnWeights(
  path: string,
  options: EmbeddedOptions,
): Promise<{ name: string; toGguf(): Promise<string> } | null> {
  // No shell expands a tilde that follows `local:`.
  const source = resolve(path.replace(/^~(?=[\\/])/, () => options.env.HOME || homedir()));
  if (path === "" || !existsSync(source)) return null;
  const isFolder = statSync(source).isDirectory();
  const digest = createHash("sha256");
  try {
    const { checkpointFiles } = await import("./checkpoint.ts");
    for (const file of isFolder ? checkpointFiles(source) : [source]) {
      for await (const chunk of createReadStream(file, { highWaterMark: 1 << 20 })) {
        options.signal.throwIfAborted();
        digest.update(chunk);
      }
    }
  } catch (error) {
    if (options.signal.aborted) throw interrupted();
    throw unusableModel(source, error);
  }
  const name = `${basename(source).replace(/\.gguf$/i, "")}@${digest.digest("hex").slice(0, 12)}`;
  return {
    name,
    toGguf: async () => (isFolder ? cached(name, options, (folder) => convert(source, folder, name, options)) : source),
  };
}

export function unusableModel(path: string, cause: unknown): SkillgaugeError {
  return new SkillgaugeError(
    "unusable-model",
    `Cannot use ${path} as a model: ${messageOf(cause)}`,
    "Name a chat model's GGUF file, or a folder of Llama safetensors. If the file is in the cache, delete it to get it afresh.",
    { cause },
  );
}

export function interrupted(): SkillgaugeError {
  return new SkillgaugeError("interrupted", "The run was interrupted.", "Run the same command to go on.");
}

async function convert(source: string, folder: string, name: string, options: EmbeddedOptions): Promise<string> {
  options.emit({ type: "notice", message: `Converting local:${name} to GGUF. This happens once.` });
  const { convertCheckpoint } = await import("./convert.ts");
  const target = join(folder, "converted.gguf");
  try {
    await convertCheckpoint(source, target, options.signal);
  } catch (error) {
    throw codeOf(error) === undefined ? unusableModel(source, error) : error;
  }
  return target;
}

const inFlight = new Map<string, Promise<string>>();

/**
 * Runs `make` in a folder of this process's own and renames its result into the cache. Two processes that start at
 * once therefore need no lock, and neither can see half a file.
 */
function cached(name: string, options: EmbeddedOptions, make: (folder: string) => Promise<string>): Promise<string> {
  const target = cachedPath(name, options.env);
  const build = async (): Promise<string> => {
    if (existsSync(target)) return target;
    try {
      const folder = claimFolder(target);
      try {
        const made = await make(folder);
        if (!existsSync(target)) renameSync(made, target);
      } finally {
        if (existsSync(target) || readdirSync(folder).length === 0) rmSync(folder, { recursive: true });
      }
      return target;
    } catch (error) {
      if (options.signal.aborted) throw interrupted();
      if (error instanceof SkillgaugeError) throw error;
      throw writeError(target, error, () => "Set SKILLGAUGE_CACHE_DIR to a writable folder with 1.2 GB free.");
    }
  };
  const pending = inFlight.get(target) ?? build().finally(() => inFlight.delete(target));
  inFlight.set(target, pending);
  return pending;
}

/** Takes over what an ended process left, so that its download resumes. */
function claimFolder(target: string): string {
  const prefix = `${target}.partial-${hostname()}-`;
  const own = `${prefix}${process.pid}`;
  mkdirSync(dirname(target), { recursive: true });
  for (const entry of readdirSync(dirname(target))) {
    const path = join(dirname(target), entry);
    if (existsSync(own) || !path.startsWith(prefix) || !hasEnded(Number(path.slice(prefix.length)))) continue;
    try {
      renameSync(path, own);
    } catch (error) {
      // Another process took it first.
      if (codeOf(error) !== "ENOENT") throw error;
    }
  }
  mkdirSync(own, { recursive: true });
  return own;
}
