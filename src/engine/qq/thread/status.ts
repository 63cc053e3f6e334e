import { POLICIES } from "../policy.ts";
import { type ThreadState, threadOf } from "./thread.ts";

/** What the title, the footer and /sidekicks say about the thread. */
export interface ThreadStatus {
  phase: Exclude<ThreadState["kind"], "closed">;
  /** Such as "answering", "read-only" and "depth 2". */
  facts: string[];
  readOnly: boolean;
  depth: number;
  /** Until an unattended answer is dismissed. */
  secondsLeft?: number;
}

const PHASES = { queued: "queued", asking: "answering", choosing: "answered", open: "thread", parked: "thread" };

export function statusOf(state: ThreadState): ThreadStatus | undefined {
  if (state.kind === "closed") return undefined;
  const { policy } = "question" in state ? state.question : state.thread;
  const depth = threadOf(state)?.depth ?? 0;
  const facts = [
    state.kind === "parked" && !state.answered ? "unanswered" : PHASES[state.kind],
    POLICIES[policy].label,
  ];
  if (depth > 0) facts.push(`depth ${depth}`);
  return { phase: state.kind, facts, readOnly: policy === "qqro", depth };
}
