import { createHash } from "node:crypto";
import { appendFile, mkdir, readFile, rm } from "node:fs/promises";
import { dirname, join } from "node:path";

/** A text's digest, and its vector in base 64. A line that a crash cut short lacks the full stop. */
const LINE = /^([\w-]+) ([\w+/=]+)\.$/gm;

/** One model's embeddings, by the text. The file only spares requests, so a disk that fails is no error. */
export class VectorCache {
  readonly #file: string;
  readonly #vectors = new Map<string, Float32Array>();

  constructor(folder: string, model: string) {
    this.#file = join(folder, `${digest(model)}.txt`);
  }

  async load(): Promise<void> {
    const text = await readFile(this.#file, "latin1").catch(() => "");
    for (const [, key = "", encoded = ""] of text.matchAll(LINE)) {
      const { buffer } = Uint8Array.from(Buffer.from(encoded, "base64"));
      if (buffer.byteLength % 4 === 0) this.#vectors.set(key, new Float32Array(buffer));
    }
  }

  get(text: string): Float32Array | undefined {
    return this.#vectors.get(digest(text));
  }

  /** It only appends, so that several Pis can share the file. */
  async add(texts: readonly string[], vectors: readonly Float32Array[]): Promise<void> {
    const lines = vectors.map((vector, position) => {
      const key = digest(texts[position] ?? "");
      this.#vectors.set(key, vector);
      return `\n${key} ${Buffer.from(vector.buffer).toString("base64")}.`;
    });
    await mkdir(dirname(this.#file), { recursive: true })
      .then(() => appendFile(this.#file, lines.join("")))
      .catch(() => {});
  }

  async clear(): Promise<void> {
    this.#vectors.clear();
    await rm(this.#file, { force: true }).catch(() => {});
  }
}

function digest(text: string): string {
  return createHash("sha256").update(text).digest("base64url").slice(0, 22);
}
