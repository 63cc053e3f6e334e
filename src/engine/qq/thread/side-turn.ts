import { contentText } from "@earendil-works/pi-ai";
import type { MessageEndEvent } from "@earendil-works/pi-coding-agent";
import { say } from "../../../host/screen/output.ts";
import { describeFailure, readFailure } from "../../../host/provider/failure.ts";
import { recordSpend } from "../../../host/session/spend.ts";
import type { Suite } from "../../../host/suite.ts";
import { interceptWakeUps, type WakeUp } from "../../../host/session/wake-ups.ts";
import { duration } from "../../../base/text/format.ts";
import type { RunTraits } from "../../../host/coordinator.ts";
import { NO_TOOLS, POLICIES, questionPrompt } from "../policy.ts";
import { readingInstruction } from "../reading.ts";
import type { SideQuestion } from "./thread.ts";
import { guardTools } from "./tool-guard.ts";

export type CustomMessage = Extract<MessageEndEvent["message"], { role: "custom" }>;

export interface SideTurn {
  /** The last text that the model wrote. Empty if it wrote none. */
  answer: string;
  /** Why the turn ended before the model had finished, in full sentences. */
  problem?: string;
  /** Messages that other extensions had left for the next turn, and that this one took. */
  borrowed: CustomMessage[];
}

export const SIDE_RUN: RunTraits = { label: "a side question", holdsGoal: true, routesSkills: false };

const ANSWER_LIMIT_MS = 10 * 60_000;
const FULL_PERCENT = 90;

/**
 * Runs one side question as a turn of Pi's, under the tool guard and with no compaction. `cancel` gives it up until it
 * has begun, and `defer` gets the messages that other extensions send meanwhile.
 */
export async function runSideTurn(
  { pi, session }: Suite,
  { policy, text, images }: SideQuestion,
  { cancel, defer }: { cancel: AbortSignal; defer: (wakeUp: WakeUp) => void },
): Promise<SideTurn> {
  const { ctx, coordinator, clock, scope } = session;
  const rules = POLICIES[policy];
  const active = pi.getActiveTools();
  const instruction =
    policy === "qq" ? NO_TOOLS : readingInstruction(rules.tools.filter((name) => active.includes(name)));
  const turn: SideTurn = { answer: "", borrowed: [] };
  const askedAt = Date.parse(ctx.sessionManager.getLeafEntry()?.timestamp ?? "");
  let toolRounds = 0;
  const ours = (): boolean => coordinator.current === SIDE_RUN;
  const stop = (problem: string): void => {
    if (!ours()) return;
    turn.problem = problem;
    ctx.abort();
  };

  const percent = ctx.getContextUsage()?.percent ?? 0;
  if (percent >= FULL_PERCENT) {
    const advice = "A side question never compacts it, and may overflow: /compact first if it does.";
    say(ctx, `The context is ${Math.floor(percent)}% full. ${advice}`, "warning");
  }

  const endings = [
    ...guardTools(pi, { policy, instruction, applies: ours }),
    interceptWakeUps(session, defer),
    pi.on("session_before_compact", () => (ours() ? { cancel: true } : undefined)),
    pi.on("message_end", ({ message }) => {
      if (!ours()) return;
      if (message.role === "custom" && message.timestamp < askedAt) turn.borrowed.push(message);
      if (message.role !== "assistant") return;
      // A dismissal moves this cost to a usage entry of the session, which the ledger never reads.
      recordSpend(session, "qq", message.usage);
      turn.answer = contentText(message.content).trim() || turn.answer;
      if (message.content.some(({ type }) => type === "toolCall") && ++toolRounds > rules.toolRounds) {
        stop(`The model was still calling tools after ${rules.toolRounds} rounds.`);
      }
    }),
    scope.after(ANSWER_LIMIT_MS, () => stop(`It took more than ${duration(ANSWER_LIMIT_MS)}.`)),
  ];
  const opening = { kind: "user" as const, text: questionPrompt(policy, text, instruction), images };
  const { outcome, error, response } = await coordinator.run(SIDE_RUN, opening, cancel);
  for (const end of endings) end();

  if (outcome === "aborted") turn.problem ??= "It was stopped.";
  else if (outcome === "error" && response) {
    turn.problem ??= describeFailure(readFailure(response, clock.now(), session.mainResponse), clock.now());
  } else if (outcome !== "completed") turn.problem ??= error ?? "The request failed.";
  return turn;
}
