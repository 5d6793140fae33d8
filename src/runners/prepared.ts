import { lstatSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { type Outcome, succeed } from "../core/outcome.ts";
import { mentions } from "../core/text.ts";
import type { Answer, Scenario } from "../core/trial.ts";
import { asFileData, listFiles, NOT_WORK, type Start } from "../workspace/files.ts";

const MOST = { files: 5, bytes: 2 ** 20 };

/** Adds, for the judge, the set-up's files that the prompt names, and then those that the arm opened. */
export function withPrepared(answer: Outcome<Answer>, { prompt, files }: Scenario, { folder }: Start): Outcome<Answer> {
  if (!answer.ok || !folder) return answer;
  const calls = (answer.value.transcript ?? []).flatMap(({ role, tool, text }) =>
    role === "assistant" && tool ? text : [],
  );
  const made = listFiles(folder, NOT_WORK);
  const wanted = new Set([
    ...made.filter((path) => mentions(prompt, posix.basename(path))),
    ...made.filter((path) => calls.some((text) => mentions(text, path))),
  ]);
  const prepared = [...wanted]
    .filter((path) => lstatSync(join(folder, path)).size <= MOST.bytes)
    .map((path) => asFileData(path, readFileSync(join(folder, path))))
    .filter(({ path, content }) => !files.some((given) => given.path === path && given.content === content))
    .slice(0, MOST.files);
  return prepared.length > 0 ? succeed({ ...answer.value, prepared }) : answer;
}
