import { badOption } from "../../core/errors.ts";
import type { LanguageModel } from "../../core/model.ts";
import { BUILTIN_RUNNER } from "../../core/profile.ts";
import { SDK_PREFIX, type SourceContext } from "../../engine/sources.ts";
import type { BenchOptions } from "./options.ts";

const VERSIONS = ["v2", "v3", "v4"];

/** Puts a name in the place of each AI SDK model, so that all else deals in names. */
export function nameLanguageModels(
  options: BenchOptions<string | LanguageModel>,
): BenchOptions & Pick<SourceContext, "languageModels"> {
  const languageModels = new Map<string, LanguageModel>();
  function nameOf(role: "model" | "judge"): string | undefined {
    const model = options[role];
    if (!model || typeof model === "string") return model;
    if (!VERSIONS.includes(model.specificationVersion) || typeof model.doGenerate !== "function")
      throw badOption(
        `${role} is neither a name nor a language model of the AI SDK 5, 6 or 7.`,
        'Give PREFIX:NAME, or what a provider returns for a model, as in bedrock("NAME").',
      );
    if (options.queue !== undefined)
      throw badOption(`${role} is an AI SDK model, which no worker can call.`, "Drop queue, or give PREFIX:NAME.");
    if (role === "model" && (options.runner ?? BUILTIN_RUNNER) !== BUILTIN_RUNNER)
      throw badOption(
        `model is an AI SDK model, and the runner ${options.runner} makes its own calls.`,
        "Drop runner, or name the agent's model. The judge may be an AI SDK model.",
      );
    const name = `${SDK_PREFIX}${model.provider}/${model.modelId}`;
    if (!languageModels.has(name)) languageModels.set(name, model);
    return name;
  }
  return { ...options, model: nameOf("model"), judge: nameOf("judge"), languageModels };
}
