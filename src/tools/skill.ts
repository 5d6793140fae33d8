import type { JsonObject } from "../core/json.ts";

/** What a sandboxed skill may reach. A manifest asks for these, and the user grants them. */
export interface Grants {
  /** Read files in the working directory. */
  read?: boolean;
  /** Write files in the working directory. */
  write?: boolean;
  /** Each is `HOST` (any port) or `HOST:PORT`. */
  hosts?: readonly string[];
}

export interface SkillManifest {
  readonly name: string;
  /** `MAJOR.MINOR.PATCH`. */
  readonly version: string;
  readonly description: string;
  /** JSON Schema for the input, which is always an object. */
  readonly inputSchema: JsonObject;
  /** JSON Schema for `data` on success. */
  readonly outputSchema?: JsonObject;
  readonly tags?: readonly string[];
  readonly permissions?: Grants;
}

export type SkillOutput =
  { success: true; data: unknown; error?: undefined } | { success: false; error: string; data?: undefined };

export interface SkillContext {
  /** The only folder that the built-ins touch. A sandboxed skill sees it as `.`. */
  readonly workingDirectory: string;
  readonly runId: string;
}

/** What a skill loaded from a file receives. Each call fails unless its manifest asks and the user grants. */
export interface SandboxContext extends SkillContext {
  readFile(path: string): Promise<string>;
  writeFile(path: string, content: string): Promise<void>;
  fetch(
    url: string,
    request?: { method?: string; headers?: Record<string, string>; body?: string },
  ): Promise<{
    ok: boolean;
    status: number;
    headers: { get(name: string): string | null };
    text(): Promise<string>;
    json(): Promise<unknown>;
  }>;
}

/** A call's arguments. The registry checks them against the skill's schema before the skill sees them. */
export class SkillInput {
  readonly data: Readonly<JsonObject>;

  constructor(data: JsonObject) {
    this.data = data;
  }

  get(name: string, fallback?: unknown): unknown {
    return Object.hasOwn(this.data, name) ? this.data[name] : fallback;
  }
}

/** A tool that a model can hold: a pure function with a manifest. */
export abstract class Skill {
  #manifest: SkillManifest | undefined;

  /** Made once, and frozen all the way down. */
  get manifest(): SkillManifest {
    this.#manifest ??= deepFreeze(structuredClone(this.createManifest()));
    return this.#manifest;
  }

  protected abstract createManifest(): SkillManifest;

  abstract run(input: SkillInput, ctx: SkillContext): Promise<SkillOutput>;
}

Object.freeze(Skill.prototype);
Object.freeze(SkillInput.prototype);

function deepFreeze<T>(value: T): T {
  if (typeof value === "object" && value !== null && !Object.isFrozen(value)) {
    for (const item of Object.values(Object.freeze(value))) deepFreeze(item);
  }
  return value;
}
