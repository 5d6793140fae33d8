import { type Checkpoint, readCheckpoint } from "./checkpoint.ts";
import { type Metadata, type Tensor, writeGguf } from "./gguf.ts";

const NAMES: Record<string, string> = {
  "model.embed_tokens": "token_embd",
  "model.norm": "output_norm",
  lm_head: "output",
  input_layernorm: "attn_norm",
  "self_attn.q_proj": "attn_q",
  "self_attn.k_proj": "attn_k",
  "self_attn.v_proj": "attn_v",
  "self_attn.o_proj": "attn_output",
  post_attention_layernorm: "ffn_norm",
  "mlp.gate_proj": "ffn_gate",
  "mlp.up_proj": "ffn_up",
  "mlp.down_proj": "ffn_down",
};

const TOKEN = { normal: 1, control: 3, userDefined: 4, unused: 5 };
const MOSTLY_Q8_0 = 7;

/** Converts Llama safetensors to a Q8_0 GGUF file. Tied embeddings have no `lm_head`, which the engine expects. */
export async function convertCheckpoint(folder: string, target: string, signal: AbortSignal): Promise<void> {
  const checkpoint = await readCheckpoint(folder);
  const { config } = checkpoint;
  const heads = config.num_attention_heads;
  const headSize = config.head_dim ?? config.hidden_size / heads;
  const metadata: Metadata = {
    "general.architecture": "llama",
    "general.file_type": MOSTLY_Q8_0,
    "general.quantization_version": 2,
    "llama.vocab_size": config.vocab_size,
    "llama.context_length": config.max_position_embeddings,
    "llama.embedding_length": config.hidden_size,
    "llama.feed_forward_length": config.intermediate_size,
    "llama.block_count": config.num_hidden_layers,
    "llama.attention.head_count": heads,
    "llama.attention.head_count_kv": config.num_key_value_heads ?? heads,
    "llama.attention.key_length": headSize,
    "llama.attention.value_length": headSize,
    "llama.attention.layer_norm_rms_epsilon": { float: config.rms_norm_eps },
    "llama.rope.dimension_count": headSize,
    "llama.rope.freq_base": { float: config.rope_parameters?.rope_theta ?? config.rope_theta ?? 10_000 },
    ...vocabulary(checkpoint),
  };
  const tensors = checkpoint.tensors
    .filter(({ name }) => !name.endsWith("rotary_emb.inv_freq"))
    .map((tensor) => convertTensor(tensor, headSize));
  await writeGguf(target, metadata, tensors, signal);
}

function convertTensor({ name, shape, read }: Tensor, headSize: number): Tensor {
  const [, layer, part = "", kind] = /^(?:model\.layers\.(\d+)\.)?(.+)\.(weight|bias)$/.exec(name) ?? [];
  const known = NAMES[part];
  if (!known) throw new Error(`${name} is no tensor of the Llama architecture.`);
  const rotary = known === "attn_q" || known === "attn_k";
  return {
    name: `${layer === undefined ? "" : `blk.${layer}.`}${known}.${kind}`,
    shape,
    read: rotary ? async () => interleave(await read(), shape[1] ?? 1, headSize) : read,
  };
}

/** `transformers` rotates row i of a head with row i + half, and llama.cpp row 2i with row 2i + 1. */
function interleave(values: Float32Array, columns: number, headSize: number): Float32Array {
  const result = new Float32Array(values.length);
  for (let row = 0; row < values.length / columns; row++) {
    const within = row % headSize;
    const source = row - within + (within >> 1) + (within % 2) * (headSize / 2);
    result.set(values.subarray(source * columns, (source + 1) * columns), row * columns);
  }
  return result;
}

function vocabulary({ config, tokenizer, tokenizerConfig, chatTemplate }: Checkpoint): Metadata {
  const tokens = Array.from({ length: config.vocab_size }, (_, id) => `[PAD${id}]`);
  const types = tokens.map(() => TOKEN.unused);
  const define = (id: number, text: string, type: number): void => {
    if (id >= tokens.length) throw new Error("tokenizer.json has more tokens than config.json's vocab_size.");
    tokens[id] = text;
    types[id] = type;
  };
  for (const [text, id] of Object.entries(tokenizer.model.vocab)) define(id, text, TOKEN.normal);
  for (const { id, content, special } of tokenizer.added_tokens) {
    define(id, content, special ? TOKEN.control : TOKEN.userDefined);
  }
  // The tokenizer's end token closes a turn; the config's may only close a document.
  const named = tokens.indexOf(tokenizerConfig.eos_token ?? "");
  const eos = named >= 0 ? named : [config.eos_token_id].flat()[0];
  if (typeof eos !== "number") throw new Error("it names no end token.");
  return {
    "tokenizer.ggml.model": "gpt2",
    "tokenizer.ggml.pre": preTokenizerName(tokenizer.pre_tokenizer),
    "tokenizer.ggml.tokens": { strings: tokens },
    "tokenizer.ggml.token_type": { integers: types },
    "tokenizer.ggml.merges": { strings: tokenizer.model.merges.map((merge) => [merge].flat().join(" ")) },
    "tokenizer.ggml.bos_token_id": [config.bos_token_id].flat()[0] ?? eos,
    "tokenizer.ggml.eos_token_id": eos,
    "tokenizer.ggml.add_bos_token": tokenizerConfig.add_bos_token ?? false,
    "tokenizer.chat_template": chatTemplate,
  };
}

/** llama.cpp knows pre-tokenizers by name. A wrong guess would quietly worsen the model, so the rest are refused. */
function preTokenizerName(preTokenizer: unknown): string {
  const text = JSON.stringify(preTokenizer ?? null);
  const steps = [...text.matchAll(/"type":"(?!Sequence)(\w+)"/g)].map((match) => match[1]).join(" ");
  const plain = !/"add_prefix_space":true|"use_regex":false|"individual_digits":false/.test(text);
  if (plain && steps === "Digits ByteLevel") return "smollm";
  if (plain && steps === "ByteLevel") return "gpt-2";
  throw new Error("only the SmolLM and GPT-2 pre-tokenizers are converted.");
}
