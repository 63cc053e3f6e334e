// What a new Pi says of the project's goals.
import { existsSync, readdirSync, rmdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { Check } from "typebox/value";
import { readLines } from "../../../base/json-lines.ts";
import { say } from "../../../host/screen/output.ts";
import type { Session } from "../../../host/suite.ts";
import { takeNews } from "../listing/news.ts";
import { GoalStore } from "../storage/goal-store.ts";

const text = Type.String();
const Reminder = Type.Object({
  cwd: text,
  sessionId: text,
  sessionFile: text,
  sessionName: text,
  state: text,
  resumeCommand: text,
});

export function sayNews({ ctx, project }: Session): void {
  const news = takeNews({ store: new GoalStore(getAgentDir()), project }, ctx.sessionManager.getSessionFile());
  if (news) say(ctx, news, /needs? you/.test(news) ? "warning" : "info");
}

/** Version 0.2 left a file in `folder` for each unfinished goal. Each is given out once. */
export function sayReleasedReminders({ ctx, locks }: Session, folder: string): void {
  const lines = readdirSync(folder).flatMap((name) => {
    const [reminder] = readLines(join(folder, name), (line) => Check(Reminder, line));
    if (reminder?.cwd !== ctx.cwd || locks.holder(reminder.sessionId)) return [];
    rmSync(join(folder, name));
    const { state, sessionName, resumeCommand, sessionFile, sessionId } = reminder;
    if (!existsSync(sessionFile) || sessionId === ctx.sessionManager.getSessionId()) return [];
    return `This folder has an unfinished goal (${state}). To go on, open "${sessionName}" with /resume, then type ${resumeCommand}`;
  });
  if (readdirSync(folder).length === 0) rmdirSync(folder);
  if (lines.length > 0) say(ctx, lines.join("\n"), "warning");
}
