import type { AgentTool } from "@earendil-works/pi-agent-core";
import type { AssistantMessage, ToolCall, Usage } from "@earendil-works/pi-ai";
import { type ProviderFailure, readFailure } from "../../../host/provider/failure.ts";
import { type SideCall, type SideCallHost, streamSide, TIMED_OUT } from "../../../host/provider/side-call.ts";
import { sideCallHost } from "../../../host/provider/side-call-host.ts";
import type { Session, Suite } from "../../../host/suite.ts";
import { dollars, timeOfDay } from "../../../base/text/format.ts";
import type { Boundary } from "../../shared/read-only/boundary.ts";
import { createConfinedTools, describeCall } from "../../shared/read-only/tools.ts";
import { noUsage, sumUsage } from "../../../base/usage.ts";
import { type OracleAnswer, type Failed, failed, type InvestigationEnd, requestFailed } from "./outcome.ts";
import { LONGEST_REPORT, outputCap, type OraclePolicy } from "./policy.ts";
import { noteVersions } from "./file-versions.ts";
import { CORRECTIONS, FINAL_REQUEST } from "./prompts.ts";
import { recoveryFrom } from "./recovery.ts";
import { callsOf, isAfterword, isAnnouncement, readsAsReport, type UnusableReply, wordsOf } from "./replies.ts";
import type { Oracle } from "../settings.ts";
import { runCall, toolFor } from "../../shared/read-only/run-call.ts";
import { tokensIn } from "../../shared/read-only/tokens.ts";
import { condense, hasToolResults, tell, type Transcript } from "./transcript.ts";

export interface Progress {
  oracle: Oracle;
  requests: number;
  tools: number;
  /** Of every response so far, the one under way included. */
  usage: Usage;
  /** Such as "reading src/cart.ts". */
  activity: string;
}

export interface InvestigationJob {
  oracle: Oracle;
  fallback?: Oracle;
  policy: OraclePolicy;
  boundary: Boundary;
  /** It ends in the question. However the investigation ends, it is left fit to go on from. */
  transcript: Transcript;
  billTo: SideCall["billTo"];
  signal: AbortSignal;
  /** In dollars. */
  maxCost?: number;
  /** For a final message that must be a verdict. */
  isVerdict?: (text: string) => boolean;
  /** May abort `signal`, and the request is then not sent. */
  beforeRequest?: () => void;
  onProgress?: (progress: Progress) => void;
}

/** With this much time left the next request is the last, and with the lesser a slow one makes way for it. */
const CLOSING_MS = { next: 5 * 60_000, now: 2 * 60_000 };
/** Shares of the context window: where the next request is the last, and what a condensed transcript may take. */
const CONTEXT = { closing: 0.7, condensed: 0.4 };
/** Pi keeps 4,096 tokens of the window free, and the report needs as many again. */
const REPORT_ROOM_TOKENS = 8192;

/** Runs a read-only agent in memory, to its final message or to a failure. */
export function investigate(suite: Suite, job: InvestigationJob): Promise<InvestigationEnd> {
  return new Investigation(suite, job).run();
}

class Investigation {
  readonly #host: SideCallHost;
  readonly #session: Session;
  readonly #cancelled: AbortSignal;
  readonly #job: InvestigationJob;
  readonly #endsAt: number;
  readonly #timeUp = new AbortController();
  readonly #signal: AbortSignal;
  readonly #filesRead = new Set<unknown>();
  #progress: Progress;
  #tools: AgentTool[];
  #lastCost = 0;
  /** Failed requests, and replies that could not be used, since the last of the other kind. */
  #inARow = { failures: 0, slips: 0 };
  /** Set once the model has been told to write its final message. */
  #closing: Pick<OracleAnswer, "limit" | "interruption"> | undefined;
  #takeover: OracleAnswer["takeover"];
  /** The latest text that could serve as a report, should no better one come. */
  #draft = "";

