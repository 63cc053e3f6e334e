// The machine's rules for getting from a full context to a handoff.
import { isLive } from "../goal.ts";
import type { Turn } from "../progress/progress.ts";
import { enter, pause, tally, withGoal } from "./state-changes.ts";
import type { Ask, Facts, State } from "./state.ts";
import { forgetIdleResponses } from "./stuck.ts";

/** The request for a handoff, and one reminder. */
const ASKS = 2;
const IDLE_HANDOFFS = 3;
/** A reply of this many characters to the request for a handoff is the handoff. */
export const WRITTEN_HANDOFF = 400;

/** Models often write the handoff as their reply, in place of the tool's prompt or beside it. */
export function keepRemark(state: State, { text, calledTools }: Turn): State {
  const phase = state.goal?.phase;
  const asked = phase?.kind === "handoff" && phase.asked > 0;
  if (!asked && phase?.kind !== "switching") return { ...state, remarks: undefined };
  if (!text) return state;
  const kept = { ...state, remarks: [...(state.remarks ?? []), text] };
  return asked && !calledTools && text.length >= WRITTEN_HANDOFF ? enter(kept, { ...phase, asked: ASKS }) : kept;
}

/** A handoff that waits for a resume no longer describes the session once the model has done more in it. */
export function dropStaleHandoff(state: State): State {
  const { goal, run } = state;
  if (goal?.handoff === undefined || goal.phase.kind === "switching") return state;
  return isLive(goal) || run?.role === "bystander" ? withGoal(state, { handoff: undefined }) : state;
}

export function watchContext(state: State, { context }: Facts): State {
  if (state.goal?.phase.kind !== "working" || context === "roomy") return state;
  return enter(state, { kind: "handoff", cause: "context", asked: 0 });
}

export function askForHandoff(state: State): State & { ask?: Ask } {
  const phase = state.goal?.phase;
  if (phase?.kind !== "handoff") return state;
  if (phase.asked >= ASKS) return switchSession(state);
  return { ...enter(state, { ...phase, asked: phase.asked + 1 }), ask: phase.asked === 0 ? "request" : "reminder" };
}

/** An objective that fills a new context by itself would otherwise be handed on for ever. */
export function switchSession(state: State): State {
  if (state.streaks.handoffs >= IDLE_HANDOFFS) {
    return pause(state, "stalled", `no progress in ${IDLE_HANDOFFS} sessions in a row`);
  }
  return enter(forgetIdleResponses(tally(state, "handoffs")), { kind: "switching" });
}
