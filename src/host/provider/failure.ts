// The one reading of a failed response, for main requests and side calls.
import {
  type AssistantMessage,
  isContextOverflow,
  isRetryableAssistantError,
  type ProviderResponse,
} from "@earendil-works/pi-ai";
import { timeOfDay } from "../../base/text/format.ts";
import { clip, oneLine } from "../../base/text/plain.ts";
import { statedTime } from "./stated-time.ts";

type Cause = { cause: string } & (
  | { kind: "limited"; /** When the provider says to try again, in milliseconds since 1970. */ until: number }
  | { kind: "passing" | "out-of-credit" | "not-authorised" | "overflow" | "permanent" }
);

/**
 * `cause` is a few words for a status line, such as "usage limit". A limit whose end is not stated is `passing`.
 * `summary` is a sentence of our own, and `detail` is the provider's: one safe line without its JSON, or empty.
 */
export type ProviderFailure = Cause & { status: number | undefined; summary: string; detail: string };

const SUMMARIES: Record<string, string> = {
  "usage limit": "The provider's usage limit has been reached",
  "rate limit": "The provider's rate limit has been reached",
  overloaded: "The provider is overloaded",
  "server error": "The provider had a server error",
  "connection failed": "The connection to the provider failed",
  "timed out": "The provider did not answer in time",
  "invalid tool call": "The model wrote a tool call that the provider could not use",
  "out of credit": "The account with the provider is out of credit",
  "not authorised": "The provider did not accept the credentials",
  "context overflow": "The request does not fit the model's context window",
  "request rejected": "The provider rejected the request",
  "file error": "Pi could not read or write a file",
};

