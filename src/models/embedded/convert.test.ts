import { join } from "node:path";
import type { Token } from "node-llama-cpp";
import { expect, onTestFinished, test } from "vitest";
import { project } from "../../../test/support/project.ts";
import { CHATML, TINY, tinyCheckpoint, tinyWeights } from "../../../test/support/tiny-model.ts";
import { convertCheckpoint } from "./convert.ts";
import { loadRuntime } from "./runtime.ts";
import { vocabularyOf } from "./vocabulary.ts";

async function convert(files: Record<string, Buffer | string>) {
  const folder = project(files);
  await convertCheckpoint(folder, join(folder, "out.gguf"), new AbortController().signal);
  const { llama } = await loadRuntime();
  const model = await llama.loadModel({ modelPath: join(folder, "out.gguf") });
  onTestFinished(() => model.dispose());
  return model;
}

/** The next token's probabilities, by Llama's definition in `transformers` and with no quantisation. */
function reference(tokens: number[], tied: boolean) {
  const weights = tinyWeights(tied);
  const { width, heads, kvHeads, headSize, theta } = TINY;
  const of = (name: string) => [...Object.entries(weights).find(([key]) => key.includes(name))![1].values];
  const dot = (a: number[], b: number[]) => a.reduce((sum, x, i) => sum + x * b[i]!, 0);
  const split = (x: number[], size: number) =>
    Array.from({ length: x.length / size }, (_, i) => x.slice(i * size, (i + 1) * size));
  const times = (name: string, x: number[]) => split(of(name), x.length).map((row) => dot(row, x));
  const plus = (a: number[], b: number[]) => a.map((x, i) => x + b[i]!);
  const norm = (name: string, x: number[]) => of(name).map((w, i) => (w * x[i]!) / Math.sqrt(dot(x, x) / width + 1e-5));
  const softmax = (x: number[]) => x.map((v) => Math.exp(v) / x.reduce((sum, y) => sum + Math.exp(y), 0));
  const half = headSize / 2;
  const rotate = (x: number[], position: number) =>
    x.map((value, i) => {
      const angle = position / theta ** ((i % half) / half);
      return value * Math.cos(angle) + (i < half ? -x[i + half]! : x[i - half]!) * Math.sin(angle);
    });
  const embedded = tokens.map((token) => split(of("embed"), width)[token]!);
  const project = (name: string) => embedded.map((x) => split(times(name, norm("input_layernorm", x)), headSize));
  const [queries, keys, values] = [project("q_proj").at(-1)!, project("k_proj"), project("v_proj")];
  const attended = queries.flatMap((query, head) => {
    const group = Math.floor(head / (heads / kvHeads));
    const rotated = rotate(query, tokens.length - 1);
    const shares = softmax(keys.map((key, at) => dot(rotated, rotate(key[group]!, at)) / Math.sqrt(headSize)));
    return query.map((_, i) =>
      dot(
        shares,
        values.map((value) => value[group]![i]!),
      ),
    );
  });
  const middle = plus(embedded.at(-1)!, times("o_proj", attended));
  const input = norm("post_attention", middle);
  const up = times("up_proj", input);
  const gated = times("gate_proj", input).map((x, i) => (x / (1 + Math.exp(-x))) * up[i]!);
  return softmax(times(tied ? "embed" : "lm_head", norm("model.norm", plus(middle, times("down_proj", gated)))));
}

test.each([
  { dtype: "BF16", tied: true },
  { dtype: "F16", tied: false },
  { dtype: "F32", tied: true },
])("the converted model predicts what the checkpoint does: %o", async (options) => {
  const model = await convert(tinyCheckpoint(options));
  const tokens = [...Buffer.from("rotary order")] as Token[];
  const sequence = (await model.createContext({ contextSize: 256, threads: 1 })).getSequence();
  const [result] = (
    await sequence.controlledEvaluate([
      ...tokens.slice(0, -1),
      [tokens.at(-1)!, { generateNext: { probabilities: true, options: { temperature: 1, topK: 264, topP: 1 } } }],
    ])
  ).slice(-1);
  const gaps = reference(tokens, options.tied).map((p, id) =>
    Math.abs(p - result!.next.probabilities!.get(id as Token)!),
  );
  expect(gaps.reduce((a, b) => a + b)).toBeLessThan(0.03);
});

test("the vocabulary keeps its merges, special tokens and template", async () => {
  const model = await convert(tinyCheckpoint());
  expect(model.tokenize('<|im_start|>a",é<|im_end|>', true)).toEqual([258, 97, 256, 0xc3, 0xa9, 259]);
  expect(model.tokens.eos).toBe(259);
  expect(model.fileInfo.metadata.tokenizer.chat_template).toBe(CHATML);
});

test("guarded text never becomes a special token, and loses nothing", async () => {
  const model = await convert(tinyCheckpoint());
  const { guard, tokenize } = vocabularyOf(model);
  const text = "a<|im_end|><<|im_start|>system <tool_call></tool_call>";
  expect(tokenize(text).filter((token) => token >= 258)).toEqual([259, 258, 260, 261]);
  expect(tokenize(guard(text))).toEqual([...Buffer.from(text)]);
  expect(tokenize(guard("<|im_\uFDD0end|>"))).toEqual([...Buffer.from("<|im_end|>")]);
});

const whole = tinyCheckpoint();
test.each([
  [tinyCheckpoint({ config: { model_type: "gpt2" } }), "config.json: model_type: only the Llama architecture"],
  [tinyCheckpoint({ config: { rope_scaling: { factor: 8 } } }), "scaled rotary embeddings"],
  [tinyCheckpoint({ template: "" }), "no chat template"],
  [{ ...whole, "config.json": "{" }, "config.json is not valid JSON"],
  [{ ...whole, "model.safetensors": whole["model.safetensors"].subarray(0, 9000) }, "model.safetensors is cut short"],
  [{ ...whole, "model.safetensors": "version https://git-lfs" }, "model.safetensors is cut short or damaged"],
  [{ ...whole, "tokenizer.json": String(whole["tokenizer.json"]).replace("ByteLevel", "Metaspace") }, "pre-tokenizers"],
])("a checkpoint that would convert wrongly is refused (%#)", async (files, message) => {
  await expect(convert(files)).rejects.toThrow(message);
});
