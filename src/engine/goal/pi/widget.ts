import { describeState } from "../report/status.ts";
import { oneLine } from "../../../base/text/plain.ts";
import { showWidget } from "../../../host/screen/show.ts";
import type { Connection } from "./connection.ts";

const OTHER_PI_POLL_MS = 2000;

/** Keeps the widget up while there is a goal to watch. An RPC client gets its first row as text. */
export function keepWidget({ suite, runtime, panelOpen }: Connection): void {
  const { session } = suite;
  let hide: (() => void) | undefined;
  let sent: string | undefined;
  /** A completed goal stays on screen until the user goes on to something else. */
  let dismissed = runtime.goal?.phase.kind === "complete";

  const update = (): void => {
    const { goal, run } = runtime.state;
    dismissed = goal?.phase.kind === "complete" && (dismissed || run?.role === "bystander");
    const status = dismissed || panelOpen.get() ? undefined : runtime.status.get();
    if (status) hide ??= showWidget(session, "GoalWidget", { store: runtime.status });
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
  runtime.status.subscribe(update);
  panelOpen.subscribe(update);
  if (session.ctx.mode === "tui")
    session.scope.every(OTHER_PI_POLL_MS, () =>
      runtime.goal?.phase.kind === "paused" ? runtime.refresh() : undefined,
    );
  update();
}
