import { dollars, duration } from "../../../base/text/format.ts";
import { type Goal, NOTHING } from "../goal.ts";
import type { Totals } from "../schema.ts";

export interface SessionRecord {
  index: number;
  file?: string;
  /** What was spent in it, such as "$1.25, 12 turns, 3m05s". */
  spent?: string;
  /** The handoff that it wrote. */
  notes?: string;
}

/** The goal's sessions, oldest first, up to the present one. */
export function sessionsOf(goal: Goal, totals: Totals): SessionRecord[] {
  const sessions = [...goal.earlier, { index: goal.sessionIndex, totals }];
  return sessions.map(({ totals: after, ...session }, at) => {
    const before = session.index === 1 ? NOTHING : sessions[at - 1]?.totals;
    // Only the last handoff is kept whole.
    const whole = at === sessions.length - 2 && goal.inherited ? { notes: goal.inherited } : {};
    return { ...session, ...whole, spent: after && before && describeShare(after, before) };
  });
}

/** The sessions that can be opened from the present one: those before it, and the one that it handed the goal to. */
export function otherSessions(goal: Goal, totals: Totals): (SessionRecord & { file: string })[] {
  const next = goal.phase.kind === "moved" ? [{ index: goal.sessionIndex + 1, file: goal.phase.to }] : [];
  return [...sessionsOf(goal, totals), ...next].flatMap(({ file, ...rest }) => (file ? [{ ...rest, file }] : []));
}

function describeShare(after: Totals, before: Totals): string {
  const turns = after.turns - before.turns;
  const time = duration(Math.max(0, after.ms - before.ms));
  return `${dollars(after.cost - before.cost)}, ${turns} ${turns === 1 ? "turn" : "turns"}, ${time}`;
}
