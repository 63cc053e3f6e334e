import { contentText } from "@earendil-works/pi-ai";
import type { MessageEndEvent } from "@earendil-works/pi-coding-agent";
import { blockedReason, POLICIES, questionPrompt } from "./policy.ts";
import type { Question } from "./thread.ts";
import { duration } from "../../text/format.ts";
import { say } from "../../host/output.ts";
import type { Suite } from "../../host/suite.ts";

export type CustomMessage = Extract<MessageEndEvent["message"], { role: "custom" }>;

export interface SideTurn {
  /** The last text that the model wrote. Empty if it wrote none. */
  answer: string;
  /** Why the turn ended before the model had finished. */
  problem?: string;
  /** Messages that other extensions had left for the next turn, and that this one took. */
  borrowed: CustomMessage[];
}

const ANSWER_LIMIT_MS = 10 * 60_000;
const FULL_PERCENT = 90;

/** Runs one side question as a turn of Pi's, under the tool guard and with no compaction. */
export async function runSideTurn({ pi, session }: Suite, { policy, text, images }: Question): Promise<SideTurn> {
  const { ctx, coordinator } = session;
  const rules = POLICIES[policy];
  const turn: SideTurn = { answer: "", borrowed: [] };
  const askedAt = Date.now();
  let toolRounds = 0;
  const ours = (): boolean => coordinator.owner === "side";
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

  const subscriptions = [
    pi.on("tool_call", ({ toolName }) =>
      ours() && !rules.tools.includes(toolName) ? { block: true, reason: blockedReason(policy, toolName) } : undefined,
    ),
    pi.on("session_before_compact", () => (ours() ? { cancel: true } : undefined)),
    pi.on("message_end", ({ message }) => {
      if (!ours()) return;
      if (message.role === "custom" && message.timestamp < askedAt) turn.borrowed.push(message);
      if (message.role !== "assistant") return;
      turn.answer = contentText(message.content).trim() || turn.answer;
      if (message.content.some(({ type }) => type === "toolCall") && ++toolRounds > rules.toolRounds) {
        stop(`the model was still calling tools after ${rules.toolRounds} rounds`);
      }
    }),
  ];
  const deadline = setTimeout(() => stop(`it took more than ${duration(ANSWER_LIMIT_MS)}`), ANSWER_LIMIT_MS);
  const end = await coordinator.run("side", { kind: "user", text: questionPrompt(policy, text), images });
  clearTimeout(deadline);
  for (const unsubscribe of subscriptions) unsubscribe();

  if (end.outcome === "aborted") turn.problem ??= "it was stopped";
  else if (end.outcome !== "completed") turn.problem ??= end.error?.replace(/\.$/, "") ?? "the request failed";
  return turn;
}
