import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { MainRequest } from "../../engine/qq/btw/context.ts";
import type { Suite } from "../../host/suite.ts";

export function registerQq(suite: Suite): void {
  const { pi, session } = suite;
  const thread = session.lazy(async () => (await import("../../engine/qq/side-thread.ts")).createSideThread(suite));
  const btw = session.lazy(() => import("./btw.ts"));
  const report = session.lazy(() => import("../../engine/qq/report.ts"));
  const main: MainRequest = {};

  pi.registerCommand("qq", {
    description: "Ask a side question, with no tools. It leaves no trace unless you keep it",
    handler: async (args) => (await thread.get()).ask("qq", args),
  });
  pi.registerCommand("qqro", {
    description: "Ask a side question that may read files",
    handler: async (args) => (await thread.get()).ask("qqro", args),
  });
  pi.registerCommand("btw", {
    description: "Get an answer in a panel at once, even while Pi works",
    handler: async (args) => (await btw.get()).askBtw(suite, main, args),
  });
  session.standaloneNotes.add("btw");
  pi.registerMessageRenderer("btw", ({ details }) => session.card("BtwCard", details));
  suite.describeWith(async () => (await report.get()).describeQq(session, thread.loaded?.state));

  pi.on("session_start", async (event, ctx) => {
    if (mayEndInThread(ctx)) (await thread.get()).resume(event.reason === "fork");
  });
  // These come before the hooks of the goal and scout, which must not take a follow-up for a prompt, and must see the
  // hold end when the conversation leaves the thread.
  pi.on("session_tree", () => thread.loaded?.treeMoved());
  pi.on("input", (event) => thread.loaded?.input(event));
  pi.on("before_agent_start", (event) => {
    thread.loaded?.runBegan();
    if (session.coordinator.owner !== "side") main.promptOptions = event.systemPromptOptions;
  });
  pi.on("context_with_system", ({ messages }, ctx) => {
    if (session.coordinator.owner !== "side") main.sent = { messages, leafId: ctx.sessionManager.getLeafId() };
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
