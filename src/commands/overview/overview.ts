import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { describeOverview, type Overview } from "../../engine/shared/overview.ts";
import { rivalFindings } from "../../host/session/rivals.ts";
import { strayKeyFindings } from "../../base/settings/stray-keys.ts";
import { readSwitches } from "../../base/settings/switches.ts";
import type { SystemReport } from "../../base/systems.ts";
import { showText } from "../../host/screen/output.ts";
import { openPanel } from "../../host/screen/show.ts";
import type { Session, Systems } from "../../host/suite.ts";
import { showHelp } from "./help.ts";

export async function showOverview(pi: ExtensionAPI, session: Session, systems: Systems): Promise<void> {
  if (session.ctx.mode !== "tui") return showText(session.ctx, describeOverview(await survey(pi, systems)));
  // The list comes back after a fix or a page of help. A system's own view takes its place.
  for (let initial = 0; ;) {
    const overview = await survey(pi, systems);
    const row = await openPanel<"OverviewPanel", number>(session, "OverviewPanel", (close) => ({
      overview,
      initial,
      onDone: close,
    }));
    if (row === undefined) return;
    initial = row;
    const system = overview.systems[row];
    if (system?.openView) {
      await system.openView();
      return;
    }
    if (system)
      await showHelp(session, system.name, Object.values((await systems.get(system.name)?.help?.get()) ?? {}));
    else await overview.findings[row - overview.systems.length]?.action?.apply();
  }
}

async function survey(pi: ExtensionAPI, systems: Systems): Promise<Overview> {
  const overview: Overview = { systems: [], findings: [] };
  const blocks = ["sidekicks"];
  for (const [name, { enabled, report, commands, help }] of systems) {
    const silent: SystemReport = {
      state: enabled ? "on" : "switched off",
      spent: { tokens: 0, cost: 0 },
      findings: [],
    };
    const {
      findings,
      spentIn = "this session",
      settingKeys = [name],
      ...rest
    } = enabled && report ? await report() : silent;
    blocks.push(...settingKeys);
    overview.systems.push({
      ...rest,
      name,
      enabled,
      spentIn,
      // A name with a colon is one of a command's switches, which its help lists.
      commands: enabled ? commands.filter((command) => !command.includes(":")).map((command) => `/${command}`) : [],
      opens: rest.openView ? "open" : enabled && help ? "help" : undefined,
    });
    overview.findings.push(...findings, ...rivalFindings(commands, pi.getCommands()));
  }
  const settings = pi.getSettings();
  overview.findings.push(
    ...readSwitches(settings, systems.keys()).findings,
    ...strayKeyFindings(settings, blocks, [...systems.keys()]),
  );
  overview.findings.sort((a, b) => Number(a.optional ?? false) - Number(b.optional ?? false));
  return overview;
}
