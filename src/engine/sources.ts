import type { Env } from "../core/environment.ts";
import { SkillgaugeError } from "../core/errors.ts";
import type { Emit } from "../core/events.ts";
import type { LanguageModel, Model, ModelIdentity } from "../core/model.ts";
import { AGENT_DEFAULT, BUILTIN_RUNNER } from "../core/profile.ts";
import type { LibraryProfile } from "../library/config.ts";
import { withOptionalImages } from "../models/images.ts";
import type { TokenPrice } from "../models/prices.ts";
import { type Access, COMPAT_KEY, resolveServerModel } from "../models/providers.ts";

/** A model as the user or the library named it. */
export interface ModelChoice {
  /** `null` for the embedded default. */
  spec: string | null;
  baseUrl?: string;
  /** Named by skillgauge.yaml and by no flag. */
  chosenByLibrary?: boolean;
  /** A flag has named this agent, so the library may pick its model. */
  startsAgent?: boolean;
  /** Names the variable of its own key, for when it is on a `compat:` server of its own. */
  role?: "judge" | "writer";
  /** The command's main model, if that is another. Its key and `--header` go to no other server. */
  beside?: Pick<ModelChoice, "spec" | "baseUrl">;
  /** In place of the command's `--header`. */
  header?: string[];
  /** In place of the list price. Only a flag or an option gives one. */
  price?: TokenPrice;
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
  header?: string[];
  /** A program's AI SDK models, by the names that they were given. */
  languageModels?: Map<string, LanguageModel>;
}

export interface ModelFlags {
  model?: string;
  baseUrl?: string;
  judge?: string;
  judgeBaseUrl?: string;
  /** In US dollars for a million tokens, in place of the model's list price. */
  price?: TokenPrice;
  judgePrice?: TokenPrice;
}

export const SDK_PREFIX = "sdk:";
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
    price: flags.price,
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
    price: flags.judgePrice,
    role: "judge",
    beside: model,
  };
}

/** Two agents speak different APIs, so an agent's name is part of its prefix. */
export function prefixOf(spec: string | null): string {
  return spec?.split(spec.startsWith(AGENT_PREFIX) ? "/" : ":", 1)[0] ?? "local";
}

export async function resolveSource(choice: ModelChoice, context: SourceContext): Promise<ModelSource> {
  const source = await findSource(choice, context);
  const textOnly = !isServed(choice.spec) && !choice.spec?.startsWith(SDK_PREFIX);
  return { ...source, open: async () => withOptionalImages(await source.open(), textOnly) };
}

async function findSource(choice: ModelChoice, context: SourceContext): Promise<ModelSource> {
  const { spec, baseUrl, chosenByLibrary = false } = choice;
  if (isServed(spec)) {
    const { id, server, paid, open } = resolveServerModel(spec, accessOf({ ...choice, spec }, context));
    return { id, server, paid, chosenByLibrary, open: () => open(context) };
  }
  if (choice.header?.length || (context.header?.length && !choice.beside)) {
    throw new SkillgaugeError(
      "header-unused",
      `--header is for the model's server, and skillgauge sends no request for ${spec ?? "the embedded model"}.`,
      "Drop it, or name a model on a server, as in --model compat:NAME.",
    );
  }
  if (spec?.startsWith(SDK_PREFIX)) return { ...resolveLanguageModel(spec, baseUrl, context), chosenByLibrary };
  if (spec?.startsWith(AGENT_PREFIX)) {
    if (chosenByLibrary && !choice.startsAgent)
      throw needsFlag(spec, "start a real agent", `--model ${spec} (for a judge, --judge ${spec})`);
    const [runner = "", ...name] = spec.slice(AGENT_PREFIX.length).split("/");
    const agent = { runner, model: name.length > 0 ? name.join("/") : undefined, baseUrl, command: context.command };
    const { resolveAgentModel } = await import("./agent-model.ts");
    return { ...(await resolveAgentModel(spec, agent, context)), chosenByLibrary };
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

function isServed(spec: string | null): spec is `${string}:${string}` {
  return spec !== null && !["local:", AGENT_PREFIX, SDK_PREFIX].some((prefix) => spec.startsWith(prefix));
}

function accessOf(
  { spec, baseUrl, role, beside, header }: ModelChoice & { spec: string },
  context: SourceContext,
): Access {
  const { env } = context;
  // Given an address, OpenCode reads the key of `compat:`.
  const main =
    beside?.baseUrl && prefixOf(beside.spec) === "agent:opencode" ? { ...beside, spec: "compat:agent" } : beside;
  const serverOf = (choice: ModelChoice): string | null =>
    isServed(choice.spec) ? resolveServerModel(choice.spec, { baseUrl: choice.baseUrl, env }).server : null;
  const apart = main !== undefined && serverOf(main) !== serverOf({ spec, baseUrl });
  const access = { baseUrl, env, header: header ?? (apart ? [] : context.header) };
  const taken = prefixOf(main?.spec ?? null) === "compat";
  if (!role || prefixOf(spec) !== "compat" || (taken && !apart)) return access;
  return { ...access, keyVariables: [`SKILLGAUGE_${role.toUpperCase()}_API_KEY`, ...(taken ? [] : [COMPAT_KEY])] };
}

function resolveLanguageModel(
  id: string,
  baseUrl: string | undefined,
  context: SourceContext,
): Omit<ModelSource, "chosenByLibrary"> {
  const model = context.languageModels?.get(id);
  if (!model) {
    const hint = "Pass the model itself to bench() from a program, or name another with --model and --judge.";
    throw new SkillgaugeError("unknown-model", `${id} stands for an AI SDK model, which a name cannot open.`, hint);
  }
  if (baseUrl !== undefined)
    throw new SkillgaugeError(
      "base-url-unused",
      `An address was given, but ${id} has its own.`,
      "Give it to the provider.",
    );
  // Its address is not known, so it may cost money.
  const identity = { id, server: SDK_PREFIX + model.provider, paid: true };
  const open = async (): Promise<Model> =>
    (await import("../models/language-model.ts")).openLanguageModel(identity, model, context);
  return { ...identity, open };
}

/** A library may be a stranger's, so some things that its profile names have to be repeated as a flag. */
export function needsFlag(named: string | null, action: string, flag: string): SkillgaugeError {
  return new SkillgaugeError(
    "needs-flag",
    `The library's skillgauge.yaml names ${named}, and only a flag may ${action}.`,
    `Add ${flag} if you want that.`,
  );
}
