import type { AgentToolResult } from "@earendil-works/pi-agent-core";
import type { Usage } from "@earendil-works/pi-ai";
import type { ToolResultEvent, ToolResultEventResult } from "@earendil-works/pi-coding-agent";
import { fail, refuse, say } from "../../../host/screen/output.ts";
import type { Suite } from "../../../host/suite.ts";
import { leadingFlag } from "../../../base/text/flags.ts";
import { clip, oneLine } from "../../../base/text/plain.ts";
import type { RunTraits } from "../../../host/coordinator.ts";
import { ORACLE_FLAGS } from "../question/arguments.ts";
import type { Result } from "../investigation/consult.ts";
import { describeCancellation, describeNextStep, showReport } from "./delivery.ts";
import { codemodeFinding } from "./health.ts";
import { ALREADY_INVESTIGATING, type InvestigationRunner } from "./investigation-runner.ts";
import { mentionedPaths } from "../../shared/read-only/mentions.ts";
import { explain, type OracleSelection, PICKER_OPEN } from "./oracle-selection.ts";
import {
  admit,
  type Grant,
  nextPermit,
  type Permit,
  type PermitEvent,
  type OracleQuestion,
} from "../question/permit.ts";
import { ESCALATE } from "../investigation/policy.ts";
import { dispatchMessage } from "../investigation/prompts.ts";
import { NO_WORKING_DIRECTORY, setUp } from "../setup.ts";
import { trackToolUsage } from "./tool-usage.ts";

type ToolResult = AgentToolResult<undefined>;

/** /escalate, and the one tool call that it permits. */
export interface Escalation {
  /** /escalate set. */
  configure(): Promise<void>;
  /** `typed` is the user's line. */
  start(grant: Grant, typed: string): Promise<void>;
  /** Whether the main model holds a permit that it has yet to use. */
  isBriefing(): boolean;
  call(id: string, input: OracleQuestion, signal: AbortSignal | undefined): Promise<ToolResult>;
}

const RUN: RunTraits = { label: "an escalation", holdsGoal: true, routesSkills: false };
const DISPATCH_TYPE = "sidekicks:escalate";

