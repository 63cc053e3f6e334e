import { setTimeout as sleep } from "node:timers/promises";
import { contentText, type ModelThinkingLevel } from "@earendil-works/pi-ai";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Note } from "../../engine/coordinator.ts";
import { STATE_ENTRY } from "../../engine/goal/entry.ts";
import { asReason, type Goal, sessionName } from "../../engine/goal/goal.ts";
import { successorData } from "../../engine/goal/journal.ts";
import { STOP } from "../../engine/goal/machine.ts";
import { isResponse } from "../../engine/goal/meter.ts";
import type { Streaks } from "../../engine/goal/state.ts";
import { ProgressTracker } from "../../engine/goal/progress.ts";
import { salvageHandoff } from "../../engine/goal/salvage.ts";
import { errorText } from "../../text/plain.ts";
import { onStopBetweenSessions } from "../../host/keys.ts";
import type { Crossing, Driver } from "./driver.ts";

/** By the id of a session that a handoff is opening: who waits for that session's driver. */
export type Relay = Map<string, (driver: Driver) => void>;

/** What the next session needs besides its first entry. */
interface Luggage {
  model: { provider: string; id: string } | undefined;
  thinking: ModelThinkingLevel;
  streaks: Streaks;
  seen: ReadonlySet<string>;
  history: readonly number[];
  unread: Note[];
}

/** Replaces the session with a linked new one, in which the goal goes on. */
export async function handOff(driver: Driver, relay: Relay): Promise<void> {
  const { ctx, closed, coordinator } = driver.suite.session;
  // Pi may still be inside its settle event.
  await sleep(0);
  if (closed.aborted) return;
  const { goal } = driver;
  if (goal?.phase.kind !== "switching") return;
  const busy = coordinator.held || coordinator.leased || coordinator.owner || !ctx.isIdle();
  if (busy || driver.dialog === "question") return driver.publish();

  const { promise, resolve } = Promise.withResolvers<Driver | undefined>();
  driver.successor = promise;
  const crossing: Crossing = (driver.crossing = {});
  const stopListening = onStopBetweenSessions(driver.suite.session, () => (crossing.order ??= STOP));
  let failure = "another extension cancelled it";
  try {
    resolve(await openSuccessor(driver, goal, relay));
  } catch (error) {
    failure = asReason(errorText(error));
    resolve(undefined);
  }
  stopListening();
  if (closed.aborted) return;
  driver.successor = undefined;
  land(driver);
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
    unread: unreadNotes(sessionManager.getBranch()),
  };
  let successor: Driver | undefined;
  await session.ctx.newSession({
    parentSession,
    setup: async (next) => {
      relay.set(next.getSessionId(), (arrived) => {
        successor = arrived;
        arrived.crossing = driver.crossing;
      });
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
  for (const note of luggage.unread) session.coordinator.deliver(note);
  driver.dispatch({ type: "arrived", streaks: luggage.streaks });
  driver.showErrand(undefined);
  land(driver);
  if (!sameModel) driver.dispatch({ type: "pause", cause: "error", reason: "its model is no longer available" });
}

function land(driver: Driver): void {
  const order = driver.crossing?.order;
  driver.crossing = undefined;
  if (order) driver.dispatch(order);
}

/** Messages that came after the model's last response, such as the oracle's report. No handoff can tell of them. */
function unreadNotes(branch: readonly SessionEntry[]): Note[] {
  return branch.slice(branch.findLastIndex(isResponse) + 1).flatMap((entry) => {
    if (entry.type !== "custom_message" || entry.customType.startsWith("pi-goal:")) return [];
    const { customType, content, display, details } = entry;
    return [{ customType, content: contentText(content), display, details }];
  });
}
