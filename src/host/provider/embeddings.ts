// Pi 0.99.1 to 1.10.0 has no API for embeddings. This calls a provider's OpenAI-compatible endpoint, with Pi's credentials.
import type { Api, AssistantMessage, Model } from "@earendil-works/pi-ai";
import { isObject } from "../../base/json.ts";
import { modelId } from "../../base/models.ts";
import type { SystemName } from "../../base/systems.ts";
import { noUsage, usageKind } from "../../base/usage.ts";
import { findNamed } from "../../base/text/names.ts";
import { errorText } from "../../base/text/plain.ts";
import type { Session } from "../suite.ts";
import { describeFailure, readFailure } from "./failure.ts";

interface EmbeddingCall {
  billTo: SystemName;
  /** `provider/model-id`. The id need not be in Pi's catalogue. */
  model: string;
  texts: readonly string[];
  timeoutMs: number;
  signal?: AbortSignal;
}

/** `detail` is in full sentences, and `until` is the end of a stated limit. With `maybeTooLarge`, less may succeed. */
export type Embedded =
  | { kind: "answered"; vectors: Float32Array[] }
  | { kind: "cancelled" }
  | { kind: "failed"; detail: string; until?: number; maybeTooLarge?: boolean };

/** For the providers whose address in Pi may be that of another API than the OpenAI-compatible one. */
const COMPATIBLE_PATHS: Record<string, string> = {
  mistral: "/v1",
  google: "/openai",
  fireworks: "/v1",
  "vercel-ai-gateway": "/v1",
};
/** Servers word their limits in many ways, and llama.cpp gives its own as a 500. */
const TOO_LARGE_STATUSES = [400, 413, 422];
const TOO_LARGE = /too (?:large|long|many)/i;

/** Gives one vector for each text, and counts the tokens. It never throws, and ends by its deadline. */
export function embed(session: Session, call: EmbeddingCall): Promise<Embedded> {
  const { scope } = session;
  const done = new AbortController();
  const cancellation = AbortSignal.any([scope.signal, done.signal, ...(call.signal ? [call.signal] : [])]);
  const deadline = scope
    .sleep(call.timeoutMs, cancellation)
    .then((): Embedded => (cancellation.aborted ? { kind: "cancelled" } : failed("It did not answer in time.")));
  const answer = request(session, call, cancellation).catch((error: unknown): Embedded => {
    if (cancellation.aborted) return { kind: "cancelled" };
    return failed(`The request failed: ${errorText((error instanceof Error && error.cause) || error)}.`);
  });
  return Promise.race([answer, deadline]).finally(() => done.abort());
}

async function request(session: Session, call: EmbeddingCall, signal: AbortSignal): Promise<Embedded> {
  const { ctx, clock, entries } = session;
  const model = modelOf(session, call.model);
  if (!model) return failed(`Pi has no provider "${call.model.split("/")[0]}".`);
  const auth = await ctx.modelRegistry.getApiKeyAndHeaders(model);
  if (!auth.ok) return failed(`${auth.error}. Check the credentials with /login.`);
  const headers = new Headers({ "content-type": "application/json" });
  if (auth.apiKey) headers.set("authorization", `Bearer ${auth.apiKey}`);
  for (const [name, value] of Object.entries({ ...model.headers, ...auth.headers })) {
    if (typeof value === "string") headers.set(name, value);
    else headers.delete(name);
  }
  const base = (auth.baseUrl ?? model.baseUrl).replace(/\/+$/, "");
  const path = COMPATIBLE_PATHS[model.provider] ?? "";
  const url = `${base.endsWith(path) ? base : base + path}/embeddings`;
  const body = JSON.stringify({ model: model.id, input: call.texts });
  const response = await fetch(url, { method: "POST", headers, body, signal });
  const text = await response.text();
  if (!response.ok) {
    const message = { stopReason: "error", errorMessage: text, usage: noUsage() } as AssistantMessage;
    const http = { status: response.status, headers: Object.fromEntries(response.headers) };
    const failure = readFailure(message, clock.now(), http);
    return {
      ...failed(describeFailure(failure, clock.now())),
      until: failure.kind === "limited" ? failure.until : undefined,
      maybeTooLarge: TOO_LARGE_STATUSES.includes(response.status) || (response.status === 500 && TOO_LARGE.test(text)),
    };
  }
  const { tokens, vectors } = readReply(text);
  // A server that reports no usage is taken at Pi's four characters a token.
  const input = tokens ?? Math.ceil(call.texts.join("").length / 4);
  const cost = (input * model.cost.input) / 1e6;
  const usage = { ...noUsage(), input, totalTokens: input, cost: { ...noUsage().cost, input: cost, total: cost } };
  entries.usage({ kind: usageKind(call.billTo), provider: model.provider, model: model.id, usage });
  const whole =
    vectors.length === call.texts.length && vectors.every(({ length }) => length > 0 && length === vectors[0]?.length);
  return whole ? { kind: "answered", vectors } : failed("The reply did not hold one embedding for each text.");
}

/** A model that Pi does not list has its provider's address, and no price. */
function modelOf({ ctx: { modelRegistry } }: Session, reference: string): Model<Api> | undefined {
  const all = modelRegistry.getAll();
  const listed = findNamed(all, reference, modelId);
  if (listed) return listed;
  const [name = "", ...id] = reference.split("/");
  const sibling = findNamed(all, name, (model) => model.provider);
  const provider = sibling?.provider ?? name.toLowerCase();
  const baseUrl = modelRegistry.getProvider(provider)?.baseUrl ?? sibling?.baseUrl;
  if (!baseUrl) return undefined;
  return {
    provider,
    id: id.join("/"),
    api: "openai-completions",
    baseUrl,
    cost: noUsage().cost,
  } as unknown as Model<Api>;
}

function readReply(text: string): { tokens: number | undefined; vectors: Float32Array[] } {
  let reply: unknown;
  try {
    reply = JSON.parse(text);
  } catch {
    return { tokens: 0, vectors: [] };
  }
  const { data, usage } = isObject(reply) ? reply : { data: undefined, usage: undefined };
  const tokens = isObject(usage) ? (usage.prompt_tokens ?? usage.total_tokens) : undefined;
  const vectors = (Array.isArray(data) ? data.filter(isObject) : [])
    .sort((a, b) => Number(a.index ?? 0) - Number(b.index ?? 0))
    .map(({ embedding }) =>
      Float32Array.from(Array.isArray(embedding) && embedding.every(Number.isFinite) ? embedding : []),
    );
  return { tokens: typeof tokens === "number" ? tokens : undefined, vectors };
}

function failed(detail: string): Embedded & { kind: "failed" } {
  return { kind: "failed", detail };
}
