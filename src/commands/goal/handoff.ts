import { setTimeout as sleep } from "node:timers/promises";
import type { ModelThinkingLevel } from "@earendil-works/pi-ai";
import { STATE_ENTRY } from "../../engine/goal/entry.ts";
import { asReason, type Goal, sessionName } from "../../engine/goal/goal.ts";
import { successorData } from "../../engine/goal/journal.ts";
import type { Streaks } from "../../engine/goal/state.ts";
import { ProgressTracker } from "../../engine/goal/progress.ts";
import { salvageHandoff } from "../../engine/goal/salvage.ts";
import { errorText } from "../../text/plain.ts";
import type { Driver } from "./driver.ts";

/** By the id of a session that a handoff is opening: who waits for that session's driver. */
export type Relay = Map<string, (driver: Driver) => void>;

/** What the next session needs besides its first entry. */
interface Luggage {
  model: { provider: string; id: string } | undefined;
  thinking: ModelThinkingLevel;
  streaks: Streaks;
  seen: ReadonlySet<string>;
  history: readonly number[];
}

/** Replaces the session with a linked new one, in which the goal goes on. */
export async function handOff(driver: Driver, relay: Relay): Promise<void> {
  const { ctx, closed, coordinator } = driver.suite.session;
  // Pi may still be inside its settle event.
  await sleep(0);
  if (closed.aborted) return;
  const { goal } = driver;
  if (goal?.phase.kind !== "switching") return;
  if (coordinator.held || coordinator.owner || !ctx.isIdle() || driver.dialog === "question") return driver.publish();

  const { promise, resolve } = Promise.withResolvers<Driver | undefined>();
  driver.successor = promise;
  let failure = "another extension cancelled it";
  try {
    resolve(await openSuccessor(driver, goal, relay));
  } catch (error) {
    failure = asReason(errorText(error));
    resolve(undefined);
  }
  if (closed.aborted) return;
  driver.successor = undefined;
  driver.dispatch({ type: "pause", cause: "error", reason: `the next session did not open: ${failure}` });
}

async function openSuccessor(driver: Driver, goal: Goal, relay: Relay): Promise<Driver | undefined> {
  const { pi, session } = driver.suite;
  const { model, sessionManager } = session.ctx;
  const parentSession = sessionManager.getSessionFile();
  const handoff = goal.handoff ?? salvageHandoff(goal, driver.stored()?.entries ?? [], parentSession);
  const data = successorData(goal, driver.totals(), handoff, parentSession);
  const luggage: Luggage = {
    model: model && { provider: model.provider, id: model.id },
    thinking: pi.getThinkingLevel(),
    streaks: driver.state.streaks,
    seen: driver.tracker.seen,
    history: driver.gauge.history,
  };
  let successor: Driver | undefined;
  await session.ctx.newSession({
    parentSession,
    setup: async (next) => {
      relay.set(next.getSessionId(), (arrived) => (successor = arrived));
      next.appendCustomEntry(STATE_ENTRY, data);
      next.appendSessionInfo(sessionName(goal.objective, goal.sessionIndex + 1));
    },
  });
  // Not in withSession, where an exception would end the TUI.
  if (successor) await arrive(successor, luggage);
  return successor;
}

async function arrive(driver: Driver, luggage: Luggage): Promise<void> {
  const { pi, session } = driver.suite;
  // A new session starts on the default model.
  const model = luggage.model && session.ctx.modelRegistry.find(luggage.model.provider, luggage.model.id);
  const sameModel = model !== undefined && (await pi.setModel(model));
  if (session.closed.aborted) return;
  pi.setThinkingLevel(luggage.thinking);
  driver.tracker = new ProgressTracker(luggage.seen);
  driver.gauge.history = luggage.history;
  driver.reorient();
  driver.dispatch({ type: "arrived", streaks: luggage.streaks });
  driver.showErrand(undefined);
  if (!sameModel) driver.dispatch({ type: "pause", cause: "error", reason: "its model is no longer available" });
}
