import { hash } from "node:crypto";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";

export const CHATML =
  "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}" +
  "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}";

export const TINY = { width: 64, inner: 96, heads: 4, kvHeads: 2, headSize: 16, theta: 1000, context: 2048 };

/** GPT-2's printable spelling of each byte. A byte's token id is its value. */
function byteSpellings() {
  let next = 256;
  return Array.from({ length: 256 }, (_, byte) => {
    const printable = (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
    return String.fromCodePoint(printable ? byte : next++);
  });
}

/** One layer of seeded random weights, each exact in every stored type. It writes noise, so only a grammar shapes it. */
export function tinyWeights(tied = true) {
  let state = 7;
  const random = () => {
    state = (state * 48_271) % 2_147_483_647;
    return ((state % 255) - 127) / 512;
  };
  const tensor = (...shape: number[]) => ({
    shape,
    values: Float32Array.from({ length: shape.reduce((a, b) => a * b) }, () =>
      shape.length === 1 ? 1 + Math.round(random() * 16) / 16 : random(),
    ),
  });
  const { width, inner, kvHeads, headSize } = TINY;
  const embedding = tensor(264, width);
  // The end token gets a middling logit of 0: it can be drawn, but is never the likeliest.
  embedding.values.fill(0, 259 * width, 260 * width);
  return {
    "model.embed_tokens.weight": embedding,
    "model.layers.0.input_layernorm.weight": tensor(width),
    "model.layers.0.self_attn.q_proj.weight": tensor(width, width),
    "model.layers.0.self_attn.k_proj.weight": tensor(kvHeads * headSize, width),
    "model.layers.0.self_attn.v_proj.weight": tensor(kvHeads * headSize, width),
    "model.layers.0.self_attn.o_proj.weight": tensor(width, width),
    "model.layers.0.post_attention_layernorm.weight": tensor(width),
    "model.layers.0.mlp.gate_proj.weight": tensor(inner, width),
    "model.layers.0.mlp.up_proj.weight": tensor(inner, width),
    "model.layers.0.mlp.down_proj.weight": tensor(width, inner),
    "model.norm.weight": tensor(width),
    ...(tied ? {} : { "lm_head.weight": tensor(264, width) }),
  } as Record<string, { shape: number[]; values: Float32Array }>;
}

function encode(values: Float32Array, dtype: string) {
  if (dtype === "F32") return Buffer.from(values.buffer);
  const half = (bits: number) =>
    bits === 0 ? 0 : ((bits >>> 16) & 0x8000) | ((((bits >>> 23) & 255) - 112) << 10) | ((bits >>> 13) & 1023);
  return Buffer.from(
    Uint16Array.from(new Uint32Array(values.buffer), dtype === "F16" ? half : (bits) => bits >>> 16).buffer,
  );
}

/** The files of a Llama checkpoint, by name. */
export function tinyCheckpoint({ dtype = "BF16", tied = true, template = CHATML, config = {} } = {}) {
  const header: Record<string, object> = { __metadata__: { format: "pt" } };
  let offset = 0;
  const data = Object.entries(tinyWeights(tied)).map(([name, { shape, values }]) => {
    const bytes = encode(values, dtype);
    header[name] = { dtype, shape, data_offsets: [offset, offset + bytes.length] };
    offset += bytes.length;
    return bytes;
  });
  const json = (value: object) => Buffer.from(JSON.stringify(value));
  const length = Buffer.from(BigUint64Array.of(BigInt(json(header).length)).buffer);
  const added = ["<|im_start|>", "<|im_end|>", "<tool_call>", "</tool_call>"];
  return {
    "config.json": json({
      model_type: "llama",
      hidden_size: TINY.width,
      intermediate_size: TINY.inner,
      num_hidden_layers: 1,
      num_attention_heads: TINY.heads,
      num_key_value_heads: TINY.kvHeads,
      max_position_embeddings: TINY.context,
      rope_theta: TINY.theta,
      rms_norm_eps: 1e-5,
      vocab_size: 264,
      ...config,
    }),
    "tokenizer_config.json": json({ chat_template: template, eos_token: "<|im_end|>" }),
    "tokenizer.json": json({
      pre_tokenizer: { type: "ByteLevel", add_prefix_space: false },
      added_tokens: added.map((content, index) => ({ id: 258 + index, content, special: index < 2 })),
      model: {
        type: "BPE",
        vocab: Object.fromEntries([...byteSpellings(), '",', '"}'].map((text, id) => [text, id])),
        merges: ['" ,', ['"', "}"]],
      },
    }),
    "model.safetensors": Buffer.concat([length, json(header), ...data]),
  };
}

/** Serves repositories as the hub does: weights through a redirect that states their SHA-256, the rest with git's id. */
export async function startHub(repositories: Record<string, Record<string, Buffer>>) {
  const hub = {
    url: "",
    requests: [] as string[],
    /** What goes wrong with the weights. */
    fault: null as "corrupt" | "drop" | "drop-once" | "stall" | null,
    ranges: true,
  };
  const server = createServer((request, response) => {
    const { method, url = "", headers } = request;
    hub.requests.push([method, url, headers.range ?? ""].join(" ").trim());
    const [, storage, repository = "", file = ""] = /^(\/storage)?\/(.+)\/resolve\/main\/(.+)$/.exec(url) ?? [];
    const content = repositories[repository]?.[file];
    if (!content) return void response.writeHead(403).end();
    if (file.endsWith(".json")) {
      const etag = hash("sha1", Buffer.concat([Buffer.from(`blob ${content.length}\0`), content]));
      return void response.writeHead(200, { etag: `"${etag}"`, "content-length": content.length }).end(content);
    }
    if (!storage) {
      const linked = { "x-linked-etag": `"${hash("sha256", content)}"`, "x-linked-size": content.length };
      return void response.writeHead(302, { location: `/storage${url}`, ...linked }).end();
    }
    const start = hub.ranges ? Number(headers.range?.match(/\d+/)?.[0] ?? 0) : 0;
    const body = content.subarray(start);
    response.writeHead(start > 0 ? 206 : 200, { etag: `"${"0".repeat(64)}"`, "content-length": body.length });
    if (hub.fault === null) return void response.end(body);
    if (hub.fault === "corrupt") return void response.end(Buffer.from(body).reverse());
    response.write(body.subarray(0, 1000));
    if (hub.fault !== "stall") setTimeout(() => response.destroy(), 100);
    if (hub.fault === "drop-once") hub.fault = null;
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  hub.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return hub;
}
