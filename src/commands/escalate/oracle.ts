import type { Oracle } from "../../engine/escalate/settings.ts";
import { modelId } from "../../engine/models.ts";
import { errorText } from "../../text/plain.ts";
import { onStop } from "../../host/keys.ts";
import { fail, printResult, refuse, returnToEditor, say } from "../../host/output.ts";
import type { Suite } from "../../host/suite.ts";
import { type OracleSelection, PICKER_OPEN } from "../../engine/escalate/oracle-selection.ts";
import {
  ALREADY_INVESTIGATING,
  CANCEL_WORD,
  type InvestigationRunner,
} from "../../engine/escalate/investigation-runner.ts";
import type { Escalation } from "../../engine/escalate/escalation.ts";

export async function oracleCommand(
  suite: Suite,
  selection: OracleSelection,
  runner: InvestigationRunner,
  escalation: Escalation,
  args: string,
): Promise<void> {
  const { session } = suite;
  const { ctx } = session;
  const request = args.trim();
  const typed = `/oracle ${request}`;
  if (request === "") return refuse(ctx, "Say what to investigate: /oracle <request>");
  if (request.toLowerCase() === "set") return refuse(ctx, "Choose the oracle with /escalate set.");
  if (CANCEL_WORD.test(request)) {
    if (!runner.cancel()) say(ctx, "The oracle is not investigating.");
    return;
  }
  if (selection.isPicking) return refuse(ctx, PICKER_OPEN, typed);
  const oracle = await selection.obtain(typed);
  if (!oracle) return;
  if (runner.isBusy) return refuse(ctx, ALREADY_INVESTIGATING, typed);
  if (escalation.isBriefing()) return refuse(ctx, "/escalate is about to consult the oracle. Wait for it.", typed);

  const work = ask(suite, runner, oracle, request);
  // A headless Pi exits when the command returns. The TUI holds typed prompts until it does.
  if (!ctx.hasUI) return work;
  work.catch((error: unknown) => {
    if (!session.closed.aborted) say(ctx, `pi-sidekicks hit a bug: ${errorText(error)}`, "error");
  });
}

async function ask(suite: Suite, runner: InvestigationRunner, oracle: Oracle, question: string): Promise<void> {
  const { session } = suite;
  const { ctx } = session;
  const stopListening = cancelOnEscape(suite, runner);
  const giveBack = (): void => returnToEditor(ctx, `/oracle ${question}`);
  session.closed.addEventListener("abort", giveBack);
  const result = await runner.consult({ oracle, question: { question }, billTo: "escalate" }).finally(() => {
    stopListening();
    session.closed.removeEventListener("abort", giveBack);
  });
  if (session.closed.aborted) return;
  if (result.kind === "report") {
    runner.share({ model: modelId(oracle.model), question, answer: result.answer, truncated: result.truncated });
    if (ctx.mode === "print") await printResult(result.answer);
    return;
  }
  if (result.kind === "failed") fail(ctx, result.reason);
  else fail(ctx, "The investigation was cancelled.", "info");
}

/** Escape belongs to whatever else is running: the main agent, a compaction, or a `!` command started since. */
function cancelOnEscape(suite: Suite, runner: InvestigationRunner): () => void {
  const { ctx, coordinator } = suite.session;
  const stopListening = onStop(suite.session, () => ctx.isIdle() && !coordinator.owner && runner.cancel());
  return () => {
    stopListening();
  };
}
