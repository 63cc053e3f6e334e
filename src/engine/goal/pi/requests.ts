// Carries out what the user asks of /goal.
import { parseArguments, type Request } from "../input/arguments.ts";
import type { Flags } from "../input/flags.ts";
import { raiseCommand, spentBudget } from "../budget.ts";
import {
  type Goal,
  GOAL_TOOLS,
  isLive,
  isUnfinished,
  newGoal,
  objectiveProblem,
  sessionName,
  type GoalOptions,
} from "../goal.ts";
import { describeState, describeStatus, headline } from "../report/status.ts";
import { clip, oneLine, withoutEscapes } from "../../../base/text/plain.ts";
import { confirmLoss } from "../../../host/screen/confirm.ts";
import { say, showText } from "../../../host/screen/output.ts";
import type { Driver } from "./driver.ts";
import { showPanel, showReport } from "./panel.ts";

/** Why a command did nothing. The editor gets `keep` back, or else the typed line if it held more than a subcommand. */
type Refusal = { reason: string; keep?: string } | void;

const NO_GOAL = "There is no goal. Start one with /goal <objective>.";

export async function perform(driver: Driver, request: Request): Promise<Refusal> {
  const { ctx } = driver.suite.session;
  const { goal } = driver;
  if (request.kind === "invalid") return { reason: request.problem };
  const goes = request.kind === "start" || request.kind === "resume" || request.kind === "handoff";
  const reads = request.kind === "status" || request.kind === "log";
  const obstacle = (!reads && otherPiObstacle(driver)) || (goes && obstacleTo(driver));
  if (obstacle) return { reason: obstacle };
  if (request.kind === "start") return start(driver, request);
  if (request.kind === "status") return showStatus(driver);
  if (!goal) return { reason: NO_GOAL };
  if (request.kind === "log") return showReport(driver);
  if (request.kind === "clear") {
    driver.dispatch({ type: "clear" });
    return say(ctx, "Goal cleared.");
  }
  if (request.kind === "pause" && isLive(goal)) {
    return driver.dispatch({ type: "pause", cause: "user", reason: "you paused it" });
  }
  if (!isUnfinished(goal)) return { reason: describeEnd(goal, ctx.mode) };
  switch (request.kind) {
    case "pause":
      return say(ctx, `The goal is already ${describeState(headline(goal))}.`);
    case "resume":
      return resume(driver, goal, request.flags);
    case "handoff":
      return revive(driver, goal.options, () => driver.dispatch({ type: "hand-off" }));
    case "edit":
      return edit(driver, goal);
  }
}

/** Why this Pi must leave the session's goal alone. What it wrote would cut off what the other Pi has written. */
function otherPiObstacle({ goal, host, suite }: Driver): string | undefined {
  if (!goal || isLive(goal) || !isUnfinished(goal)) return undefined;
  const owner = host.otherOwner(goal.id);
  if (owner) return `The goal is running in ${owner}. Use that Pi, or stop it first.`;
  return suite.session.claims.isBehindFile()
    ? "Another Pi has added to this session. Open it again with /resume."
    : undefined;
}

/** Why a goal cannot be set going now. */
function obstacleTo({ suite: { session }, host }: Driver): string | undefined {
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

async function start(driver: Driver, request: Extract<Request, { kind: "start" }>): Promise<Refusal> {
  const { objective, flags } = request;
  const { pi, session } = driver.suite;
  const { ctx, scope } = session;
  const old = driver.goal;
  if (old && isUnfinished(old)) {
    if (!ctx.hasUI) return { reason: "This session has an unfinished goal. Use /goal resume, or /goal clear first." };
    const question = `"${clip(oneLine(old.objective), 200)}" is not complete.\nThe new goal: "${clip(oneLine(objective), 200)}"\nTo change the objective and keep the rest, use /goal edit.`;
    const confirmed = await scope.wait(confirmLoss(ctx, "Replace the unfinished goal?", question));
    if (!confirmed) return { reason: "The goal was not replaced." };
  }
  const prepared = await scope.wait(driver.proof.prepareStart(objective, driver.defaultOptions(), flags));
  if ("reason" in prepared) return prepared;
  const { options, baseline } = prepared;
  const findings = driver.findings.map(({ problem, fix }) => `${problem} ${fix}`);
  for (const warning of [...findings, ...prepared.warnings]) say(ctx, warning, "warning");
  if (request.warning) say(ctx, request.warning, "warning");
  const name = pi.getSessionName();
  if (!name || name.startsWith("goal: ")) session.entries.name(sessionName(objective, 1));
  driver.begin("start", { ...newGoal(objective, options, session.clock.now()), baseline });
  return undefined;
}

async function resume(driver: Driver, goal: Goal, flags: Flags): Promise<Refusal> {
  const { session } = driver.suite;
  const prepared = await session.scope.wait(driver.proof.prepareResume(goal, flags));
  if ("reason" in prepared) return prepared;
  const { options, baseline } = prepared;
  for (const warning of prepared.warnings) say(session.ctx, warning, "warning");
  return revive(driver, options, () => driver.dispatch({ type: "resume", options, baseline }));
}

/** Sets the goal going, unless it would stop again at once. */
function revive(driver: Driver, options: GoalOptions, go: () => void): Refusal {
  const totals = driver.totals();
  const spent = spentBudget(options.limits, totals);
  if (spent)
    return { reason: `The goal cannot go on: ${spent}. Raise it, as in ${raiseCommand(options.limits, totals)}` };
  if (!isLive(driver.goal)) driver.reorient();
  return go();
}

async function edit(driver: Driver, goal: Goal): Promise<Refusal> {
  const { ctx, scope } = driver.suite.session;
  if (!ctx.hasUI) return { reason: "/goal edit needs an interactive Pi." };
  const objective = (await scope.wait(ctx.ui.editor("Edit the objective", withoutEscapes(goal.objective))))?.trim();
  if (objective === undefined || objective === goal.objective) return undefined;
  const gone = driver.goal?.id !== goal.id || !isUnfinished(driver.goal);
  const reason = gone ? "The goal ended while you were editing it." : objectiveProblem(objective);
  if (reason) return { reason, keep: objective && `/goal ${objective}` };
  driver.edit(objective);
  return say(ctx, "Objective changed.");
}

async function showStatus(driver: Driver): Promise<Refusal> {
  const { ctx } = driver.suite.session;
  driver.publish();
  const status = driver.status.get();
  if (ctx.mode !== "tui") return showText(ctx, status ? describeStatus(status) : NO_GOAL);
  const chosen = await showPanel(driver, () => otherPiObstacle(driver));
  return chosen ? perform(driver, parseArguments(chosen)) : undefined;
}
