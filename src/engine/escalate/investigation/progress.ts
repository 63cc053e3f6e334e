import { showWidget } from "../../../host/screen/show.ts";
import type { Session } from "../../../host/suite.ts";
import { dollars, duration } from "../../../base/text/format.ts";
import { oneLine } from "../../../base/text/plain.ts";
import { modelId } from "../../../base/models.ts";
import { createStore } from "../../../base/store.ts";
import type { Progress } from "./investigate.ts";
import type { OraclePolicy } from "./policy.ts";

/** One model's investigation, as the user watches it. */
export interface ProgressRow {
  model: string;
  requests: number;
  tools: number;
  cost: number;
  activity: string;
}

interface ProgressDisplay {
  /** Without `progress`, the row goes. */
  update(index: number, progress?: Progress): void;
  readonly close: () => void;
}

const STATUS_KEY = "sidekicks:oracle";

/** Shows the investigations' counters from memory: as a widget in the TUI, and as a status to an RPC client. */
export function showProgress(session: Session, limits: OraclePolicy): ProgressDisplay {
  const { scope, clock } = session;
  const { mode, ui } = session.ctx;
  const startedAt = clock.now();
  const slots: (ProgressRow | undefined)[] = [];
  const rows = createStore<ProgressRow[]>([]);
  const hide = showWidget(session, "OracleProgress", { startedAt, limits, rows });
  const describe = ({ model, requests, tools, cost, activity }: ProgressRow): string =>
    [
      `Oracle ${model}`,
      `requests ${requests}/${limits.requests}`,
      `tools ${tools}/${limits.tools}`,
      duration(clock.now() - startedAt),
      dollars(cost),
      ...(activity ? [activity] : []),
    ].join(" · ");
  const close = (): void => {
    hide();
    if (mode === "rpc") ui.setStatus(STATUS_KEY, undefined);
  };
  const forget = scope.onEnd(close);
  return {
    update: scope.guard((index, progress) => {
      const row = progress && rowOf(progress);
      if (JSON.stringify(row) === JSON.stringify(slots[index])) return;
      slots[index] = row;
      rows.set(slots.filter((slot) => slot !== undefined));
      if (mode === "rpc") ui.setStatus(STATUS_KEY, oneLine(rows.get().map(describe).join(" | ")) || undefined);
    }),
    close: scope.guard(() => {
      forget();
      close();
    }),
  };
}

function rowOf({ oracle, requests, tools, usage, activity }: Progress): ProgressRow {
  return { model: modelId(oracle.model), requests, tools, cost: usage.cost.total, activity };
}
