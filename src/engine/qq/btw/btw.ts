// Connects /btw to Pi: a panel in the TUI, and plain text elsewhere.
import { buildSessionContext, copyToClipboard } from "@earendil-works/pi-coding-agent";
import { fail, NO_CREDENTIALS, NO_MODEL, refuse, returnToEditor, say, showText } from "../../../host/screen/output.ts";
import { dispatched } from "../../../host/provider/dispatched.ts";
import { inValidOrder } from "../../../host/provider/message-order.ts";
import { sideCallHost } from "../../../host/provider/side-call-host.ts";
import { streamSide } from "../../../host/provider/side-call.ts";
import { openPanel } from "../../../host/screen/show.ts";
import { onStop } from "../../../host/screen/stop.ts";
import type { Suite } from "../../../host/suite.ts";
import { withoutEscapes } from "../../../base/text/plain.ts";
import type { AnswerHistory } from "../history.ts";
import { Reader } from "../reading.ts";
import type { BtwHost } from "./answer.ts";
import { readQuestion } from "./arguments.ts";
import { BtwChat, type BtwEnding, type BtwQuestion, handOver } from "./chat.ts";
import { type MainRequest, mainContext } from "./context.ts";
import { watchMainActivity } from "./main-activity.ts";

const ANSWER_LIMIT_MS = 10 * 60_000;
/** Pi's RPC client gives up on a command after 30 seconds. */
const RPC_WAIT_MS = 20_000;
const ANSWERING = "a /btw answer";

export class Btw {
  readonly #suite: Suite;
  readonly #main: MainRequest;
  readonly #history: AnswerHistory;

  constructor(suite: Suite, main: MainRequest, history: AnswerHistory) {
    this.#suite = suite;
    this.#main = main;
    this.#history = history;
  }

  /** `typed` is the line to give back if the question cannot be asked. */
  async ask(question: BtwQuestion, typed: string): Promise<void> {
    const { ctx, scope } = this.#suite.session;
    if (ctx.modelRegistry.getAvailable().length === 0) return refuse(ctx, NO_CREDENTIALS, typed);
    if (!ctx.model) return refuse(ctx, NO_MODEL, typed);
    // The TUI holds back typed prompts while a command is pending, so the panel is not awaited.
    if (ctx.mode === "tui") return scope.task(() => this.showPanel(question));
    const answered = new AbortController();
    const answering = scope.guard(() => this.#answerAsText(question).finally(() => answered.abort()))();
    await (ctx.mode === "rpc" ? scope.sleep(RPC_WAIT_MS, answered.signal) : answering);
  }

  /** Opens the panel on a new question, or else on the last answer. */
  async showPanel(first?: BtwQuestion): Promise<void> {
    const { session } = this.#suite;
    const { ctx, coordinator, scope } = session;
    const closing = new AbortController();
    const chat = this.#chat(closing.signal);
    if (first) void chat.ask(first);
    let draft = "";
    this.#history.shown = true;
    const release = session.handoff.delayWhile(() =>
      chat.exchanges.get().at(-1)?.status === "streaming" ? ANSWERING : draft ? "your typed /btw question" : undefined,
    );
    const panel = openPanel<"BtwPanel", BtwEnding>(session, "BtwPanel", (close) => ({
      exchanges: chat.exchanges,
      activity: watchMainActivity(this.#suite, closing.signal),
      onAsk: (question) => void chat.ask(withFlags(question)),
      onDraft: (text) => (draft = text),
      onCopy: (text) => copyToClipboard(withoutEscapes(text)),
      onClose: close,
    }));
    const ending = await scope.wait(
      panel.finally(() => {
        this.#history.shown = false;
        closing.abort();
        release();
      }),
    );
    if (draft) returnToEditor(ctx, `/btw ${draft}`);
    if (!ending?.handOver) return;
    if (coordinator.held) say(ctx, "The exchange joins the conversation when the side thread closes.");
    else if (!ctx.isIdle()) say(ctx, "The exchange joins the conversation after the main agent's current step.");
    coordinator.deliver(handOver(ending.handOver));
  }

  async #answerAsText(question: BtwQuestion): Promise<void> {
    const { session } = this.#suite;
    const stopping = new AbortController();
    const stopListening = onStop(session, () => {
      stopping.abort();
      return true;
    });
    const asking = session.handoff.delay(ANSWERING, () => this.#chat(stopping.signal).ask(question));
    const exchange = await session.scope.wait(asking.finally(stopListening));
    if (exchange.answer) await showText(session.ctx, exchange.answer);
    if (exchange.status === "failed") fail(session.ctx, `/btw failed. ${exchange.reason}`, "warning");
  }

  #chat(signal: AbortSignal): BtwChat {
    const stop = AbortSignal.any([signal, this.#suite.session.scope.signal]);
    return new BtwChat(this.#history, () => btwHost(this.#suite, this.#main, stop));
  }
}

/** A follow-up may begin with --read too. */
function withFlags(question: BtwQuestion): BtwQuestion {
  const line = readQuestion(question.text);
  return line.kind === "question" && line.read && line.text ? { ...question, text: line.text, read: true } : question;
}

function btwHost(suite: Suite, main: MainRequest, signal: AbortSignal): BtwHost {
  const { ctx, clock, standaloneNotes } = suite.session;
  const { sessionManager } = ctx;
  const answering = dispatched(suite);
  if (!answering) throw new Error(NO_MODEL);
  return {
    model: answering.model,
    signal,
    clock,
    context: () => {
      const branch = sessionManager.getBranch();
      const lastPrompt = branch.findLast((entry) => entry.type === "message" && entry.message.role === "user");
      return {
        messages: mainContext({
          ...main,
          promptOptions: main.promptOptions ?? ctx.getSystemPromptOptions(),
          branch,
          stored: () => buildSessionContext(branch).messages,
          ordered: (messages) => inValidOrder(messages, ctx.model, standaloneNotes),
          systemPrompt: () => ctx.getSystemPrompt(),
        }),
        isCurrent: () => !lastPrompt || sessionManager.getBranch().some(({ id }) => id === lastPrompt.id),
      };
    },
    openReader: (userWords) => Reader.open(ctx.cwd, answering.model.input.includes("image"), userWords),
    stream: (messages, forbidTools) =>
      streamSide(sideCallHost(suite), {
        ...answering,
        billTo: "qq",
        context: { messages },
        timeoutMs: ANSWER_LIMIT_MS,
        signal,
        options: { toolChoice: forbidTools ? "none" : undefined },
      }),
  };
}
