// The goal's panel, and the views that open from it.
import { existsSync } from "node:fs";
import { isUnfinished } from "../goal.ts";
import type { PlanStep } from "../plan.ts";
import { otherSessions } from "../report/sessions.ts";
import { type GoalStatus, type PanelChoice } from "../report/status.ts";
import { say } from "../../../host/screen/output.ts";
import { oneLine } from "../../../base/text/plain.ts";
import type { Connection } from "./connection.ts";
import { showReportOf } from "./goals/record.ts";
import { open } from "./open-view.ts";

/** Resolves with the arguments of the /goal command that the user chose, if any. `obstacle` says why the goal must not be changed. */
export async function showPanel(
  connection: Connection,
  obstacle: () => string | undefined,
): Promise<string | undefined> {
  const { runtime } = connection;
  for (;;) {
    const choice = await open<"GoalPanel", PanelChoice>(connection, "GoalPanel", (onClose) => ({
      store: runtime.status,
      onClose,
    }));
    const status = runtime.status.get();
    if (!choice || !status) return undefined;
    if (choice === "log") await showReport(connection);
    else if (choice === "steps") await editSteps(connection, obstacle);
    else if (choice !== "sessions") return choice === "resume" ? status.resumeArguments : choice;
    else if (await openSession(connection, status)) return undefined;
  }
}

export async function showReport(connection: Connection): Promise<void> {
  const { suite, runtime } = connection;
  runtime.publish();
  const status = runtime.status.get();
  if (!status) return;
  const changes = await suite.session.scope.wait(runtime.host.proof.changes(status.goal));
  await showReportOf(connection, status, { cwd: runtime.host.cwd, changes });
}

async function editSteps(connection: Connection, obstacle: () => string | undefined): Promise<void> {
  const { suite, runtime } = connection;
  const { ctx } = suite.session;
  const stepOf = (id?: number): PlanStep | undefined => runtime.goal?.plan.find((step) => step.id === id);
  const change = (id: number, changed: (step: PlanStep) => PlanStep): void => {
    const step = stepOf(id);
    const refusal = isUnfinished(runtime.goal) ? obstacle() : "The goal has ended, so its steps stay as they are.";
    if (refusal) say(ctx, refusal, "warning");
    else if (step) runtime.dispatch({ type: "steps-changed", steps: [changed(step)] });
  };
  const onToggle = (id: number): void =>
    change(id, ({ note: _note, ...step }) =>
      step.status === "dropped" ? { ...step, status: "todo" } : { ...step, status: "dropped", note: "by the user" },
    );
  for (let selected: number | undefined; ;) {
    selected = await open<"GoalSteps", number>(connection, "GoalSteps", (onClose) => ({
      store: runtime.status,
      selected,
      onToggle,
      onClose,
    }));
    const step = stepOf(selected);
    if (!step) return;
    const typed = await suite.session.scope.wait(ctx.ui.editor(`Reword step ${step.id}`, oneLine(step.text)));
    const text = oneLine(typed ?? "").trim();
    // What was done to the old wording says nothing of the new one.
    if (text && text !== step.text)
      change(step.id, ({ id, status, task }) => ({
        id,
        text,
        status: status === "doing" ? status : "todo",
        author: "user",
        task,
      }));
  }
}

/** Resolves with whether Pi has left this session. */
async function openSession(connection: Connection, { goal, totals }: GoalStatus): Promise<boolean> {
  const { suite } = connection;
  const { ctx } = suite.session;
  const sessions = otherSessions(goal, totals);
  const file = await open<"GoalSessions", string>(connection, "GoalSessions", (onClose) => ({ sessions, onClose }));
  if (!file) return false;
  if (!existsSync(file)) {
    say(ctx, `That session's file is gone: ${file}`, "warning");
    return false;
  }
  return !(await ctx.switchSession(file)).cancelled;
}
