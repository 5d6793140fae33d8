import { existsSync, readdirSync, readFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { basename, join } from "node:path";
import { z } from "zod";
import { decode } from "../../core/encoding.ts";
import { tryParseJson } from "../../core/json.ts";
import type { Tensor } from "./gguf.ts";

const count = z.int().positive();
const tokenId = z.union([z.int(), z.array(z.int())]).nullish();

const Config = z.object({
  model_type: z.literal("llama", "only the Llama architecture is converted"),
  hidden_size: count,
  intermediate_size: count,
  num_hidden_layers: count,
  num_attention_heads: count,
  num_key_value_heads: count.nullish(),
  head_dim: count.nullish(),
  max_position_embeddings: count,
  vocab_size: count,
  rms_norm_eps: z.number(),
  rope_theta: z.number().optional(),
  rope_scaling: z.null("scaled rotary embeddings are not converted").optional(),
  rope_parameters: z.object({ rope_theta: z.number(), rope_type: z.literal("default").optional() }).nullish(),
  bos_token_id: tokenId,
  eos_token_id: tokenId,
});

const Tokenizer = z.object({
  model: z.object({
    type: z.literal("BPE", "only BPE vocabularies are converted"),
    vocab: z.record(z.string(), z.int()),
    merges: z.array(z.union([z.string(), z.tuple([z.string(), z.string()])])),
  }),
  added_tokens: z.array(z.object({ id: z.int(), content: z.string(), special: z.boolean() })).default([]),
  pre_tokenizer: z.unknown(),
});

const tokenText = z.union([z.string(), z.object({ content: z.string() }).transform(({ content }) => content)]);
const TokenizerConfig = z.object({
  chat_template: z.string().nullish(),
  eos_token: tokenText.nullish(),
  add_bos_token: z.boolean().nullish(),
});

const Entry = z.object({
  dtype: z.enum(["F32", "F16", "BF16"]),
  shape: z.array(count).min(1).max(2),
  data_offsets: z.tuple([z.int(), z.int()]),
});

/** A model as Hugging Face's `transformers` saves it. */
export interface Checkpoint {
  config: z.infer<typeof Config>;
  tokenizer: z.infer<typeof Tokenizer>;
  tokenizerConfig: z.infer<typeof TokenizerConfig>;
  chatTemplate: string;
  tensors: Tensor[];
}

/** Every file that `readCheckpoint` reads. */
export function checkpointFiles(folder: string): string[] {
  const names = readdirSync(folder).sort();
  const weights = names.filter((name) => name.endsWith(".safetensors"));
  const settings = ["config.json", "tokenizer.json", "tokenizer_config.json"];
  const missing = weights.length === 0 ? ".safetensors file" : settings.find((name) => !names.includes(name));
  if (missing) throw new Error(`the folder has no ${missing}.`);
  const template = names.filter((name) => name === "chat_template.jinja");
  return [...settings, ...template, ...weights].map((name) => join(folder, name));
}

export async function readCheckpoint(folder: string): Promise<Checkpoint> {
  const read = <T>(name: string, schema: z.ZodType<T>): T =>
    parse(name, schema, tryParseJson(decode(readFileSync(join(folder, name)))));
  const shards = checkpointFiles(folder).filter((path) => path.endsWith(".safetensors"));
  const config = read("config.json", Config);
  const tokenizerConfig = read("tokenizer_config.json", TokenizerConfig);
  const templateFile = join(folder, "chat_template.jinja");
  const chatTemplate = existsSync(templateFile) ? readFileSync(templateFile, "utf8") : tokenizerConfig.chat_template;
  if (!chatTemplate) throw new Error("it has no chat template.");
  const tensors = (await Promise.all(shards.map(listTensors))).flat();
  return { config, tokenizer: read("tokenizer.json", Tokenizer), tokenizerConfig, chatTemplate, tensors };
}

function parse<T>(file: string, schema: z.ZodType<T>, value: unknown): T {
  if (value === undefined) throw new Error(`${file} is not valid JSON.`);
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw new Error(`${[file, ...(issue?.path ?? [])].join(": ")}: ${issue?.message}.`);
}

async function readBytes(path: string, position: number, length: number): Promise<Buffer> {
  const file = await open(path);
  try {
    if (position + length > (await file.stat()).size) throw new Error(`${basename(path)} is cut short or damaged.`);
    const { buffer } = await file.read(Buffer.alloc(length), 0, length, position);
    return buffer;
  } finally {
    await file.close();
  }
}

/** A safetensors file is the length of a JSON header, the header, and the data that its offsets point into. */
async function listTensors(path: string): Promise<Tensor[]> {
  const length = Number((await readBytes(path, 0, 8)).readBigUInt64LE());
  const json = tryParseJson((await readBytes(path, 8, length)).toString());
  const header = parse(basename(path), z.record(z.string(), z.unknown()), json);
  return Object.entries(header)
    .filter(([name]) => name !== "__metadata__")
    .map(([name, entry]) => {
      const { dtype, shape, data_offsets } = parse(`${basename(path)}: ${name}`, Entry, entry);
      const bytes = shape.reduce((a, b) => a * b) * (dtype === "F32" ? 4 : 2);
      return {
        name,
        shape,
        read: async () => toFloats(await readBytes(path, 8 + length + data_offsets[0], bytes), dtype),
      };
    });
}

function toFloats({ buffer, byteOffset, length }: Buffer, dtype: "F32" | "F16" | "BF16"): Float32Array {
  if (dtype === "F32") return new Float32Array(buffer, byteOffset, length / 4);
  const halves = new Uint16Array(buffer, byteOffset, length / 2);
  const floats = new Float32Array(halves.length);
  const bits = new Uint32Array(floats.buffer);
  for (let index = 0; index < halves.length; index++) {
    const half = halves[index] as number;
    if (dtype === "BF16") bits[index] = half << 16;
    else floats[index] = fromHalf(half);
  }
  return floats;
}

function fromHalf(half: number): number {
  const exponent = (half >> 10) & 31;
  const magnitude = exponent === 0 ? (half & 1023) * 2 ** -24 : (1024 + (half & 1023)) * 2 ** (exponent - 25);
  return half & 0x8000 ? -magnitude : magnitude;
}
