import type { Oracle } from "../../engine/escalate/settings.ts";
import { modelId } from "../../engine/models.ts";
import { errorText } from "../../text/plain.ts";
import { onEscape } from "../keys.ts";
import { printResult, refuse } from "../output.ts";
import { say, type Suite } from "../suite.ts";
import { type Choice, PICKER_OPEN } from "./choice.ts";
import { ALREADY_INVESTIGATING, type Desk } from "./desk.ts";

export async function oracleCommand(suite: Suite, choice: Choice, desk: Desk, args: string): Promise<void> {
  const { session } = suite;
  const { ctx } = session;
  const request = args.trim();
  const typed = `/oracle ${request}`;
  if (request === "") return refuse(ctx, "Say what to investigate: /oracle <request>");
  if (request.toLowerCase() === "cancel") {
    if (!desk.cancel()) say(ctx, "The oracle is not investigating.");
    return;
  }
  if (choice.isPicking) return refuse(ctx, PICKER_OPEN, typed);
  const oracle = await choice.obtain(typed);
  if (!oracle) return;
  if (desk.isBusy) return refuse(ctx, ALREADY_INVESTIGATING, typed);

  const work = ask(suite, desk, oracle, request);
  // A headless Pi exits when the command returns. The TUI holds typed prompts until it does.
  if (!ctx.hasUI) return work;
  work.catch((error: unknown) => {
    if (!session.closed.aborted) say(ctx, `pi-sidekicks hit a bug: ${errorText(error)}`, "error");
  });
}

async function ask({ session }: Suite, desk: Desk, oracle: Oracle, question: string): Promise<void> {
  const { ctx, coordinator } = session;
  const stopListening = onEscape(session, () => ctx.isIdle() && !coordinator.owner && desk.cancel());
  const result = await desk.consult({ oracle, question: { question }, billTo: "escalate" }).finally(stopListening);
  if (session.closed.aborted) return;
  if (result.kind === "report") {
    desk.share({ model: modelId(oracle.model), question, answer: result.answer, truncated: result.truncated });
    if (ctx.mode === "print") await printResult(result.answer);
    return;
  }
  if (result.kind === "failed") say(ctx, result.reason, "error");
  else say(ctx, "The investigation was cancelled.");
  if (!ctx.hasUI) process.exitCode = 1;
}
