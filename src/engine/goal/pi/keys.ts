import { truncateToWidth } from "@earendil-works/pi-tui";
import { isLive } from "../goal.ts";
import { STOP } from "../machine/machine.ts";
import { showEditorTitle } from "../../../host/screen/editor.ts";
import { onStop } from "../../../host/screen/stop.ts";
import type { Connection } from "./connection.ts";

/** From the longest to the shortest. */
const ANSWER_TITLES = [
  " Your next message answers the model and resumes the goal · esc leaves it paused ─",
  " Your answer resumes the goal · esc leaves it paused ─",
  " Answer to resume · esc: stay paused ─",
];

/** Escape stops a live goal. When the model waits for an answer, the editor says so, and Escape takes that back. */
export function followKeys(connection: Connection): void {
  const { suite, runtime } = connection;
  const { session } = suite;
  const { ctx, coordinator } = session;

  const stop = (): boolean => {
    const idle = ctx.isIdle();
    if (coordinator.held || (!idle && runtime.state.run?.role !== "serving")) return false;
    // Pi still gets the key during a run, and aborts it. Before 1.1 it reports an abort between retries as an error.
    runtime.dispatch(STOP);
    return idle;
  };
  const decline = (): boolean => {
    runtime.dispatch({ type: "answer-declined" });
    return true;
  };
  const title = (width: number): string => {
    const text = ANSWER_TITLES.find(({ length }) => length < width) ?? ANSWER_TITLES.at(-1) ?? "";
    return ctx.ui.theme.fg("warning", truncateToWidth(text.padStart(width, "─"), width, ""));
  };
  const isAsking = (): boolean => runtime.state.awaitsAnswer === true && !runtime.state.run && !coordinator.held;

  keepWhile(
    connection,
    () => isLive(runtime.goal),
    () => onStop(session, stop),
  );
  keepWhile(connection, isAsking, () => onStop(session, decline));
  keepWhile(connection, isAsking, () => showEditorTitle(session, title));
}

function keepWhile({ runtime }: Connection, holds: () => boolean, start: () => () => void): void {
  let end: (() => void) | undefined;
  runtime.onEvent(() => {
    if (holds()) end ??= start();
    else {
      end?.();
      end = undefined;
    }
  });
}
