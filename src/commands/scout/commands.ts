import { describeReport, MODULE_LABELS } from "../../engine/scout/report.ts";
import type { ModuleName } from "../../engine/scout/settings.ts";
import { openPanel } from "../../host/show.ts";
import { refuse, showText } from "../../host/output.ts";
import type { Session } from "../../host/suite.ts";
import type { Scout } from "./scout.ts";

export async function showScout(session: Session, scout: Scout, args: string): Promise<void> {
  const { ctx } = session;
  if (!["", "status"].includes(args.trim().toLowerCase())) {
    const toggles = "/scout:skill-router, /scout:model-router, /scout:short-circuit or /scout:local-gate";
    return refuse(ctx, `Use /scout for the status, or ${toggles} with on or off.`, `/scout ${args}`);
  }
  scout.refreshReport();
  if (ctx.mode !== "tui") return showText(ctx, describeReport(scout.report.get()));
  await openPanel(session, "ScoutPanel", (close) => ({
    report: scout.report,
    onToggle: (name, on) => scout.setModule(name, on),
    onClose: close,
  }));
}

export async function toggle(
  { ctx }: Session,
  scout: Scout,
  module: ModuleName,
  command: string,
  args: string,
): Promise<void> {
  const wanted = args.trim().toLowerCase();
  const label = MODULE_LABELS[module];
  if (wanted !== "on" && wanted !== "off") {
    const usage = `The ${label} is ${scout.config.settings.modules[module] ? "on" : "off"}. Use ${command} on or off.`;
    return wanted ? refuse(ctx, usage, `${command} ${args}`) : showText(ctx, usage);
  }
  scout.setModule(module, wanted === "on");
  await showText(ctx, `The ${label} is ${wanted} for this session. Scout is ${scout.report.get().state}.`);
}