  constructor(suite: Suite, job: InvestigationJob) {
    this.#host = sideCallHost(suite);
    this.#session = suite.session;
    this.#job = job;
    this.#endsAt = suite.session.clock.now() + job.policy.minutes * 60_000;
    this.#cancelled = AbortSignal.any([suite.session.scope.signal, job.signal]);
    this.#signal = AbortSignal.any([this.#cancelled, this.#timeUp.signal]);
    this.#progress = { oracle: job.oracle, requests: 0, tools: 0, usage: noUsage(), activity: "" };
    this.#tools = this.#toolsOf(job.oracle);
  }

  async run(): Promise<InvestigationEnd> {
    const stopTimer = this.#session.scope.after(this.#msLeft, () => this.#timeUp.abort());
    try {
      for (;;) {
        const outcome = await this.#step();
        if (outcome) return outcome;
      }
    } finally {
      stopTimer();
    }
  }

  get #msLeft(): number {
    return this.#endsAt - this.#session.clock.now();
  }

  /** Whether the request that was just sent may be followed by a retry or a correction. */
  get #mayAskAgain(): boolean {
    const { countsRetries, requests } = this.#job.policy;
    return !countsRetries || this.#progress.requests < requests;
  }

  /** Whether there is work that a report has to be written from before time or context runs out. */
  get #hasWorkToSave(): boolean {
    return this.#job.policy.salvages && hasToolResults(this.#job.transcript);
  }

  async #step(): Promise<InvestigationEnd | undefined> {
    if (!this.#signal.aborted) this.#job.beforeRequest?.();
    if (this.#cancelled.aborted) return { kind: "cancelled" };
    if (this.#signal.aborted || this.#msLeft <= 0) {
      return this.#giveUp(
        failed(`The oracle reached the limit of ${this.#job.policy.minutes} minutes without a report.`),
      );
    }
    const reply = await this.#request();
    if (this.#signal.aborted || reply.errorMessage === TIMED_OUT) {
      if (readsAsReport(wordsOf(reply))) this.#draft = wordsOf(reply);
      // The last request has all the time that is left, and so has every request that nothing could follow.
      if (this.#closing || !this.#hasWorkToSave) this.#timeUp.abort();
      this.#close({ limit: `${this.#job.policy.minutes} minutes` });
      return undefined;
    }
    if (reply.stopReason === "error" || reply.stopReason === "aborted") {
      return this.#recover(readFailure(reply, this.#session.clock.now()));
    }
    this.#inARow.failures = 0;
    return this.#take(reply);
  }

  async #request(): Promise<AssistantMessage> {
    const { policy, transcript, billTo } = this.#job;
    const isRepeat = this.#inARow.failures + this.#inARow.slips > 0;
    const counts = policy.countsRetries || !isRepeat;
    this.#report({ requests: this.#progress.requests + Number(counts), ...(isRepeat && { activity: "asking again" }) });
    const limit = this.#limitReached();
    if (limit) this.#close({ limit });
    const { oracle, usage: before } = this.#progress;
    const { model, level } = oracle;
    if (this.#hasWorkToSave && tokensIn(transcript) > model.contextWindow - REPORT_ROOM_TOKENS && this.#closing) {
      condense(transcript, model.contextWindow * CONTEXT.condensed);
    }
    const stream = streamSide(this.#host, {
      billTo,
      model,
      // The tools are declared to the end: the cache and signed thinking both depend on them.
      context: { systemPrompt: transcript.systemPrompt, messages: [...transcript.messages], tools: this.#tools },
      thinking: level,
      timeoutMs: this.#msLeft - (this.#hasWorkToSave && !this.#closing ? CLOSING_MS.now : 0),
      signal: this.#signal,
      options: {
        maxTokens: outputCap(policy, model, level),
        transport: "sse",
        cacheRetention: policy.caches ? "short" : "none",
      },
    });
    for await (const event of stream) {
      if ("partial" in event) this.#report({ usage: sumUsage([before, event.partial.usage]) });
    }
    const reply = await stream.result();
    this.#lastCost = reply.usage.cost.total || this.#lastCost;
    this.#report({ usage: sumUsage([before, reply.usage]) });
    return reply;
  }

  /** The limit, in words, that makes the request which is about to be sent the last. */
  #limitReached(): string | undefined {
    const { policy, transcript, maxCost = Infinity } = this.#job;
    const { oracle, requests, tools, usage } = this.#progress;
    if (tools >= policy.tools) return `${policy.tools} tool calls`;
    if (requests >= policy.requests) return `${policy.requests} model requests`;
    // One more round and the report would each cost at least as much as the last request.
    if (usage.cost.total + 2 * this.#lastCost > maxCost) return dollars(maxCost);
    if (!this.#hasWorkToSave) return undefined;
    if (this.#msLeft <= CLOSING_MS.next) return `${policy.minutes} minutes`;
    const { contextWindow } = oracle.model;
    const room = Math.min(contextWindow * CONTEXT.closing, contextWindow - REPORT_ROOM_TOKENS);
    return tokensIn(transcript) > Math.max(room, contextWindow / 2) ? "its context window" : undefined;
  }

  #close(why: Pick<OracleAnswer, "limit" | "interruption">): void {
    if (!this.#closing && !this.#signal.aborted) tell(this.#job.transcript, FINAL_REQUEST);
    this.#closing = { ...why, ...this.#closing };
  }

  async #recover(failure: ProviderFailure): Promise<InvestigationEnd | undefined> {
    const { policy, transcript, fallback } = this.#job;
    const { clock } = this.#session;
    const { oracle } = this.#progress;
    const outcome = requestFailed(oracle, failure, clock.now(), this.#takeover);
    if (!this.#mayAskAgain) return this.#giveUp(outcome);
    const recovery = recoveryFrom(failure, {
      now: clock.now(),
      endsAt: this.#endsAt,
      failures: ++this.#inARow.failures,
      hasRead: hasToolResults(transcript) || this.#progress.tools > 0,
      hasFallback: fallback !== undefined && !this.#takeover,
      oracleFailure: oracle === fallback ? this.#takeover?.failure : undefined,
      canSalvage: policy.salvages && !this.#closing?.interruption,
    });
    if (recovery.kind === "retry") await this.#wait(recovery.waitMs, failure);
    else if (recovery.kind === "fall back" && fallback) this.#changeTo(fallback, failure);
    else if (recovery.kind === "hand back" && this.#takeover) {
      const earlier = this.#takeover;
      this.#changeTo(earlier.from, failure);
      await this.#wait(recovery.waitMs, earlier.failure);
    } else if (recovery.kind === "salvage") {
      // After an overflow, the window that the model declares may be larger than the one that it has.
      const tokens = failure.kind === "overflow" ? tokensIn(transcript) / 2 : Infinity;
      condense(transcript, Math.min(tokens, oracle.model.contextWindow * CONTEXT.condensed));
      this.#close({ interruption: outcome });
    } else return this.#giveUp(outcome);
    return undefined;
  }

  async #wait(ms: number, { kind, cause }: ProviderFailure): Promise<void> {
    const now = this.#session.clock.now();
    const when = kind === "limited" ? ` at ${timeOfDay(now + ms, now)}` : "";
    this.#report({ activity: `waiting to retry${when} (${cause})` });
    await this.#session.scope.sleep(ms, this.#signal);
  }

  #changeTo(oracle: Oracle, failure: ProviderFailure): void {
    this.#takeover = { from: this.#progress.oracle, failure };
    this.#tools = this.#toolsOf(oracle);
    this.#inARow.failures = 1;
    this.#report({ oracle });
  }

  async #take(reply: AssistantMessage): Promise<InvestigationEnd | undefined> {
    const { policy, transcript, isVerdict } = this.#job;
    const [text, calls] = [wordsOf(reply), callsOf(reply)];
    if (policy.forbiddenTool === "ends the investigation" && calls.some((call) => !toolFor(call, this.#tools))) {
      return failed("The oracle asked for a tool other than read, grep, find and ls, and was stopped.");
    }
    const isCut = reply.stopReason === "length";
    if (calls.length > 0 && !isCut && !this.#closing) {
      this.#inARow.slips = 0;
      if (!isVerdict) this.#draft = readsAsReport(text) ? text : "";
      transcript.messages.push(reply);
      await this.#runTools(calls);
      return undefined;
    }
    // Calls that did not run have no results, and a provider rejects them, as it does an empty message.
    const isWhole = text !== "" && calls.length === 0 && !isCut;
    transcript.messages.push(isWhole ? reply : { ...reply, content: [{ type: "text", text: text || "(no reply)" }] });

    const { model, level } = this.#progress.oracle;
    const cutAt = isCut ? `${outputCap(policy, model, level)} output tokens` : undefined;
    const slip = this.#slipIn(text, calls.length > 0, isCut);
    if (slip && this.#mayAskAgain && this.#inARow.slips++ < policy.corrections) {
      if (isCut && text.length > this.#draft.length) this.#draft = text;
      tell(transcript, CORRECTIONS[slip]);
      return undefined;
    }
    if (slip === "lateCall") {
      return this.#giveUp(failed("The oracle reached its limits, and asked for more tools instead of reporting."));
    }
    const limit = cutAt ?? this.#closing?.limit;
    const noReport = failed(`The oracle wrote no report${limit ? ` within the limit of ${limit}` : ""}.`);
    if (!text || (slip && this.#draft.length > text.length && policy.salvages)) return this.#giveUp(noReport);
    return this.#answer(text, { limit, ...(isCut && isVerdict && { interruption: noReport }) });
  }

  #slipIn(text: string, hasCalls: boolean, isCut: boolean): UnusableReply | undefined {
    const { policy, isVerdict } = this.#job;
    if (isCut && (!text || hasCalls || (policy.salvages && text.length < LONGEST_REPORT))) return "cut";
    if (hasCalls && (isVerdict || !readsAsReport(text))) return "lateCall";
    if (!text) return "empty";
    if (isVerdict?.(text)) return undefined;
    if (isVerdict) return isAnnouncement(text) && !this.#closing ? "announcement" : "verdict";
    if (isCut) return undefined;
    if (isAnnouncement(text)) return "announcement";
    return this.#inARow.slips === 0 && isAfterword(text, this.#draft) ? "afterword" : undefined;
  }

  async #runTools(calls: ToolCall[]): Promise<void> {
    const { policy, transcript, boundary } = this.#job;
    for (const call of calls) {
      let file: unknown;
      const result = await runCall(call, this.#tools, this.#signal, (name, input) => {
        if (this.#progress.tools >= policy.tools) throw new Error("Not run: the tool limit has been reached.");
        if (name === "read") file = input.path;
        this.#report({ tools: this.#progress.tools + 1, activity: describeCall(name, input) });
      });
      if (file && !result.isError) this.#filesRead.add(file);
      transcript.messages.push(result);
    }
    await noteVersions(transcript, boundary);
  }

  #giveUp(failure: Failed): InvestigationEnd {
    return this.#draft && this.#job.policy.salvages ? this.#answer(this.#draft, { interruption: failure }) : failure;
  }

  #answer(text: string, why: Pick<OracleAnswer, "limit" | "interruption">): OracleAnswer {
    const { oracle, usage } = this.#progress;
    const work = { oracle, takeover: this.#takeover, cost: usage.cost.total, filesRead: this.#filesRead.size };
    return { kind: "answer", text, ...work, ...this.#closing, ...why };
  }

  #toolsOf({ model }: Oracle): AgentTool[] {
    const { boundary, transcript, policy } = this.#job;
    const seesImages = model.input.includes("image");
    return createConfinedTools(boundary, {
      evidence: transcript.evidence,
      seesImages,
      namesSkippedLinks: policy.widens,
    });
  }

  #report(change: Partial<Progress>): void {
    this.#progress = { ...this.#progress, ...change };
    this.#job.onProgress?.(this.#progress);
  }
}
