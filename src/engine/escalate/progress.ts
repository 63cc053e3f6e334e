import type { Progress } from "./investigate.ts";
import { LIMITS } from "./policy.ts";
import type { Oracle } from "./settings.ts";
import { modelId } from "../models.ts";
import { createStore } from "../store.ts";
import { dollars, duration } from "../../text/format.ts";
import { oneLine } from "../../text/plain.ts";
import { showWidget } from "../../host/show.ts";
import type { Session } from "../../host/suite.ts";

const STATUS_KEY = "sidekicks:oracle";

/** Shows an investigation's counters from memory: as a widget in the TUI, and as a status to an RPC client. */
export function showProgress(session: Session, oracle: Oracle): { update(progress: Progress): void; close(): void } {
  const { mode, ui } = session.ctx;
  const model = modelId(oracle.model);
  const startedAt = Date.now();
  const counters = createStore({ requests: 0, tools: 0, cost: 0 });
  const hide = showWidget(session, "OracleProgress", { model, startedAt, limits: LIMITS, counters });
  return {
    update({ requests, tools, usage }) {
      const cost = usage.cost.total;
      const last = counters.get();
      if (requests === last.requests && tools === last.tools && cost === last.cost) return;
      counters.set({ requests, tools, cost });
      if (mode !== "rpc") return;
      const counts = `requests ${requests}/${LIMITS.requests} · tools ${tools}/${LIMITS.tools}`;
      ui.setStatus(
        STATUS_KEY,
        oneLine(`Oracle ${model} · ${counts} · ${duration(Date.now() - startedAt)} · ${dollars(cost)}`),
      );
    },
    close() {
      hide();
      if (mode === "rpc" && !session.closed.aborted) ui.setStatus(STATUS_KEY, undefined);
    },
  };
}