export function createEscalation(suite: Suite, selection: OracleSelection, runner: InvestigationRunner): Escalation {
  const { pi, session } = suite;
  const { coordinator, scope } = session;
  let permit: Permit = { kind: "none" };
  /** The report of this run's call, until the script that made the call has ended. */
  let answered: { callId: string; answer: string } | undefined;
  const advance = (event: PermitEvent): void => void (permit = nextPermit(permit, event));

  function busy(): string | undefined {
    if (selection.isPicking) return PICKER_OPEN;
    if (session.ctx.hasPendingMessages()) return "Messages are queued. Let Pi handle them first.";
    if (coordinator.current || !session.ctx.isIdle()) return "Pi is busy. Wait for it, or press Escape.";
    return undefined;
  }

  function obstacle(): string | undefined {
    const reason = busy();
    if (reason) return selection.isPicking ? reason : `${reason} /oracle <request> works meanwhile.`;
    if (coordinator.held) return "A side thread is open. Close it with /nvm or /merge, or use /oracle <request>.";
    if (runner.isBusy) return ALREADY_INVESTIGATING;
    const finding = codemodeFinding(suite);
    return finding && explain(finding);
  }

  async function configure(): Promise<void> {
    const { ctx } = session;
    if (ctx.mode !== "tui") return refuse(ctx, `/escalate set needs Pi's terminal UI. Edit ${selection.file} instead.`);
    const reason = busy();
    if (reason) return refuse(ctx, reason);
    await selection.pick();
  }

  async function start(grant: Grant, typed: string): Promise<void> {
    const { ctx } = session;
    let reason = obstacle();
    if (!reason) {
      if (!(await selection.obtain(typed))) return;
      // The picker may have been open for a while.
      reason = obstacle();
    }
    if (reason) return refuse(ctx, reason, typed);
    const flag = leadingFlag(grant.request);
    if (flag && Object.hasOwn(ORACLE_FLAGS, flag)) {
      say(ctx, `${flag} is a flag of /oracle. /escalate takes it as part of the request.`, "warning");
    }
    // A headless Pi exits when the command returns.
    return ctx.hasUI ? scope.task(() => dispatch(grant, typed)) : dispatch(grant, typed);
  }

  /**
   * The user's line is the prompt, and our instructions go with it as a hidden note. The permit lasts until Pi settles,
   * and so outlives an automatic retry of the main request.
   */
  async function dispatch(grant: Grant, typed: string): Promise<void> {
    const message = { customType: DISPATCH_TYPE, content: dispatchMessage(grant), display: false };
    const hooks = [
      pi.on("input", ({ text, source, streamingBehavior }) => {
        // The TUI submits what was typed during the command as if Pi were idle, and Pi would then refuse it as busy.
        if (source !== "interactive" || streamingBehavior) return advance({ kind: "input", text });
        refuse(session.ctx, "The escalation was starting. Your message is back in the editor.", text);
        return { action: "handled" };
      }),
      pi.on("before_agent_start", () => (coordinator.current === RUN ? { message } : undefined)),
      pi.on("tool_result", withReport),
      pi.on("session_tree", () => advance({ kind: "revoke" })),
    ];
    advance({ kind: "command", grant, dispatch: typed });
    const { outcome, error } = await scope.wait(coordinator.run(RUN, { kind: "user", text: typed }));
    const unused = permit.kind !== "used";
    advance({ kind: "revoke" });
    answered = undefined;
    for (const unsubscribe of hooks) unsubscribe();
    if (outcome === "not-started") refuse(session.ctx, error ?? "Pi did not start the request.", typed);
    else if (outcome === "completed" && unused) {
      const advice = "A plain reply cannot permit it. Send this again, with whatever the model asked for";
      say(session.ctx, `The oracle was not consulted. ${advice}: ${clip(oneLine(typed), 2000)}`, "warning");
    }
  }

  /** Adds the report to the result of a script that did not print it. */
  function withReport({ toolCallId, content }: ToolResultEvent): ToolResultEventResult | undefined {
    if (!answered?.callId.startsWith(`${toolCallId}/`)) return undefined;
    const { answer } = answered;
    answered = undefined;
    const forms = [answer, JSON.stringify(answer).slice(1, -1)];
    if (content.some((part) => part.type === "text" && forms.some((form) => part.text.includes(form))))
      return undefined;
    return { content: [...content, { type: "text", text: `\nThe oracle's report:\n${answer}` }] };
  }

  async function call(id: string, input: OracleQuestion, signal?: AbortSignal): Promise<ToolResult> {
    const admission = admit(coordinator.current === RUN ? permit : { kind: "none" }, input);
    advance({ kind: "call" });
    if (admission.kind === "denied") return failure(admission.reason);
    const chosen = selection.current();
    if (chosen.kind !== "ready") return failure(explain(chosen));
    if (runner.isBusy) return failure(ALREADY_INVESTIGATING);

    const { oracle } = chosen;
    const { question, context, request } = admission;
    const inquiry = { question, context, request, folders: [] };
    return runner.occupy(async (cancelled) => {
      const setup = await scope.wait(setUp(session.ctx, ESCALATE, undefined, [], request));
      if (!setup) return failure(NO_WORKING_DIRECTORY);
      const { inside } = await scope.wait(mentionedPaths(question, setup.boundary));
      const usage = trackToolUsage(suite, id, oracle.model);
      const stop = AbortSignal.any(signal ? [cancelled, signal] : [cancelled]);
      const job = { ...setup, oracle, inquiry, pointers: inside, billTo: "caller", signal: stop };
      const [result] = await runner.consultAll([{ ...job, onProgress: (now) => usage.update(now.usage) }], (it) => it);
      return toolResult(id, result, usage.close(signal));
    });
  }

  function toolResult(callId: string, result: Result | undefined, usage: Usage | undefined): ToolResult {
    if (!result || result.kind === "cancelled") {
      if (result?.consultation.transcript) say(session.ctx, describeCancellation(session, [result.consultation]));
      return failure(describeCancellation(session), usage);
    }
    if (result.kind === "failed") {
      fail(session.ctx, result.reason + describeNextStep(session, result.consultation));
      return failure(result.reason, usage);
    }
    const { answer, truncated } = result.report;
    answered = { callId, answer };
    showReport(session, { ...result.report, escalated: true });
    const content = [{ type: "text" as const, text: answer }];
    return { content, structuredContent: { answer, truncated }, details: undefined, usage };
  }

  return { configure, start, call, isBriefing: () => permit.kind === "sent" || permit.kind === "granted" };
}

/** With `structuredContent`, the script's call would resolve instead of throwing. */
function failure(text: string, usage?: Usage): ToolResult {
  return { content: [{ type: "text", text }], details: undefined, isError: true, usage };
}
