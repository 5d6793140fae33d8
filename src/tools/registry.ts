import { messageOf, SkillgaugeError } from "../core/errors.ts";
import { isObject, type JsonObject } from "../core/json.ts";
import { compareText, excerpt } from "../core/text.ts";
import { compileSchema } from "./builtins/schema-1.js";
import { checksumOf, LoadedSkill, prototypesOf } from "./checksum.ts";
import { LOCK_FILE, type Mismatch, mismatches } from "./lock.ts";
import type { Lock } from "./lockfile.ts";
import { checkManifest } from "./manifest.ts";
import { Skill, type SkillContext, SkillInput, type SkillOutput } from "./skill.ts";

/** The skills that a run may call. Once registered, a skill is frozen and cannot be replaced. */
export class Registry {
  readonly #entries = new Map<string, { skill: Skill; checksum: string }>();
  readonly #lock: Lock | undefined;
  readonly #warn: (message: string) => void;
  readonly #warned = new Set<string>();
  #finalized = false;

  constructor(skills: Skill[], lock?: Lock, warn: (message: string) => void = process.emitWarning) {
    this.#lock = lock;
    this.#warn = warn;
    for (const skill of skills) this.register(skill);
    // The caller may yet register what the lock lists.
    this.#enforce(({ code }) => code !== "lock-unregistered");
    Object.freeze(this);
  }

  register(skill: Skill): void {
    if (this.#finalized) {
      throw new SkillgaugeError("finalized", "The registry is finalized.", "Register every skill before finalize().");
    }
    if (!(skill instanceof Skill)) {
      throw new SkillgaugeError(
        "invalid-skill",
        "That is not a Skill.",
        "Pass an instance of a class that extends Skill.",
      );
    }
    // Its loader has checked a loaded skill, and checking the built-ins would load the validator at start-up.
    if (!(skill instanceof LoadedSkill)) checkManifest(skill, skill.constructor.name);
    const { name } = skill.manifest;
    if (this.has(name)) {
      throw new SkillgaugeError("duplicate-skill", `A tool skill named ${name} is already registered.`, "Rename one.");
    }
    this.#entries.set(name, { skill, checksum: checksumOf(skill) });
    for (const holder of [skill, ...prototypesOf(skill)]) Object.freeze(holder);
  }

  /** Checks the lock again, and closes the registry. */
  finalize(): void {
    this.#enforce(() => true);
    this.#finalized = true;
  }

  listNames(): string[] {
    return [...this.#entries.keys()].sort(compareText);
  }

  has(name: string): boolean {
    return this.#entries.has(name);
  }

  /** Throws if there is no such skill. */
  get(name: string): Skill {
    const entry = this.#entries.get(name);
    if (entry !== undefined) return entry.skill;
    const hint = `The registered ones are ${this.listNames().join(", ")}.`;
    throw new SkillgaugeError("unknown-tool", `There is no tool skill named ${name}.`, hint);
  }

  /** The contents of a `modellens.lock` that pins what is registered now. */
  toLock(): Lock {
    const pins = [...this.#entries]
      .sort(([a], [b]) => compareText(a, b))
      .map(([name, { skill, checksum }]) => [name, { version: skill.manifest.version, checksum }]);
    return { skills: Object.fromEntries(pins), mode: this.#lock?.mode ?? "strict" };
  }

  /** Never rejects: an unknown name, bad input and a skill that throws are all failures. */
  async run(name: string, input: unknown, context: SkillContext): Promise<SkillOutput> {
    const skill = this.#entries.get(name)?.skill;
    if (skill === undefined) return failure(`There is no tool named ${excerpt(String(name), 100)}.`);
    try {
      const data = input instanceof SkillInput ? input.data : input;
      const violations = inputViolations(skill.manifest.inputSchema, data);
      if (violations.length > 0) return failure(`The input does not fit ${name}: ${violations.join("; ")}.`);
      const { workingDirectory, runId } = context;
      return checked(skill, await skill.run(new SkillInput(asJson(data) as JsonObject), { workingDirectory, runId }));
    } catch (error) {
      return failure(`${name} failed: ${messageOf(error)}`);
    }
  }

  #enforce(counts: (mismatch: Mismatch) => boolean): void {
    if (this.#lock === undefined || this.#lock.mode === "ignore") return;
    const found = mismatches(this.#lock.skills, this.toLock().skills).filter(counts);
    if (found.length > 0 && this.#lock.mode === "strict") {
      throw new SkillgaugeError(
        "lock-mismatch",
        `The tool skills do not match ${LOCK_FILE}: ${found.map(({ message }) => message).join(" ")}`,
        [...new Set(found.map((mismatch) => this.#fixFor(mismatch)))],
      );
    }
    for (const mismatch of found.filter(({ message }) => !this.#warned.has(message))) {
      this.#warned.add(mismatch.message);
      this.#warn(`${LOCK_FILE}: ${mismatch.message} ${this.#fixFor(mismatch)}`);
    }
  }

  /** The command cannot lock a class that exists only in the caller's process. */
  #fixFor({ name, fix }: Mismatch): string {
    return this.has(name) && !(this.get(name) instanceof LoadedSkill)
      ? `Raise the version of ${name} if it changed, and save registry.toLock() as ${LOCK_FILE}.`
      : fix;
  }
}

Object.freeze(Registry.prototype);

export function inputViolations(schema: JsonObject, input: unknown): string[] {
  return isObject(input) ? compileSchema(schema)(input) : ["/ must be a JSON object"];
}

function checked({ manifest }: Skill, output: unknown): SkillOutput {
  if (!isObject(output) || typeof output.success !== "boolean") {
    return failure(`${manifest.name} must return { success: true, data } or { success: false, error }.`);
  }
  if (!output.success) return failure(String(output.error ?? `${manifest.name} failed and gave no reason.`));
  const data = asJson(output.data);
  const violations = manifest.outputSchema ? compileSchema(manifest.outputSchema)(data) : [];
  return violations.length > 0
    ? failure(`The output of ${manifest.name} does not fit its schema: ${violations.join("; ")}.`)
    : { success: true, data };
}

/** A copy as plain JSON, so that a skill and its caller share nothing. */
function asJson(value: unknown): unknown {
  return typeof value === "string" ? value : JSON.parse(JSON.stringify(value) ?? "null");
}

function failure(error: string): SkillOutput {
  return { success: false, error };
}
