import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { SpendLedger } from "../../base/spend-ledger.ts";
import { costReport, describeCost } from "../../engine/shared/cost.ts";
import { refuse, showText } from "../../host/screen/output.ts";
import { openPanel } from "../../host/screen/show.ts";
import type { Session } from "../../host/suite.ts";

const DEFAULT_DAYS = 7;
const MAX_DAYS = 366;

export async function showCost(session: Session, period: string): Promise<void> {
  const { ctx, clock } = session;
  const days = period ? Number(/^(\d+)\s*(?:d|days?)?$/i.exec(period)?.[1]) : DEFAULT_DAYS;
  if (!(days >= 1 && days <= MAX_DAYS)) {
    return refuse(ctx, `Give from 1 to ${MAX_DAYS} days, as in /sidekicks cost 30d.`, `/sidekicks cost ${period}`);
  }
  const report = costReport(new SpendLedger(getAgentDir()), days, clock.now());
  if (ctx.mode !== "tui" || report.tables.length === 0) return showText(ctx, describeCost(report));
  await openPanel(session, "CostPanel", (close) => ({ report, onClose: close }));
}
