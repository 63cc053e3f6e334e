// Carries out what the user asks of /goal.
import { parseArguments, type Request } from "../input/arguments.ts";
import { type Flags, readGoalFlags } from "../input/flags.ts";
import type { GoalOrder } from "../../shared/goal-starter.ts";
import { startingTasks } from "../task-files/start.ts";
import { raiseCommand, spentBudget } from "../budget.ts";
import { type Goal, GOAL_TOOLS, isLive, isUnfinished, newGoal, objectiveProblem, sessionName } from "../goal.ts";
import type { GoalOptions } from "../schema.ts";
import { describeState, describeStatus, headline } from "../report/status.ts";
import { clip, oneLine, withoutEscapes } from "../../../base/text/plain.ts";
import { confirmLoss } from "../../../host/screen/confirm.ts";
import { refuse, say, showText } from "../../../host/screen/output.ts";
import { findGoal, isNamedBy } from "../listing/find-goal.ts";
import { goalsInFolder } from "../listing/news.ts";
import { defaultOptions } from "../runtime/goal-storage.ts";
import { learnOfUndos } from "./checkpoints.ts";
import { backgroundObstacle } from "./background/follow.ts";
import { SETUP_TOO_LATE } from "./background/launch.ts";
import { flagsInForce, moveToBackground, startInBackground } from "./background/start.ts";
import type { Connection } from "./connection.ts";
import { awaitOutcome } from "./headless.ts";
import { showPanel, showReport } from "./panel.ts";
import { reviewOwnGoal } from "./review/review.ts";

/** Why a command did nothing. The editor gets `keep` back, or else the typed line if it held more than a subcommand. */
type Refusal = { reason: string; keep?: string } | void;

/** A Pi without a screen stays open until the goal stops. `order` is given if `args` are not what the user typed. */
export async function runGoalCommand(connection: Connection, args: string, order?: GoalOrder): Promise<void> {
  const typed = order?.typed ?? `/goal ${args}`;
  const { suite, runtime } = connection;
  const { ctx, scope } = suite.session;
  const request = parseArguments(args, (word) => runtime.host.store.ids().some((id) => isNamedBy(id, word)));
  const refusal = await scope.wait(perform(connection, request, args, order !== undefined));
  if (refusal) {
    const worthKeeping = request.kind === "invalid" || request.kind === "start" || /\S\s+\S/.test(args);
    refuse(ctx, refusal.reason, refusal.keep ?? (worthKeeping ? typed : undefined));
  } else if (!ctx.hasUI && isLive(runtime.goal)) await awaitOutcome(connection);
}

/** Starts a goal whose objective another system has written. */
export async function startFor(connection: Connection, order: GoalOrder): Promise<void> {
  const { flags, objective, typed } = order;
  const line = readGoalFlags(flags);
  const stray = line.kind === "flags" && (line.text || (line.literal && "--"));
  const problem = line.kind === "invalid" ? line.problem : stray && `"${clip(stray, 60)}" is not a flag of /goal.`;
  if (problem) return refuse(connection.suite.session.ctx, problem, typed);
  return runGoalCommand(connection, `${flags} -- ${objective}`, order);
}

async function perform(connection: Connection, request: Request, line: string, byModel = false): Promise<Refusal> {
  const { suite, runtime } = connection;
  const { ctx } = suite.session;
  runtime.refresh();
  learnOfUndos(connection);
  const { goal } = runtime;
  if (request.kind === "invalid") return { reason: request.problem };
  const goes = request.kind === "start" || request.kind === "resume" || request.kind === "handoff";
  const reads = request.kind === "status" || request.kind === "log";
  const obstacle =
    (goes && request.kind !== "start" && backgroundObstacle(connection)) ||
    (!reads && otherPiObstacle(connection)) ||
    (goes && obstacleTo(connection));
  if (obstacle) return { reason: obstacle };
  if (request.kind === "start") return start(connection, request, line, byModel);
  if (request.kind === "status") return showStatus(connection);
  if (!goal) return { reason: noGoal(connection, request.kind) };
  if (request.kind === "log") return showReport(connection);
  if (request.kind === "clear") {
    runtime.dispatch({ type: "clear" });
    return say(ctx, "Goal cleared.");
  }
  if (request.kind === "pause" && isLive(goal)) {
    return runtime.dispatch({ type: "pause", cause: "user", reason: "you paused it" });
  }
  if (!isUnfinished(goal)) return { reason: describeEnd(goal, ctx.mode) };
  switch (request.kind) {
    case "pause":
      return say(ctx, `The goal is already ${describeState(headline(goal))}.`);
    case "resume":
      if (request.flags.setup) return { reason: SETUP_TOO_LATE };
      if (request.flags.background) return moveToBackground(connection, goal, request.flags, line);
      return resume(connection, goal, request.flags);
    case "handoff":
      return revive(connection, goal.options, () => runtime.dispatch({ type: "hand-off" }));
    case "edit":
      return edit(connection, goal);
  }
}

