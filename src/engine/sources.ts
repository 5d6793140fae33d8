import type { Env } from "../core/environment.ts";
import { SkillgaugeError } from "../core/errors.ts";
import type { Emit } from "../core/events.ts";
import type { Model, ModelIdentity } from "../core/model.ts";
import { AGENT_DEFAULT, BUILTIN_RUNNER } from "../core/profile.ts";
import type { LibraryProfile } from "../library/config.ts";
import { resolveServerModel } from "../models/providers.ts";

/** A model as the user or the library named it. */
export interface ModelChoice {
  /** `null` for the embedded default. */
  spec: string | null;
  baseUrl?: string;
  /** Named by skillgauge.yaml and by no flag. */
  chosenByLibrary?: boolean;
  /** A flag has named this agent, so the library may pick its model. */
  startsAgent?: boolean;
}

/** A model whose identity is settled, not yet opened. */
export interface ModelSource extends ModelIdentity {
  chosenByLibrary: boolean;
  /** Checks the key, or loads the weights. */
  open(): Promise<Model & { close?(): Promise<void> }>;
}

export interface SourceContext {
  env: Env;
  emit: Emit;
  signal: AbortSignal;
  timeoutMs: number;
  download: boolean;
  /** For `agent:command`: the command line, and what its relative paths start from. */
  command?: string;
  cwd?: string;
}

export interface ModelFlags {
  model?: string;
  baseUrl?: string;
  judge?: string;
  judgeBaseUrl?: string;
}

const AGENT_PREFIX = "agent:";
export function agentSpecOf(runner: string, model = AGENT_DEFAULT): string {
  return AGENT_PREFIX + runner + (model === AGENT_DEFAULT ? "" : `/${model}`);
}

/** The flag, else the library's profile, else the embedded model. */
export function chooseModel(flags: ModelFlags, profile: LibraryProfile): ModelChoice {
  const { runner = BUILTIN_RUNNER, model } = profile ?? {};
  const listed = runner === BUILTIN_RUNNER ? model : agentSpecOf(runner, model);
  return {
    spec: flags.model ?? listed ?? null,
    baseUrl: flags.baseUrl,
    chosenByLibrary: flags.model === undefined && listed !== undefined,
  };
}

/** The flag, else the judge that the library pairs with this model, else the model itself. */
export function chooseJudge(flags: ModelFlags, profile: LibraryProfile): ModelChoice {
  const model = chooseModel(flags, profile);
  const paired = model.spec === (profile?.model ?? null) ? profile?.judge : undefined;
  const spec = flags.judge ?? paired ?? model.spec;
  const inherits = prefixOf(spec) === prefixOf(model.spec);
  return {
    spec,
    baseUrl: flags.judgeBaseUrl ?? (inherits ? flags.baseUrl : undefined),
    chosenByLibrary: flags.judge === undefined && (spec === model.spec ? model.chosenByLibrary : true),
  };
}

/** Two agents speak different APIs, so an agent's name is part of its prefix. */
export function prefixOf(spec: string | null): string {
  return spec?.split(spec.startsWith(AGENT_PREFIX) ? "/" : ":", 1)[0] ?? "local";
}

export async function resolveSource(choice: ModelChoice, context: SourceContext): Promise<ModelSource> {
  const { spec, baseUrl, chosenByLibrary = false } = choice;
  if (spec?.startsWith(AGENT_PREFIX)) {
    if (chosenByLibrary && !choice.startsAgent)
      throw needsFlag(spec, "start a real agent", `--model ${spec} (for a judge, --judge ${spec})`);
    const [runner = "", ...name] = spec.slice(AGENT_PREFIX.length).split("/");
    const agent = { runner, model: name.length > 0 ? name.join("/") : undefined, baseUrl, command: context.command };
    const { resolveAgentModel } = await import("./agent-model.ts");
    return { ...(await resolveAgentModel(spec, agent, context)), chosenByLibrary };
  }
  if (spec !== null && !spec.startsWith("local:")) {
    const { id, server, paid, open } = resolveServerModel(spec, { baseUrl, env: context.env });
    return { id, server, paid, chosenByLibrary, open: () => open(context) };
  }
  if (baseUrl !== undefined) {
    throw new SkillgaugeError(
      "base-url-unused",
      "An address was given, but the model is the embedded one.",
      "Name the server's model too, as in --model compat:NAME.",
    );
  }
  const { isListedModel, resolveEmbeddedModel } = await import("../models/embedded/index.ts");
  const name = spec?.slice("local:".length) ?? null;
  if (name !== null && chosenByLibrary && !isListedModel(name))
    throw needsFlag(spec, "load a file as a model", `--model ${spec}`);
  return { ...(await resolveEmbeddedModel(name, context)), chosenByLibrary };
}

/** A library may be a stranger's, so some things that its profile names have to be repeated as a flag. */
export function needsFlag(named: string | null, action: string, flag: string): SkillgaugeError {
  return new SkillgaugeError(
    "needs-flag",
    `The library's skillgauge.yaml names ${named}, and only a flag may ${action}.`,
    `Add ${flag} if you want that.`,
  );
}
