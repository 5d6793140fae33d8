import type { Failure } from "../core/outcome.ts";
import { excerpt } from "../core/text.ts";

const PROMPTS_NAMED = 3;

/** Ties the failures of a prompt's trials to it. One that stops the model is no prompt's own. */
export function onPrompt(prompt: string, failures: Failure[]): Failure[] {
  return failures.map((failure) => (failure.fatal ? failure : { ...failure, prompt }));
}

/** Failures of one kind as one: the first's message, with the prompts on which they occurred. */
export function summarise(first: Failure, all: Failure[]): { code: string; message: string; prompts?: string[] } {
  const { code, message } = first;
  const prompts = [...new Set([first, ...all].flatMap((failure) => (failure.code === code && failure.prompt) || []))];
  if (first.fatal || prompts.length === 0) return { code, message };
  const named = prompts.slice(0, PROMPTS_NAMED).map((prompt) => `"${excerpt(prompt, 80)}"`);
  const more = prompts.length > named.length ? ` and ${prompts.length - named.length} more` : "";
  return { code, message: `On ${named.join(", ")}${more}: ${message}`, prompts };
}
