// Has a model write the example prompts that skills lack.
import { type Api, clampThinkingLevel, type Model } from "@earendil-works/pi-ai";
import { errorText } from "../../../base/text/plain.ts";
import type { Spend } from "../../../base/usage.ts";
import { describeFailure, readFailure } from "../../../host/provider/failure.ts";
import { type SideCallHost, streamSide } from "../../../host/provider/side-call.ts";
import {
  exampleRequest,
  EXAMPLES_PER_LANGUAGE,
  readExamples,
  type SkillContent,
  SKILLS_PER_REQUEST,
} from "./example-request.ts";
import type { ExampleStore } from "./example-store.ts";

/** What one request asks for. */
export interface ExampleBatch {
  skills: SkillContent[];
  languages: string[];
}

export interface LearningResult {
  /** The skills that now have every language. */
  learned: number;
  cost: number;
  /** Why it ended early, in full sentences, unless the user stopped it. */
  problem?: string;
}

export interface LearningJob {
  batches: readonly ExampleBatch[];
  model: Model<Api>;
  store: ExampleStore;
  signal: AbortSignal;
  /** Waits for a rate limit to pass, or for `signal`. */
  wait(ms: number): Promise<void>;
}

const CHARS_PER_TOKEN = 4;
/** With its share of the JSON around it. */
const TOKENS_PER_EXAMPLE = 28;
/** The output cap against the expected reply. It leaves room for thinking that cannot be switched off. */
const OUTPUT_HEADROOM = 3;
/** The most that one skill adds to a request. */
const TOKENS_PER_SKILL = 500;
const PARALLEL_REQUESTS = 3;
const REQUEST_TIMEOUT_MS = 600_000;
/** A large catalogue is likely to meet a limit per minute. Each request waits for one this many times. */
const RATE_LIMIT_WAITS = 3;
const UNSTATED_WAIT_MS = 30_000;
const NO_EXAMPLES = "The model did not answer with the examples asked for. --model names another.";

/** The requests for what `store` lacks, each small enough for the model. */
export function missingBatches(
  skills: readonly SkillContent[],
  languages: readonly string[],
  store: ExampleStore,
  model: Model<Api>,
): ExampleBatch[] {
  const groups = new Map<string, ExampleBatch[]>();
  for (const skill of skills) {
    const missing = missingLanguages(skill, languages, store);
    if (missing.length === 0) continue;
    const batches = groups.get(missing.join()) ?? [];
    groups.set(missing.join(), batches);
    const last = batches.at(-1);
    if (last && last.skills.length < batchSize(missing, model)) last.skills.push(skill);
    else batches.push({ skills: [skill], languages: missing });
  }
  return [...groups.values()].flat();
}

export function missingLanguages(skill: SkillContent, languages: readonly string[], store: ExampleStore): string[] {
  const examples = store.of(skill);
  return languages.filter((language) => !Object.hasOwn(examples, language));
}

export function estimateSpend(batches: readonly ExampleBatch[], { cost }: Model<Api>): Spend {
  let input = 0;
  let output = 0;
  for (const { skills, languages } of batches) {
    input += exampleRequest(skills, languages).length / CHARS_PER_TOKEN;
    output += skills.length * replyTokens(languages);
  }
  return { tokens: Math.round(input + output), cost: (input * cost.input + output * cost.output) / 1e6 };
}

/** Stores each reply as it comes, and what a reply holds when it is cut short. After a failure it starts no request. */
export async function learnExamples(
  host: SideCallHost,
  job: LearningJob,
  onProgress: (result: LearningResult) => void,
): Promise<LearningResult> {
  const { model, store, signal } = job;
  const waiting = [...job.batches];
  const result: LearningResult = { learned: 0, cost: 0 };

  const ask = async (batch: ExampleBatch, waits = 0): Promise<string | undefined> => {
    const { skills, languages } = batch;
    const response = await streamSide(host, {
      billTo: "scout",
      model,
      thinking: clampThinkingLevel(model, "off"),
      context: {
        messages: [{ role: "user", content: exampleRequest(skills, languages), timestamp: host.clock.now() }],
      },
      options: {
        maxTokens: Math.min(model.maxTokens, OUTPUT_HEADROOM * SKILLS_PER_REQUEST * replyTokens(languages)),
        cacheRetention: "none",
      },
      timeoutMs: REQUEST_TIMEOUT_MS,
      signal,
    }).result();
    result.cost += response.usage.cost.total;
    const text = response.content.map((block) => (block.type === "text" ? block.text : "")).join("");
    const written = readExamples(text, skills, languages);
    try {
      for (const [skill, examples] of written) {
        store.add(skill, examples);
        if (missingLanguages(skill, languages, store).length === 0) result.learned++;
      }
    } catch (error) {
      return `The examples could not be saved: ${errorText(error)}.`;
    }
    const now = host.clock.now();
    if (response.stopReason !== "error") return written.size > 0 || signal.aborted ? undefined : NO_EXAMPLES;
    const failure = readFailure(response, now);
    if (failure.cause !== "rate limit" || written.size > 0 || waits === RATE_LIMIT_WAITS)
      return describeFailure(failure, now);
    await job.wait(failure.kind === "limited" ? failure.until - now : UNSTATED_WAIT_MS);
    return signal.aborted || result.problem ? undefined : ask(batch, waits + 1);
  };
  const askUpTo = async (most: number): Promise<void> => {
    for (
      let asked = 0, batch;
      asked < most && !signal.aborted && !result.problem && (batch = waiting.shift());
      asked++
    ) {
      const problem = await ask(batch);
      result.problem ??= problem;
      onProgress(result);
    }
  };

  // The first goes alone, so that a model which cannot do this costs one request.
  await askUpTo(1);
  await Promise.all(Array.from({ length: PARALLEL_REQUESTS }, () => askUpTo(Infinity)));
  return result;
}

function replyTokens(languages: readonly string[]): number {
  return languages.length * EXAMPLES_PER_LANGUAGE * TOKENS_PER_EXAMPLE;
}

function batchSize(languages: readonly string[], { maxTokens, contextWindow }: Model<Api>): number {
  const reply = replyTokens(languages);
  return Math.floor(
    Math.min(SKILLS_PER_REQUEST, maxTokens / (1.5 * reply), contextWindow / (TOKENS_PER_SKILL + 2 * reply)),
  );
}
