import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { describeOverview, type Overview, rivalFindings, switchFindings } from "../../engine/overview.ts";
import type { SystemName } from "../../engine/systems.ts";
import { openPanel } from "../../host/show.ts";
import { showText } from "../../host/output.ts";
import type { Session, SystemEntry } from "../../host/suite.ts";

export async function showOverview(
  pi: ExtensionAPI,
  session: Session,
  systems: ReadonlyMap<SystemName, SystemEntry>,
): Promise<void> {
  const overview: Overview = { systems: [], findings: [] };
  for (const [name, { enabled, report, commands }] of systems) {
    const { state, spent, findings } =
      enabled && report ? await report() : { state: "switched off", spent: { tokens: 0, cost: 0 }, findings: [] };
    overview.systems.push({ name, enabled, state, spent });
    overview.findings.push(...findings, ...rivalFindings(commands, pi.getCommands()));
  }
  overview.findings.push(
    ...switchFindings((pi.getSettings() as { sidekicks?: unknown }).sidekicks, [...systems.keys()]),
  );
  if (session.ctx.mode === "tui") await openPanel(session, "OverviewPanel", (close) => ({ overview, onClose: close }));
  else await showText(session.ctx, describeOverview(overview));
}
