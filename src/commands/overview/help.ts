import { describeHelp, helpSections } from "../../engine/help.ts";
import type { CommandHelp } from "../../engine/systems.ts";
import { showText } from "../../host/output.ts";
import { openPanel } from "../../host/show.ts";
import type { Session } from "../../host/suite.ts";

export async function showHelp(session: Session, title: string, helps: readonly CommandHelp[]): Promise<void> {
  const sections = helpSections(helps);
  if (session.ctx.mode !== "tui") return showText(session.ctx, describeHelp(sections));
  await openPanel(session, "HelpPanel", (close) => ({ title, sections, onClose: close }));
}