function noGoal({ runtime: { host } }: Connection, wish: string): string {
  const last = findGoal(host, "last");
  const none = "There is no goal. Start one with /goal <objective>.";
  if ("problem" in last || (last.status.cleared && wish !== "log")) return none;
  const { status } = last;
  const verb = wish !== "log" && status.actions.includes("resume") ? "resume" : "log";
  const latest = `This project's latest is "${clip(oneLine(status.goal.objective), 60)}" (${clip(describeState(status), 80)})`;
  return `${wish === "status" ? none : "This session has no goal."} ${latest}: /goals ${verb} ${status.id}`;
}

/** Why this Pi must leave the session's goal alone. What it wrote would cut off what the other Pi has written. */
function otherPiObstacle({ runtime: { goal, ownership }, suite }: Connection): string | undefined {
  if (!goal || isLive(goal) || !isUnfinished(goal)) return undefined;
  const owner = ownership.otherOwner(goal.id) ?? suite.session.locks.holder(goal.id);
  if (owner) return `The goal is running in ${owner.label}. Use that Pi, or stop it first.`;
  return suite.session.locks.isBehindFile()
    ? "Another Pi has added to this session. Open it again with /resume."
    : undefined;
}

/** Why a goal cannot be set going now. */
function obstacleTo({ suite: { session }, runtime: { host } }: Connection): string | undefined {
  if (!host.hasTool("update_goal")) {
    const off = GOAL_TOOLS.filter((name) => name !== "create_goal" && !host.hasTool(name)).join(",");
    return `The goal's tools are off. Start Pi without --no-tools, or add ${off} to the list after --tools.`;
  }
  const stuck = session.coordinator.held && !session.ctx.hasUI;
  return stuck ? "A side thread is open. Close it with /nvm or /merge first." : undefined;
}

function describeEnd({ phase }: Goal, mode: string): string {
  if (phase.kind !== "moved") return "The goal is complete. Start another with /goal <objective>.";
  if (phase.to && mode === "tui") return "The goal continues in a later session. To open it, type /goal and press o.";
  return `The goal continues in a later session. Open it with /resume${phase.to ? `: ${phase.to}` : "."}`;
}

