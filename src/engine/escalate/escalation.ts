import type { AgentToolResult } from "@earendil-works/pi-agent-core";
import type { Usage } from "@earendil-works/pi-ai";
import { admit, type Grant, nextPermit, type Permit, type PermitEvent, type Question } from "./permit.ts";
import { dispatchMessage } from "./prompts.ts";
import { modelId } from "../models.ts";
import { fail, refuse, say } from "../../host/output.ts";
import type { Suite } from "../../host/suite.ts";
import { trackToolUsage } from "./tool-usage.ts";
import { type OracleSelection, explain, PICKER_OPEN } from "./oracle-selection.ts";
import { ALREADY_INVESTIGATING, CANCEL_WORD, type InvestigationRunner } from "./investigation-runner.ts";
import { codemodeFinding } from "./health.ts";

/** /escalate, and the one tool call that it permits. */
export interface Escalation {
  command(args: string): Promise<void>;
  /** Whether the main model holds a permit that it has yet to use. */
  isBriefing(): boolean;
  call(id: string, input: Question, signal: AbortSignal | undefined): Promise<AgentToolResult<undefined>>;
}

export function createEscalation(suite: Suite, selection: OracleSelection, runner: InvestigationRunner): Escalation {
  const { pi, session } = suite;
  const { coordinator } = session;
  let permit: Permit = { kind: "none" };
  const advance = (event: PermitEvent): void => void (permit = nextPermit(permit, event));

  function busy(): string | undefined {
    if (selection.isPicking) return PICKER_OPEN;
    if (session.ctx.hasPendingMessages()) return "Messages are queued. Let Pi handle them first.";
    if (coordinator.owner || !session.ctx.isIdle()) return "Pi is busy. Wait for it, or press Escape.";
    return undefined;
  }

  function obstacle(): string | undefined {
    const reason = busy();
    if (reason) return selection.isPicking ? reason : `${reason} /oracle <request> works meanwhile.`;
    if (coordinator.held) return "A side thread is open. Close it with /nvm or /merge, or use /oracle <request>.";
    if (runner.isBusy) return ALREADY_INVESTIGATING;
    const finding = codemodeFinding(pi);
    return finding && explain(finding);
  }

  async function configure(extra: string, typed: string): Promise<void> {
    const { ctx } = session;
    if (extra) return refuse(ctx, '/escalate set takes no arguments. A request cannot begin with "set".', typed);
    if (ctx.mode !== "tui") return refuse(ctx, `/escalate set needs Pi's terminal UI. Edit ${selection.file} instead.`);
    const reason = busy();
    if (reason) return refuse(ctx, reason);
    await selection.pick();
  }

  async function command(args: string): Promise<void> {
    const { ctx } = session;
    const typed = `/escalate ${args.trim()}`;
    const [, word, request = ""] = /^(?:(set|min)(?:\s+|$))?(.*)$/s.exec(args.trim()) ?? [];
    if (word === "set") return configure(request, typed);
    if (!request) return refuse(ctx, "Say what to investigate: /escalate <request>, or /escalate min <request>");
    if (CANCEL_WORD.test(args.trim())) return refuse(ctx, "Escape stops an escalation, and so does /oracle cancel.");
    let reason = obstacle();
    if (!reason) {
      if (!(await selection.obtain(typed))) return;
      // The picker may have been open for a while.
      reason = obstacle();
    }
    if (reason) return refuse(ctx, reason, typed);
    const run = dispatch({ mode: word === "min" ? "min" : "handoff", request }, typed);
    // A headless Pi exits when the command returns.
    if (!ctx.hasUI) await run;
  }

  /** The permit lasts until Pi settles, and so outlives an automatic retry of the main request. */
  async function dispatch(grant: Grant, typed: string): Promise<void> {
    const text = dispatchMessage(grant);
    const hooks = [
      pi.on("input", (input) => advance({ kind: "input", text: input.text })),
      pi.on("session_tree", () => advance({ kind: "revoke" })),
    ];
    advance({ kind: "command", grant, dispatch: text });
    const { outcome, error } = await coordinator.run("escalate", { kind: "user", text });
    const unused = permit.kind !== "used";
    advance({ kind: "revoke" });
    if (session.closed.aborted) return;
    for (const unsubscribe of hooks) unsubscribe();
    if (outcome === "not-started") refuse(session.ctx, error ?? "Pi did not start the request.", typed);
    else if (outcome === "completed" && unused) {
      say(
        session.ctx,
        "The oracle was not consulted. Run /escalate again, or ask it directly with /oracle.",
        "warning",
      );
    }
  }

  async function call(id: string, input: Question, signal?: AbortSignal): Promise<AgentToolResult<undefined>> {
    const admission = admit(coordinator.owner === "escalate" ? permit : { kind: "none" }, input);
    advance({ kind: "call" });
    if (admission.kind === "denied") return failure(admission.reason);
    const chosen = selection.current();
    if (chosen.kind !== "ready") return failure(explain(chosen));
    if (runner.isBusy) return failure(ALREADY_INVESTIGATING);

    const { oracle } = chosen;
    const bill = trackToolUsage(suite, id, oracle.model);
    const result = await runner.consult({
      oracle,
      question: admission,
      billTo: "caller",
      signal,
      onUsage: bill.update,
    });
    const usage = bill.close(signal);
    if (result.kind === "cancelled" || session.closed.aborted)
      return failure("The investigation was cancelled.", usage);
    if (result.kind === "failed") {
      fail(session.ctx, result.reason);
      return failure(result.reason, usage);
    }
    const { answer, truncated } = result;
    runner.show({ model: modelId(oracle.model), answer, truncated });
    const content = [{ type: "text" as const, text: answer }];
    return { content, structuredContent: { answer, truncated }, details: undefined, usage };
  }

  return { command, call, isBriefing: () => permit.kind === "sent" || permit.kind === "granted" };
}

/** With `structuredContent`, the script's call would resolve instead of throwing. */
function failure(text: string, usage?: Usage): AgentToolResult<undefined> {
  return { content: [{ type: "text", text }], details: undefined, isError: true, usage };
}
