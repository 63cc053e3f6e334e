// A small file for each unfinished goal, so that a new Pi can point to one without reading any session.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Static, Type } from "typebox";
import { Check } from "typebox/value";

const Reminder = Type.Object({
  cwd: Type.String(),
  sessionId: Type.String(),
  sessionFile: Type.String(),
  /** What /resume lists the session as. */
  sessionName: Type.String(),
  /** Such as "paused: no progress". */
  state: Type.String(),
  resumeCommand: Type.String(),
});
export type Reminder = Static<typeof Reminder>;

/** Writes or, without one, removes a goal's reminder. A failure costs only the notice, so it is not reported. */
export function keepReminder(folder: string, goalId: string, reminder: Reminder | undefined): void {
  const file = join(folder, encodeURIComponent(goalId));
  try {
    if (reminder) {
      // A session folder that is away for the moment must not be made anew.
      if (!existsSync(folder)) mkdirSync(folder);
      writeFileSync(file, JSON.stringify(reminder));
    } else {
      rmSync(file);
      // While the folder is missing, start-up loads nothing for it.
      rmdirSync(folder);
    }
  } catch {}
}

/** The reminders for `cwd` whose goals no Pi has open. Each is given out once. */
export function takeReminders(folder: string, cwd: string, isOpen: (sessionId: string) => boolean): Reminder[] {
  return readdirSync(folder)
    .sort()
    .flatMap((name) => {
      const reminder = readReminder(join(folder, name));
      if (!reminder || reminder.cwd !== cwd || isOpen(reminder.sessionId)) return [];
      keepReminder(folder, decodeURIComponent(name), undefined);
      return existsSync(reminder.sessionFile) ? [reminder] : [];
    });
}

function readReminder(file: string): Reminder | undefined {
  try {
    const data: unknown = JSON.parse(readFileSync(file, "utf8"));
    return Check(Reminder, data) ? data : undefined;
  } catch {
    return undefined;
  }
}