async function start(
  connection: Connection,
  request: Extract<Request, { kind: "start" }>,
  line: string,
  byModel: boolean,
): Promise<Refusal> {
  const { suite, runtime } = connection;
  const { pi, session } = suite;
  const { ctx, scope } = session;
  const tasks = await scope.wait(startingTasks(runtime.host, request.objective, request.flags, byModel));
  if ("reason" in tasks) return tasks;
  const { objective, taskFile } = tasks.fields;
  const flags = taskFile ? { ...request.flags, plan: true } : request.flags;
  const defaults = defaultOptions(runtime.host.settings.maxTurns);
  const newDraft = (): Goal => ({
    ...newGoal(objective, defaults, session.clock.now()),
    ...tasks.fields,
    ...(byModel && { objectiveByModel: true }),
  });
  const sayNotices = (warnings: readonly string[]): void => {
    const findings = connection.findings.map(({ problem, fix }) => `${problem} ${fix}`);
    for (const warning of [...findings, ...warnings]) say(ctx, warning, "warning");
    if (request.warning) say(ctx, request.warning, "warning");
    if (tasks.notice) say(ctx, tasks.notice, taskFile ? "info" : "warning");
  };
  if (flagsInForce(connection, flags).background)
    return startInBackground(connection, newDraft(), { flags, line, sayNotices });
  if (flags.setup || flags.worktree === false) return { reason: "--setup and --no-worktree need --background." };
  const old = runtime.goal;
  if (old && isUnfinished(old)) {
    if (!ctx.hasUI) return { reason: "This session has an unfinished goal. Use /goal resume, or /goal clear first." };
    const question = `"${clip(oneLine(old.objective), 200)}" is not complete.\nThe new goal: "${clip(oneLine(objective), 200)}"\nTo change the objective and keep the rest, use /goal edit.`;
    const confirmed = await scope.wait(confirmLoss(ctx, "Replace the unfinished goal?", question));
    if (!confirmed) return { reason: "The goal was not replaced." };
  }
  const draft = newDraft();
  const prepared = await scope.wait(runtime.host.proof.prepareStart(draft, flags));
  if ("reason" in prepared) return prepared;
  const { options, baseline } = prepared;
  sayNotices([...prepared.warnings, ...goalsInFolder(runtime.host, runtime.host.cwd, runtime.goal?.id)]);
  const name = pi.getSessionName();
  if (!name || name.startsWith("goal: ")) session.entries.name(sessionName(objective, 1));
  runtime.begin("start", { ...draft, options, baseline });
  return undefined;
}

export async function resume(connection: Connection, goal: Goal, flags: Flags): Promise<Refusal> {
  const { suite, runtime } = connection;
  const { session } = suite;
  const prepared = await session.scope.wait(runtime.host.proof.prepareResume(goal, flags));
  if ("reason" in prepared) return prepared;
  const { options, baseline } = prepared;
  for (const warning of prepared.warnings) say(session.ctx, warning, "warning");
  return revive(connection, options, () => runtime.dispatch({ type: "resume", options, baseline }));
}

/** Sets the goal going, unless it would stop again at once. */
function revive({ runtime }: Connection, options: GoalOptions, go: () => void): Refusal {
  const totals = runtime.totals();
  const spent = spentBudget(options.limits, totals);
  const { dailyCap } = runtime.facts();
  if (!spent && dailyCap) return { reason: `The goal cannot go on: ${dailyCap}. Wait, or raise it and /reload.` };
  if (spent)
    return { reason: `The goal cannot go on: ${spent}. Raise it, as in ${raiseCommand(options.limits, totals)}` };
  if (!isLive(runtime.goal)) runtime.reorient();
  return go();
}

async function edit({ suite, runtime }: Connection, goal: Goal): Promise<Refusal> {
  const { ctx, scope } = suite.session;
  if (!ctx.hasUI) return { reason: "/goal edit needs an interactive Pi." };
  const objective = (await scope.wait(ctx.ui.editor("Edit the objective", withoutEscapes(goal.objective))))?.trim();
  if (objective === undefined || objective === goal.objective) return undefined;
  const gone = runtime.goal?.id !== goal.id || !isUnfinished(runtime.goal);
  const reason = gone ? "The goal ended while you were editing it." : objectiveProblem(objective);
  if (reason) return { reason, keep: objective && `/goal ${objective}` };
  runtime.edit(objective);
  return say(ctx, "Objective changed.");
}

async function showStatus(connection: Connection): Promise<Refusal> {
  const { suite, runtime } = connection;
  const { ctx } = suite.session;
  runtime.publish();
  const status = runtime.status.get();
  if (ctx.mode !== "tui") return showText(ctx, status ? describeStatus(status) : noGoal(connection, "status"));
  const chosen = await showPanel(connection, () => otherPiObstacle(connection));
  if (chosen === "accept") {
    const reason = otherPiObstacle(connection);
    return reason ? { reason } : runtime.dispatch({ type: "accepted" });
  }
  if (chosen === "review") return reviewOwnGoal(connection);
  return chosen ? perform(connection, parseArguments(chosen), chosen) : undefined;
}
