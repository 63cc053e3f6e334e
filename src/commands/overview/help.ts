import { describeHelp, helpSections } from "../../engine/shared/help.ts";
import type { CommandHelp } from "../../base/systems.ts";
import { showText } from "../../host/screen/output.ts";
import { openPanel } from "../../host/screen/show.ts";
import type { Session } from "../../host/suite.ts";

export async function showHelp(session: Session, title: string, helps: readonly CommandHelp[]): Promise<void> {
  const sections = helpSections(helps);
  if (session.ctx.mode !== "tui") return showText(session.ctx, describeHelp(sections));
  await openPanel(session, "HelpPanel", (close) => ({ title, sections, onClose: close }));
}
