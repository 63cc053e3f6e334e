import type { ToolResultMessage } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { MainRequest } from "../../engine/qq/btw/context.ts";
import type { AnswerHistory } from "../../engine/qq/history.ts";
import type { Suite } from "../../host/suite.ts";

/** The note on tools that follows a side question. */
const POLICY_NOTE = /\n\n\(This is a side question\. .*\)$/m;

export function registerQq(suite: Suite): void {
  const { pi, session } = suite;
  const main: MainRequest = { finished: new Map(), printed: new Map() };
  const history: AnswerHistory = { exchanges: [] };
  const thread = session.lazy(
    async () => new (await import("../../engine/qq/thread/side-thread.ts")).SideThread(suite, main, history),
  );
  const btw = session.lazy(() => import("./btw.ts"));
  const help = session.lazy(() => import("./help.ts"));
  const report = session.lazy(() => import("../../engine/qq/report.ts"));

  pi.registerCommand("qq", {
    description: "Ask a side question, with no tools. It leaves no trace unless you keep it",
    handler: async (args) => (await thread.get()).ask("qq", args),
  });
  pi.registerCommand("qqro", {
    description: "Ask a side question that may read and search files",
    handler: async (args) => (await thread.get()).ask("qqro", args),
  });
  pi.registerCommand("btw", {
    description: "Get an answer in a panel at once, even while Pi works. Alone, it reopens the last side answer",
    getArgumentCompletions: async (typed) => (typed.startsWith("-") ? (await help.get()).completeBtw(typed) : null),
    handler: async (args) => (await btw.get()).runBtw(suite, main, history, args),
  });
  for (const note of ["btw", "sidekicks:qq-deferred"]) session.standaloneNotes.add(note);
  pi.registerMessageRenderer("btw", ({ details }) => session.card("BtwCard", details));
  pi.registerMarkdownTransformer((text, { messageType }) =>
    messageType === "user" && /^qq(ro)?: /.test(text) ? text.replace(POLICY_NOTE, "") : text,
  );
  suite.helpWith(async () => (await import("./help.ts")).HELP);
  suite.describeWith(async () => (await report.get()).describeQq(suite, thread.loaded?.state, main, history));
  session.handoff.carry("qq", {
    leave: () => ({ ...history }),
    arrive: ({ exchanges, shown }) => {
      history.exchanges = exchanges;
      if (shown && exchanges.length > 0)
        session.ctx.ui.notify("The handoff closed the side answer. /btw opens it again.");
    },
  });

  pi.on("session_start", async (event, ctx) => {
    if (mayEndInThread(ctx)) (await thread.get()).resume(event.reason === "fork");
  });
  // These come before the hooks of the goal and scout, which must not take a follow-up for a prompt, and must see the
  // hold end when the conversation leaves the thread.
  pi.on("session_tree", () => thread.loaded?.treeMoved());
  pi.on("input", (event) => thread.loaded?.input(event));
  pi.on("before_agent_start", (event) => {
    thread.loaded?.runBegan();
    if (!thread.loaded?.isAnswering) main.promptOptions = event.systemPromptOptions;
  });
  pi.on("context_with_system", ({ messages }, { sessionManager }) => {
    main.finished.clear();
    main.printed.clear();
    if (!thread.loaded?.isAnswering)
      main.sent = { messages, leafId: sessionManager.getLeafId(), at: session.clock.now() };
  });
  pi.on("tool_execution_update", ({ toolCallId, parentToolCallId, partialResult }) => {
    const { content } = (partialResult ?? {}) as Partial<ToolResultMessage>;
    if (content?.length) main.printed.set(parentToolCallId ?? toolCallId, content);
  });
  pi.on("tool_execution_end", (event) => {
    if (!event.parentToolCallId) main.finished.set(event.toolCallId, event);
  });
}

/** Whether an open marker comes before the branch's last user message, with no other one between. */
function mayEndInThread({ sessionManager }: ExtensionContext): boolean {
  let prompts = 0;
  for (let at = sessionManager.getLeafEntry(); at && prompts < 2; at = sessionManager.getEntry(at.parentId ?? "")) {
    if (at.type === "custom" && /^qq(ro)?$/.test(at.customType)) return !(at.data as { closed?: true } | null)?.closed;
    if (at.type === "message" && at.message.role === "user") prompts++;
  }
  return false;
}
