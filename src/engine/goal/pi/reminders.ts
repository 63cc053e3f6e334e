// Lets a new Pi say that its folder has an unfinished goal.
import { join } from "node:path";
import { raiseCommand } from "../budget.ts";
import { isLive, isUnfinished } from "../goal.ts";
import { keepReminder, takeReminders } from "../storage/reminders.ts";
import { describeState, headline } from "../report/status.ts";
import { say } from "../../../host/screen/output.ts";
import type { Suite } from "../../../host/suite.ts";
import { clip, oneLine } from "../../../base/text/plain.ts";
import type { Driver } from "./driver.ts";

const MOST_NAMED = 3;

/** commands/goal/register.ts looks for this folder by name. */
function folderOf({ session }: Suite): string {
  return join(session.ctx.sessionManager.getSessionDir(), "unfinished-goals");
}

/** Keeps the reminder true. It is written while the goal runs, since a Pi that is killed writes nothing. */
export function keepReminders(driver: Driver): void {
  const { pi, session } = driver.suite;
  const sessionFile = session.ctx.sessionManager.getSessionFile();
  if (!sessionFile) return;
  const folder = folderOf(driver.suite);
  const place = { cwd: session.ctx.cwd, sessionId: session.ctx.sessionManager.getSessionId(), sessionFile };
  let written: { id?: string; state?: string } = {};
  const update = (): void => {
    const { goal } = driver;
    // The next session has taken the reminder over.
    if (goal?.phase.kind === "moved") return void (written = {});
    const state =
      goal && isUnfinished(goal) ? (isLive(goal) ? "interrupted" : describeState(headline(goal))) : undefined;
    if (written.id === goal?.id && written.state === state) return;
    if (written.id && written.id !== goal?.id) keepReminder(folder, written.id, undefined);
    written = { id: goal?.id, state };
    if (!goal || driver.host.otherOwner(goal.id)) return;
    const sessionName = pi.getSessionName() ?? clip(oneLine(goal.objective), 52);
    const resumeCommand = raiseCommand(goal.options.limits, driver.totals());
    keepReminder(folder, goal.id, state ? { ...place, sessionName, state, resumeCommand } : undefined);
  };
  driver.onEvent(update);
  update();
}

export function remindOfUnfinished(suite: Suite): void {
  const { ctx, claims } = suite.session;
  const isOpen = (id: string): boolean => id === ctx.sessionManager.getSessionId() || claims.holder(id) !== undefined;
  const reminders = takeReminders(folderOf(suite), ctx.cwd, isOpen);
  const lines = reminders
    .slice(-MOST_NAMED)
    .map(
      ({ sessionName, state, resumeCommand }) =>
        `This folder has an unfinished goal (${state}). To go on, open "${sessionName}" with /resume, then type ${resumeCommand}`,
    );
  if (reminders.length > MOST_NAMED) lines.push(`/resume lists ${reminders.length - MOST_NAMED} older ones too.`);
  if (lines.length > 0) say(ctx, lines.join("\n"), "warning");
}
