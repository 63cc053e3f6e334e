// Converts a SmolLM2 or SmolLM3 checkpoint from safetensors to GGUF, since conda-forge's llama.cpp comes without a converter.
// The weights stay in bfloat16, for llama-quantize to shrink.
import { closeSync, openSync, readFileSync, readSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const DESCRIPTION_FILES = ["config.json", "tokenizer.json"];

const ALIGNMENT = 32;
const VALUE = { uint32: 4, int32: 5, float32: 6, bool: 7, string: 8, array: 9 };
const TENSOR = { float32: 0, bfloat16: 30 };
const TOKEN = { normal: 1, control: 3, userDefined: 4 };

/** How llama.cpp splits text into words, by architecture. */
const PRE_TOKENIZERS = { llama: "smollm", smollm3: "smaug-bpe" };

const TENSOR_NAMES: Record<string, string> = {
  embed_tokens: "token_embd",
  norm: "output_norm",
  input_layernorm: "attn_norm",
  post_attention_layernorm: "ffn_norm",
  "self_attn.q_proj": "attn_q",
  "self_attn.k_proj": "attn_k",
  "self_attn.v_proj": "attn_v",
  "self_attn.o_proj": "attn_output",
  "mlp.gate_proj": "ffn_gate",
  "mlp.up_proj": "ffn_up",
  "mlp.down_proj": "ffn_down",
};

interface Tensor {
  name: string;
  shape: number[];
  type: number;
  size: number;
  read(): Buffer;
}

const u32 = (value: number) => Buffer.from(Uint32Array.of(value).buffer);
const u64 = (value: number) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const text = (value: string) => Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)]);
const padding = (size: number) => (ALIGNMENT - (size % ALIGNMENT)) % ALIGNMENT;
const padded = (data: Buffer) => Buffer.concat([data, Buffer.alloc(padding(data.length))]);

const whole = (value: number) => [u32(VALUE.uint32), u32(value)];
const real = (value: number) => [u32(VALUE.float32), Buffer.from(Float32Array.of(value).buffer)];
const word = (value: string) => [u32(VALUE.string), text(value)];
const list = (type: number, items: Buffer[]) => [u32(VALUE.array), u32(type), u64(items.length), Buffer.concat(items)];

export function convertToGguf(checkpoint: string, weights: string[], target: string) {
  const json = (file: string) => JSON.parse(readFileSync(join(checkpoint, file), "utf8"));
  const config = json("config.json");
  const sources = weights.map((file) => openSync(join(checkpoint, file), "r"));
  const tensors = sources.flatMap((source) => tensorsIn(source, config.hidden_size / config.num_attention_heads));
  const metadata = Object.entries(metadataOf(config, json("tokenizer.json")));

  const header = [Buffer.from("GGUF"), u32(3), u64(tensors.length), u64(metadata.length)];
  for (const [key, value] of metadata) header.push(text(key), ...value);
  let offset = 0;
  for (const { name, shape, type, size } of tensors) {
    header.push(text(name), u32(shape.length), ...shape.toReversed().map(u64), u32(type), u64(offset));
    offset += size + padding(size);
  }
  const output = openSync(target, "w");
  writeFileSync(output, padded(Buffer.concat(header)));
  for (const tensor of tensors) writeFileSync(output, padded(tensor.read()));
  for (const file of [output, ...sources]) closeSync(file);
}

function metadataOf(config, { model, added_tokens: added }): Record<string, Buffer[]> {
  const architecture = config.model_type;
  const tokens: string[] = [];
  for (const [token, id] of Object.entries<number>(model.vocab)) tokens[id] = token;
  const types = tokens.map(() => TOKEN.normal);
  for (const { id, content, special } of added) {
    tokens[id] = content;
    // The server leaves control tokens out of a reply, and `<tool_call>` has to be in it.
    types[id] = special ? TOKEN.control : TOKEN.userDefined;
  }
  const merges = model.merges.map((pair: string | string[]) => [pair].flat().join(" "));
  return {
    "general.architecture": word(architecture),
    [`${architecture}.block_count`]: whole(config.num_hidden_layers),
    [`${architecture}.context_length`]: whole(config.max_position_embeddings),
    [`${architecture}.embedding_length`]: whole(config.hidden_size),
    [`${architecture}.feed_forward_length`]: whole(config.intermediate_size),
    [`${architecture}.attention.head_count`]: whole(config.num_attention_heads),
    [`${architecture}.attention.head_count_kv`]: whole(config.num_key_value_heads),
    [`${architecture}.attention.layer_norm_rms_epsilon`]: real(config.rms_norm_eps),
    [`${architecture}.rope.freq_base`]: real(config.rope_theta),
    "tokenizer.ggml.model": word("gpt2"),
    "tokenizer.ggml.pre": word(PRE_TOKENIZERS[architecture]),
    "tokenizer.ggml.tokens": list(VALUE.string, tokens.map(text)),
    "tokenizer.ggml.token_type": list(VALUE.int32, types.map(u32)),
    "tokenizer.ggml.merges": list(VALUE.string, merges.map(text)),
    "tokenizer.ggml.bos_token_id": whole(config.bos_token_id),
    "tokenizer.ggml.eos_token_id": whole(config.eos_token_id),
    "tokenizer.ggml.add_bos_token": [u32(VALUE.bool), Buffer.of(0)],
  };
}

function tensorsIn(source: number, headSize: number): Tensor[] {
  const bytes = (start: number, end: number) => {
    const data = Buffer.alloc(end - start);
    readSync(source, data, 0, data.length, start);
    return data;
  };
  const dataStart = 8 + Number(bytes(0, 8).readBigUInt64LE());
  const { __metadata__, ...index } = JSON.parse(bytes(8, dataStart).toString());
  return Object.entries<any>(index).map(([key, { dtype, shape, data_offsets: range }]) => {
    const [, layer, part] = /^model\.(?:layers\.(\d+)\.)?(.*)\.weight$/.exec(key) ?? [];
    if (dtype !== "BF16" || !TENSOR_NAMES[part]) throw new Error(`Cannot convert the ${dtype} tensor ${key}.`);
    const name = `${layer ? `blk.${layer}.` : ""}${TENSOR_NAMES[part]}.weight`;
    const size = range[1] - range[0];
    const stored = () => bytes(dataStart + range[0], dataStart + range[1]);
    if (shape.length === 1) return { name, shape, type: TENSOR.float32, size: size * 2, read: () => widen(stored()) };
    const read = /[qk]_proj/.test(part) ? () => pairRows(stored(), shape[0], headSize) : stored;
    return { name, shape, type: TENSOR.bfloat16, size, read };
  });
}

/** A bfloat16 is the upper half of a float32. llama.cpp takes its norms in float32 only. */
function widen(data: Buffer) {
  const wide = Buffer.alloc(data.length * 2);
  for (let at = 0; at < data.length; at += 2) data.copy(wide, at * 2 + 2, at, at + 2);
  return wide;
}

/** The checkpoint rotates each row of a head with the one half a head further on. llama.cpp rotates neighbours. */
function pairRows(data: Buffer, rows: number, headSize: number) {
  const width = data.length / rows;
  const paired = Array.from({ length: rows }, (_, row) => {
    const inHead = row % headSize;
    const from = row - inHead + (inHead >> 1) + (inHead % 2) * (headSize / 2);
    return data.subarray(from * width, (from + 1) * width);
  });
  return Buffer.concat(paired);
}
