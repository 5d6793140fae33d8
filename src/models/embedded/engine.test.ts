import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { project } from "../../../test/support/project.ts";
import { tinyCheckpoint } from "../../../test/support/tiny-model.ts";
import { convertCheckpoint } from "./convert.ts";
import { loadEngine } from "./engine.ts";
import { loadRuntime } from "./runtime.ts";

test("a reply has all the threads from its first token, though another context has just used them", async () => {
  const folder = project(tinyCheckpoint({}));
  const { signal } = new AbortController();
  await convertCheckpoint(folder, join(folder, "tiny.gguf"), signal);
  const created = vi.spyOn((await loadRuntime()).library.LlamaModel.prototype, "createContext");
  const sampling = { temperature: 1, topP: 1, topK: 1 };
  const engine = await loadEngine(join(folder, "tiny.gguf"), sampling, { env: { SKILLGAUGE_THREADS: "2" }, signal });
  onTestFinished(engine.close);
  const threads = [];
  for (const index of [0, 1, 0, 1, 0, 1]) {
    const { complete } = await engine.begin(String(index), engine.vocabulary.tokenize("Hi"), 10, 1);
    await complete("Hi", { maxTokens: 1 });
    threads.push((await created.mock.results[index].value).currentThreads);
  }
  expect(threads).toEqual([2, 2, 2, 2, 2, 2]);
});
