// /goals say.
import { say } from "../../../../host/screen/output.ts";
import { Inbox } from "../../background/inbox.ts";
import { awaitsWorker, isBackground } from "../../background/worker.ts";
import { isLive, isUnfinished, questionOf } from "../../goal.ts";
import type { FoundGoal } from "../../listing/find-goal.ts";
import { type RecordedStatus, recordedStatus } from "../../report/recorded-status.ts";
import { describeState } from "../../report/status.ts";
import { LONGEST_QUOTE } from "../../user-words.ts";
import { restart } from "../background/launch.ts";
import type { Connection } from "../connection.ts";
import { runGoalCommand } from "../requests.ts";
import { isHere } from "./go-to.ts";

const POLL_MS = 100;

export async function sayToGoal(connection: Connection, found: FoundGoal, text: string): Promise<string | void> {
  const { ctx, scope, clock } = connection.suite.session;
  const { folder } = found;
  const { id } = found.status;
  const isOver = ({ goal, cleared }: RecordedStatus): boolean => !isUnfinished(goal) || !!cleared;
  if (!text) return `Usage: /goals say ${id} <text>`;
  if (text.length > LONGEST_QUOTE) return "The message is over 12,000 characters. Put it in a file, and name that.";
  if (isOver(found.status)) return `Goal ${id} is ${found.status.state}, and takes no message.`;
  const inbox = new Inbox(folder);
  const name = inbox.send(text, clock.now());
  let status = recordedStatus(folder);
  // A worker on its way out may have looked at the inbox for the last time.
  while (status && "goal" in status && status.running && !isLive(status.goal) && !awaitsWorker(folder)) {
    await scope.wait(scope.sleep(POLL_MS));
    status = recordedStatus(folder);
  }
  if (!status || "problem" in status) return status?.problem;
  if (status.running || !inbox.unread().includes(name))
    return say(ctx, `Goal ${id} gets your message before its next step.`);
  if (isOver(status)) {
    inbox.markRead(name);
    return `Goal ${id} is ${status.state}, and takes no message.`;
  }
  if (questionOf(status.goal.phase) && isHere(connection, found))
    return runGoalCommand(connection, "resume --background");
  if (!questionOf(status.goal.phase) || !isBackground(folder))
    return say(ctx, `Goal ${id} is ${describeState(status)}. It gets your message after /goals resume ${id}.`);
  const refusal = await restart(connection, { folder, status }, { limits: {} });
  if (refusal) inbox.markRead(name);
  return refusal;
}
