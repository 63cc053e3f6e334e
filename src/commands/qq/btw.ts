import type { Api, Model } from "@earendil-works/pi-ai";
import { buildSessionContext, copyToClipboard } from "@earendil-works/pi-coding-agent";
import { isPhysical } from "../../engine/models.ts";
import { type MainRequest, mainContext } from "../../engine/qq/btw/context.ts";
import { BtwChat, type BtwHost, handOver } from "../../engine/qq/btw/chat.ts";
import { responseOf } from "../../engine/qq/markers.ts";
import { streamSide } from "../../host/provider/side-call.ts";
import { errorText, withoutEscapes } from "../../text/plain.ts";
import { openPanel } from "../../host/show.ts";
import { onStop } from "../../host/keys.ts";
import { NO_CREDENTIALS, NO_MODEL, refuse, returnToEditor, say, showText } from "../../host/output.ts";
import { sideCallHost } from "../../host/provider/side-call-host.ts";
import type { Suite } from "../../host/suite.ts";
import { watchMainActivity } from "../../engine/qq/btw/main-activity.ts";

const ANSWER_LIMIT_MS = 10 * 60_000;

export async function askBtw(suite: Suite, main: MainRequest, args: string): Promise<void> {
  const { session } = suite;
  if (session.closed.aborted) return;
  const { ctx } = session;
  const question = args.trim();
  if (!question) return refuse(ctx, "Add a question: /btw <question>");
  if (ctx.modelRegistry.getAvailable().length === 0) return refuse(ctx, NO_CREDENTIALS, `/btw ${question}`);
  const model = answeringModel(suite);
  if (!model) return refuse(ctx, NO_MODEL, `/btw ${question}`);

  const closing = new AbortController();
  const stop = AbortSignal.any([closing.signal, session.closed]);
  const chat = new BtwChat(btwHost(suite, main, model, stop));
  const first = chat.ask(question);
  // The TUI holds back typed prompts while a command is pending, so the panel is not awaited.
  if (ctx.mode === "tui") {
    Promise.all([first, session.coordinator.lease(() => showPanel(suite, chat, closing, stop))]).catch(
      (error: unknown) => {
        closing.abort();
        if (!session.closed.aborted) refuse(ctx, `/btw failed: ${errorText(error)}`, `/btw ${question}`);
      },
    );
    return;
  }

  const stopListening = onStop(session, () => {
    closing.abort();
    return true;
  });
  const exchange = await session.coordinator.lease(() => first).finally(stopListening);
  if (session.closed.aborted) return;
  if (exchange.answer) await showText(ctx, exchange.answer);
  if (exchange.status === "failed") refuse(ctx, `/btw failed: ${exchange.reason}`);
}

async function showPanel(suite: Suite, chat: BtwChat, closing: AbortController, stop: AbortSignal): Promise<void> {
  const { session } = suite;
  const activity = watchMainActivity(suite, stop);
  const ending = await openPanel<"BtwPanel", { handOver: boolean; draft: string }>(session, "BtwPanel", (close) => ({
    exchanges: chat.exchanges,
    activity,
    onAsk: (question) => void chat.ask(question),
    onCopy: (text) => copyToClipboard(withoutEscapes(text)),
    onClose: close,
  }));
  closing.abort();
  if (!ending || session.closed.aborted) return;
  if (ending.draft) returnToEditor(session.ctx, `/btw ${ending.draft}`);
  if (!ending.handOver) return;
  const { coordinator, ctx } = session;
  if (coordinator.held) say(ctx, "The exchange joins the conversation when the side thread closes.");
  else if (!ctx.isIdle()) say(ctx, "The exchange joins the conversation after the main agent's current step.");
  coordinator.deliver(handOver(chat.exchanges.get()));
}

/** The selected model or, if that one only routes, the model that gave the last response and has the cache. */
function answeringModel({ session }: Suite): Model<Api> | undefined {
  const { model, modelRegistry, sessionManager } = session.ctx;
  if (!model || isPhysical(model)) return model;
  const last = sessionManager.getBranch().map(responseOf).findLast(Boolean);
  return (last && modelRegistry.find(last.provider, last.model)) ?? model;
}

function btwHost(suite: Suite, main: MainRequest, model: Model<Api>, signal: AbortSignal): BtwHost {
  const { pi, session } = suite;
  const { ctx } = session;
  const { images, thinkingBudgets } = pi.getSettings();
  const thinking = pi.getThinkingLevel();
  const host = sideCallHost(suite);
  return {
    context: () => {
      const branch = ctx.sessionManager.getBranch();
      return mainContext({
        sent: main.sent,
        promptOptions: main.promptOptions ?? ctx.getSystemPromptOptions(),
        branch,
        stored: () => buildSessionContext(branch).messages,
        systemPrompt: () => ctx.getSystemPrompt(),
        blockImages: images?.blockImages ?? false,
      });
    },
    stream: (messages, forbidTools) =>
      streamSide(host, {
        billTo: "qq",
        model,
        context: { messages },
        thinking,
        timeoutMs: ANSWER_LIMIT_MS,
        signal,
        options: { thinkingBudgets, toolChoice: forbidTools ? "none" : undefined },
      }),
  };
}