const USAGE_LIMIT = /usage.?limit|(?:daily|weekly|monthly|today's) .*(?:limit|allowance)|per.?day|"code":\s*"?1308\b/i;
const RATE_LIMIT = /rate.?limit|too many requests|throttl|resource.?exhausted|quota exceeded/i;
const NO_CREDIT =
  /insufficient.?(?:quota|credit|balance|funds)|credit balance|(?:out of|more|no|enough) (?:credits?|budget)|payment required/i;
/** OpenRouter's 402 while running requests have reserved the balance. It is free again when they end. */
const CREDIT_RESERVED = /in.flight.(?:budget|requests)/i;
/** The request was sound, and the model's next attempt may be too. Some providers send this as a 400. */
const INVALID_CALL =
  /malformed_(?:function|tool|model|response)|(?:unexpected|too_many)_tool_call|tool_use_failed|tool call validation failed|failed to call a function|(?:error parsing|failed to parse) tool call|model produced invalid/i;
const BAD_KEY =
  /(?:invalid|incorrect|missing|no|expired).{0,12}(?:api.?key|access token|credentials)|api.?key.{0,12}(?:invalid|not valid|expired)|unauthori[sz]ed|authentication.?(?:error|failed)|invalid_grant/i;
/** These come as a 429, but no wait helps. */
const NEVER_ALLOWED = /\blimit: 0\b|is not available on the .* plan|usage_not_included|request too large for/i;
const CONNECTION = /connect|network|socket|fetch failed|ENOTFOUND|EAI_AGAIN|EPIPE|terminated|stream|ended/i;
/** Pi ends a response with the error of its own write to the session. */
const FILE_ERROR = /^E(?:NOENT|NOTDIR|NOSPC|DQUOT|FBIG|ACCES|PERM|ROFS|IO|ISDIR): /;
const DETAIL_CHARS = 300;
/** A reset that has only just passed, or a clock that runs ahead, must not cause retries without a pause. */
const LEAST_WAIT_MS = 1000;
/** Anthropic words a subscription's window as it words a limit per minute. */
const LONGEST_RATE_LIMIT_MS = 5 * 60_000;
const HTTP_DIAGNOSTIC = "sidekicks_http_response";

/**
 * Reads a response whose `stopReason` is `error`. For a main request pass `session.mainResponse` as `http`. A side
 * call's response carries its own.
 */
export function readFailure(response: AssistantMessage, now: number, http = httpOf(response)): ProviderFailure {
  const text = response.errorMessage ?? "";
  // A stream that fails halfway began with a 200, whose headers say nothing about the failure.
  const refusal = http && http.status >= 400 ? http : undefined;
  const status = refusal?.status ?? statusIn(text);
  const until = statedTime(text, refusal?.headers ?? {}, now);
  const cause = classify(response, status, until && Math.max(until, now + LEAST_WAIT_MS), now);
  const summary = `${SUMMARIES[cause.cause]}${status ? ` (HTTP ${status})` : ""}.`;
  return { ...cause, status, summary, detail: clip(oneLine(providerWords(text)).trim(), DETAIL_CHARS) };
}

/** Whether the same request can succeed later, with nothing done by the user. */
export function canRetry({ kind }: ProviderFailure): boolean {
  return kind === "limited" || kind === "passing";
}

/** The whole failure for the user: what happened, the provider's words, and what to do where that is certain. */
export function describeFailure(failure: ProviderFailure, now: number): string {
  const said = failure.detail && `It said: ${failure.detail.replace(/(?<![.!?…])$/, ".")}`;
  const advice =
    failure.kind === "limited"
      ? `Try again at ${timeOfDay(failure.until, now)}.`
      : failure.kind === "not-authorised" && "Check them with /login.";
  return [failure.summary, said, advice].filter(Boolean).join(" ");
}

/** Keeps the status and the headers with a side call's failed response, for `readFailure`. */
export function withHttp(response: AssistantMessage, { status, headers }: ProviderResponse): AssistantMessage {
  const diagnostic = { type: HTTP_DIAGNOSTIC, timestamp: response.timestamp, details: { status, headers } };
  return { ...response, diagnostics: [...(response.diagnostics ?? []), diagnostic] };
}

function httpOf({ diagnostics }: AssistantMessage): ProviderResponse | undefined {
  return diagnostics?.find(({ type }) => type === HTTP_DIAGNOSTIC)?.details as ProviderResponse | undefined;
}

function classify(
  response: AssistantMessage,
  status: number | undefined,
  until: number | undefined,
  now: number,
): Cause {
  const text = response.errorMessage ?? "";
  const waitFor = (cause: string): Cause => (until ? { kind: "limited", cause, until } : { kind: "passing", cause });
  if (FILE_ERROR.test(text)) return { kind: "passing", cause: "file error" };
  // This comes early, because the error may quote whatever the model wrote.
  if (INVALID_CALL.test(text)) return { kind: "passing", cause: "invalid tool call" };
  if (status !== 429 && isContextOverflow(response)) return { kind: "overflow", cause: "context overflow" };
  if (NEVER_ALLOWED.test(text)) return { kind: "permanent", cause: "request rejected" };
  if (CREDIT_RESERVED.test(text)) return waitFor("rate limit");
  if (status === 402 || (NO_CREDIT.test(text) && !until)) return { kind: "out-of-credit", cause: "out of credit" };
  if (USAGE_LIMIT.test(text)) return waitFor("usage limit");
  if (status === 429) return waitFor(until && until - now > LONGEST_RATE_LIMIT_MS ? "usage limit" : "rate limit");
  if (status === 529 || (status === 503 && /overload/i.test(text))) return waitFor("overloaded");
  if (status === 408) return waitFor("timed out");
  if (status && status >= 500 && status !== 501 && !/jinja|chat template/i.test(text)) return waitFor("server error");
  if (status === 401 || status === 403 || BAD_KEY.test(text)) {
    return { kind: "not-authorised", cause: "not authorised" };
  }
  // The status outranks the text: OpenRouter words a permanent 400 as it words a passing 429.
  if (status) return { kind: "permanent", cause: "request rejected" };
  if (RATE_LIMIT.test(text)) return waitFor("rate limit");
  if (/overload/i.test(text)) return waitFor("overloaded");
  if (/timed? ?out/i.test(text)) return waitFor("timed out");
  if (isRetryableAssistantError(response)) return waitFor(CONNECTION.test(text) ? "connection failed" : "server error");
  return { kind: "permanent", cause: "request rejected" };
}

/** Pi's providers put the status first, as "429 …" or "OpenAI API error (429): …". Gemini has it in the body. */
function statusIn(text: string): number | undefined {
  const match = /^(?:[\w -]{1,40} \()?([45]\d\d)\b/.exec(text) ?? /\\?"code\\?":\s*([45]\d\d)\b/.exec(text);
  return match ? Number(match[1]) : undefined;
}

/** Gateways wrap the provider's JSON in their own, as a string. The innermost message says the most. */
function providerWords(text: string): string {
  const fields = [
    ...text.matchAll(/"(?:message|detail|error|raw)"\s*:\s*("(?:[^"\\\p{Cc}]|\\["\\/bfnrt]|\\u[\da-f]{4})*")/giu),
  ];
  const inner = fields.map(([, quoted = '""']) => providerWords(JSON.parse(quoted) as string)).findLast(Boolean);
  const prose = text.split(/\[?\{\s*"|<!doctype|<html/i)[0] ?? "";
  return inner ?? prose.replace(/^(?:(?:[\w -]{1,40} \()?[45]\d\d\b\)?:? ?)+(?:status code \(no body\))?/, "").trim();
}
