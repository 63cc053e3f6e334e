import { join } from "node:path";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { embed, type Embedded } from "../../../host/provider/embeddings.ts";
import type { Session } from "../../../host/suite.ts";
import type { Finding } from "../../../base/systems.ts";
import { afterCall, type Breaker, restLeft } from "../decide/breaker.ts";
import { ends } from "../decide/excerpt.ts";
import type { SkillCard } from "../search/catalogue.ts";
import { agree, type Closeness, MeaningIndex, promptText, SMALL_TALK, skillText } from "./closeness.ts";
import { VectorCache } from "./vector-cache.ts";

const BATCH = 32;
/** A text that a server refuses is halved, down to this length. */
const SHORTEST_TEXT = 120;
/** A local server may have to load the model, and then embeds on the CPU. */
const BATCH_TIMEOUT_MS = 120_000;
const CHECK_TIMEOUT_MS = 5000;
const PROMPT_TIMEOUT_MS = 1500;
const [PROBE] = SMALL_TALK;

/** Search by meaning, with the user's embedding model. Whenever it has no answer, words decide alone. */
export class MeaningSearch {
  readonly #session: Session;
  readonly #model: string;
  readonly #cache: VectorCache;
  #indexed: { skills: readonly SkillCard[]; index: MeaningIndex } | undefined;
  /** The length of the model's vectors. It is set once the cache is known to be this model's. */
  #axes: number | undefined;
  #filling = false;
  #breaker: Breaker = { kind: "sound" };
  #failure: string | undefined;
  #indexFailure: string | undefined;

  constructor(session: Session, model: string) {
    this.#session = session;
    this.#model = model;
    this.#cache = new VectorCache(join(getAgentDir(), "sidekicks", "embeddings"), model);
  }

  /** Whether the last call failed. */
  get isFailing(): boolean {
    return this.#failure !== undefined;
  }

  describe(): string {
    const state = this.#failure
      ? `failing, so words decide. ${this.#failure}`
      : this.#filling && "embedding the skills";
    return state ? `${this.#model}: ${state}` : this.#model;
  }

  /** The index of these skills, if it is ready. If not, what it lacks is embedded in the background. */
  prepare(skills: readonly SkillCard[]): MeaningIndex | undefined {
    if (this.#indexed?.skills === skills) return this.#indexed.index;
    const texts = [...SMALL_TALK, ...skills.map(skillText)];
    const vectors = texts.flatMap((text) => this.#cached(text) ?? []);
    if (vectors.length === texts.length) {
      const index = new MeaningIndex(vectors.slice(SMALL_TALK.length), vectors.slice(0, SMALL_TALK.length));
      return (this.#indexed = { skills, index }).index;
    }
    if (this.#filling || this.#isResting) return undefined;
    this.#filling = true;
    this.#session.scope.task(() => this.#fill(texts).finally(() => (this.#filling = false)));
    return undefined;
  }

  async compare(skills: readonly SkillCard[], prompt: string, signal?: AbortSignal): Promise<Closeness | undefined> {
    const index = this.prepare(skills);
    if (!index || this.#isResting || !prompt.trim()) return undefined;
    const [vector] = (await this.#embed([promptText(prompt)], PROMPT_TIMEOUT_MS, signal)) ?? [];
    if (!vector || vector.length === this.#axes) return vector && index.compare(vector);
    // The server now runs another model.
    this.#axes = this.#indexed = undefined;
    return undefined;
  }

  /** Tries the model now, unless it has failed on the skills, which one short text would not show. */
  async check(): Promise<Finding[]> {
    if (!this.#filling && !this.#indexFailure) await this.#embed([PROBE], CHECK_TIMEOUT_MS);
    const failure = this.#failure ?? this.#indexFailure;
    if (!failure) return [];
    const problem = `Scout cannot use the embedding model ${this.#model}, so words alone decide. ${failure}`;
    return [{ problem, fix: 'Start its server, or correct "scout.embeddingModel" and /reload.' }];
  }

  get #isResting(): boolean {
    return restLeft(this.#breaker, this.#session.clock.now()) > 0;
  }

  #cached(text: string): Float32Array | undefined {
    const vector = this.#cache.get(text);
    return vector?.length === this.#axes ? vector : undefined;
  }

  async #fill(texts: readonly string[]): Promise<void> {
    if (this.#axes === undefined && !(await this.#openCache())) return;
    const missing = [...new Set(texts)].filter((text) => !this.#cached(text));
    while (missing.length > 0) {
      const batch = missing.splice(0, BATCH);
      const vectors = await this.#embed(batch, BATCH_TIMEOUT_MS);
      this.#indexFailure = this.#failure;
      if (!vectors) return;
      await this.#cache.add(batch, vectors);
    }
  }

  /** llama.cpp serves whichever model it was started with, under any name, so one text is embedded anew to tell. */
  async #openCache(): Promise<boolean> {
    const [vectors] = await Promise.all([this.#embed([PROBE], BATCH_TIMEOUT_MS), this.#cache.load()]);
    const [fresh] = vectors ?? [];
    if (!fresh) return false;
    const kept = this.#cache.get(PROBE);
    if (!kept || !agree(kept, fresh)) {
      await this.#cache.clear();
      await this.#cache.add([PROBE], [fresh]);
    }
    this.#axes = fresh.length;
    return true;
  }

  async #embed(texts: readonly string[], timeoutMs: number, signal?: AbortSignal): Promise<Float32Array[] | undefined> {
    const result = await this.#withinLimits(texts, this.#session.clock.now() + timeoutMs, signal);
    this.#breaker = afterCall(this.#breaker, result, this.#session.clock.now());
    if (result.kind !== "cancelled") this.#failure = result.kind === "failed" ? result.detail : undefined;
    return result.kind === "answered" ? result.vectors : undefined;
  }

  /** Servers do not tell their limits. One that refuses is sent half as many texts, or half of a single text. */
  async #withinLimits(texts: readonly string[], deadline: number, signal?: AbortSignal): Promise<Embedded> {
    const timeoutMs = deadline - this.#session.clock.now();
    const result = await embed(this.#session, { billTo: "scout", model: this.#model, texts, timeoutMs, signal });
    if (result.kind !== "failed" || !result.maybeTooLarge) return result;
    const [text = ""] = texts;
    if (texts.length === 1) {
      const shorter = ends(text, 2 * Math.floor(text.length / 4));
      return text.length > SHORTEST_TEXT ? this.#withinLimits([shorter], deadline, signal) : result;
    }
    const half = Math.ceil(texts.length / 2);
    const first = await this.#withinLimits(texts.slice(0, half), deadline, signal);
    if (first.kind !== "answered") return first;
    const second = await this.#withinLimits(texts.slice(half), deadline, signal);
    return second.kind === "answered" ? { ...second, vectors: [...first.vectors, ...second.vectors] } : second;
  }
}
