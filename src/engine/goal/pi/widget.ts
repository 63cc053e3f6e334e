import { describeState } from "../report/status.ts";
import { oneLine } from "../../../base/text/plain.ts";
import { showWidget } from "../../../host/screen/show.ts";
import type { Driver } from "./driver.ts";

/** Keeps the widget up while there is a goal to watch. An RPC client gets its first row as text. */
export function keepWidget(driver: Driver): void {
  const { session } = driver.suite;
  let hide: (() => void) | undefined;
  let sent: string | undefined;
  /** A completed goal stays on screen until the user goes on to something else. */
  let dismissed = driver.goal?.phase.kind === "complete";

  const update = (): void => {
    const { goal, run } = driver.state;
    dismissed = goal?.phase.kind === "complete" && (dismissed || run?.role === "bystander");
    const status = dismissed || driver.panelOpen ? undefined : driver.status.get();
    if (status) hide ??= showWidget(session, "GoalWidget", { store: driver.status });
    else {
      hide?.();
      hide = undefined;
    }
    const { done, total, now } = status?.progress ?? {};
    const plan = total ? ` · ${done}/${total}${now ? ` · now: ${now.text}` : ""}` : "";
    const line = status && oneLine(`Goal ${describeState({ ...status, until: undefined })}${plan}`);
    if (session.ctx.mode !== "rpc" || line === sent) return;
    sent = line;
    session.ctx.ui.setWidget("sidekicks:goal", line ? [line] : undefined);
  };
  driver.status.subscribe(update);
  update();
}
