// Writes GGUF version 3: https://github.com/ggml-org/ggml/blob/master/docs/gguf.md
import { writeFile } from "node:fs/promises";

/** A bare number is an unsigned 32-bit integer. */
export type Metadata = Record<
  string,
  string | number | boolean | { float: number } | { strings: string[] } | { integers: number[] }
>;

export interface Tensor {
  name: string;
  /** Outermost first, as PyTorch has it. */
  shape: number[];
  read(): Promise<Float32Array>;
}

const VALUE = { uint32: 4, int32: 5, float32: 6, bool: 7, string: 8, array: 9 };
const TENSOR = { f32: 0, q8_0: 8 };
const ALIGNMENT = 32;
const BLOCK = 32;
const BLOCK_BYTES = 2 + BLOCK;

/** Matrices are quantised to Q8_0 and the rest stays exact. One tensor is in memory at a time. */
export async function writeGguf(
  path: string,
  metadata: Metadata,
  tensors: Tensor[],
  signal: AbortSignal,
): Promise<void> {
  const entries = Object.entries(metadata);
  const header = [Buffer.from("GGUF"), uint32(3), uint64(tensors.length), uint64(entries.length)];
  for (const [key, value] of entries) header.push(string(key), encodeValue(value));
  let offset = 0;
  for (const tensor of tensors) {
    const { name, shape } = tensor;
    const type = isQuantised(tensor) ? TENSOR.q8_0 : TENSOR.f32;
    header.push(string(name), uint32(shape.length), ...[...shape].reverse().map(uint64), uint32(type), uint64(offset));
    const bytes = shape.reduce((a, b) => a * b) * (isQuantised(tensor) ? BLOCK_BYTES / BLOCK : 4);
    offset += bytes + padding(bytes);
  }
  const padded = (data: Uint8Array): Uint8Array[] => [data, new Uint8Array(padding(data.length))];
  async function* sections(): AsyncIterable<Uint8Array> {
    yield* padded(Buffer.concat(header));
    for (const tensor of tensors) {
      signal.throwIfAborted();
      const values = await tensor.read();
      yield* padded(isQuantised(tensor) ? quantise(values) : new Uint8Array(values.slice().buffer));
    }
  }
  await writeFile(path, sections(), { flush: true });
}

function isQuantised({ shape: [, columns] }: Tensor): boolean {
  return columns !== undefined && columns % BLOCK === 0;
}

function padding(length: number): number {
  return (ALIGNMENT - (length % ALIGNMENT)) % ALIGNMENT;
}

/** Each block is a half-precision scale and 32 signed bytes. */
function quantise(values: Float32Array): Uint8Array {
  const bytes = new Uint8Array((values.length / BLOCK) * BLOCK_BYTES);
  for (let start = 0, out = 0; start < values.length; start += BLOCK) {
    let largest = 0;
    for (let index = start; index < start + BLOCK; index++) {
      largest = Math.max(largest, Math.abs(values[index] as number));
    }
    const scale = toHalf(largest / 127);
    bytes[out++] = scale & 255;
    bytes[out++] = scale >> 8;
    const factor = largest === 0 ? 0 : 127 / largest;
    for (let index = start; index < start + BLOCK; index++) {
      bytes[out++] = Math.floor((values[index] as number) * factor + 0.5);
    }
  }
  return bytes;
}

/** For values of 0 or more. A mantissa that rounds up carries into the exponent by itself. */
function toHalf(value: number): number {
  const exponent = Math.max(-14, Math.floor(Math.log2(value)));
  return ((exponent + 14) << 10) + Math.round(value * 2 ** (10 - exponent));
}

function encodeValue(value: Metadata[string]): Buffer {
  const typed = (type: number, parts: Buffer[]): Buffer => Buffer.concat([uint32(type), ...parts]);
  const array = (type: number, items: Buffer[]): Buffer =>
    typed(VALUE.array, [uint32(type), uint64(items.length), Buffer.concat(items)]);
  if (typeof value === "string") return typed(VALUE.string, [string(value)]);
  if (typeof value === "number") return typed(VALUE.uint32, [uint32(value)]);
  if (typeof value === "boolean") return typed(VALUE.bool, [Buffer.of(Number(value))]);
  if ("float" in value) return typed(VALUE.float32, [Buffer.from(Float32Array.of(value.float).buffer)]);
  return "strings" in value
    ? array(VALUE.string, value.strings.map(string))
    : array(VALUE.int32, value.integers.map(uint32));
}

function uint32(value: number): Buffer {
  const bytes = Buffer.allocUnsafe(4);
  bytes.writeUInt32LE(value);
  return bytes;
}

function uint64(value: number): Buffer {
  const bytes = Buffer.allocUnsafe(8);
  bytes.writeBigUInt64LE(BigInt(value));
  return bytes;
}

function string(value: string): Buffer {
  return Buffer.concat([uint64(Buffer.byteLength(value)), Buffer.from(value)]);
}
