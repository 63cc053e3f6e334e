import type { Usage } from "@earendil-works/pi-ai";
import { type Consultation, consult } from "./consult.ts";
import type { Progress } from "./investigate.ts";
import type { Question } from "./permit.ts";
import { consultationMessage } from "./prompts.ts";
import { describeOracle, type Oracle } from "./settings.ts";
import type { SideCall } from "../../host/provider/side-call.ts";
import type { ReportCardProps } from "../../ui/escalate/report-card.tsx";
import { sideCallHost } from "../../host/provider/side-call-host.ts";
import { say } from "../../host/output.ts";
import type { Suite } from "../../host/suite.ts";
import { showProgress } from "./progress.ts";

interface Job {
  oracle: Oracle;
  question: Question;
  billTo: SideCall["billTo"];
  signal?: AbortSignal;
  onUsage?: (usage: Usage) => void;
}

/** Runs the investigation that the user is watching, and shows what comes of it. */
export interface InvestigationRunner {
  readonly isBusy: boolean;
  consult(job: Job): Promise<Consultation>;
  /** Returns whether there was anything to cancel. */
  cancel(): boolean;
  /** Shows a report, outside the main model's context. */
  show(card: ReportCardProps): void;
  /** Shows a report, and adds it to the conversation as soon as that disturbs nothing. */
  share(card: ReportCardProps & { question: string }): void;
}

export const CANCEL_WORD = /^(cancel|stop)$/i;
export const ALREADY_INVESTIGATING = "The oracle is already investigating. Wait for it, or run /oracle cancel.";

export function createRunner(suite: Suite, reportType: string): InvestigationRunner {
  const { pi, session } = suite;
  let running: AbortController | undefined;

  async function run({ oracle, question, billTo, signal, onUsage }: Job): Promise<Consultation> {
    const { ctx } = session;
    running = new AbortController();
    const meter = showProgress(session, oracle);
    let announced = false;
    const onProgress = (progress: Progress): void => {
      onUsage?.(progress.usage);
      if (session.closed.aborted) return;
      if (!announced && ctx.hasUI) say(ctx, `Oracle: investigating with ${describeOracle(oracle)}`);
      announced = true;
      meter.update(progress);
    };
    try {
      const stop = AbortSignal.any(signal ? [running.signal, signal] : [running.signal]);
      return await consult(sideCallHost(suite), ctx.cwd, question, { oracle, billTo, signal: stop, onProgress });
    } finally {
      running = undefined;
      meter.close();
    }
  }

  function show(card: ReportCardProps): void {
    const { ctx } = session;
    pi.appendEntry(reportType, card);
    if (ctx.mode === "rpc" || ctx.mode === "print") say(ctx, card.answer);
  }

  function share(card: ReportCardProps & { question: string }): void {
    const { ctx, coordinator } = session;
    const waits = coordinator.held || !ctx.isIdle();
    if (waits) show(card);
    else if (ctx.mode === "rpc") say(ctx, card.answer);
    // What is shown inside a side thread goes with the thread.
    const display = !waits || coordinator.held;
    const content = consultationMessage(card.question, card.answer);
    coordinator.deliver({ customType: reportType, content, display, details: display ? card : undefined });
  }

  return {
    get isBusy() {
      return running !== undefined;
    },
    consult: (job) => session.coordinator.lease(() => run(job)),
    cancel: () => {
      running?.abort();
      return running !== undefined;
    },
    show,
    share,
  };
}
