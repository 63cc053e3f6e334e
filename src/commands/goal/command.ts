import { parseArguments, type Request } from "../../engine/goal/arguments.ts";
import type { Flags } from "../../engine/goal/flags.ts";
import { raiseCommand, spentBudget } from "../../engine/goal/budget.ts";
import {
  type Goal,
  isLive,
  isUnfinished,
  newGoal,
  objectiveProblem,
  sessionName,
  type GoalOptions,
} from "../../engine/goal/goal.ts";
import { describeState, describeStatus, headline } from "../../engine/goal/status.ts";
import { isPhysical } from "../../engine/models.ts";
import { clip, oneLine, withoutEscapes } from "../../text/plain.ts";
import { refuse, say, showText } from "../../host/output.ts";
import type { Driver } from "./driver.ts";
import { awaitOutcome } from "./headless.ts";
import { showPanel, showReport } from "./panel.ts";

/** Why a command did nothing. The editor gets `keep` back, or else the typed line if it held more than a subcommand. */
type Refusal = { reason: string; keep?: string } | void;

const NO_GOAL = "There is no goal. Start one with /goal <objective>.";

export async function runCommand(driver: Driver, args: string): Promise<void> {
  const { ctx, closed } = driver.suite.session;
  const request = parseArguments(args);
  const refusal = await perform(driver, request);
  if (closed.aborted) return;
  if (refusal) {
    const worthKeeping = request.kind === "invalid" || request.kind === "start" || /\S\s+\S/.test(args);
    refuse(ctx, refusal.reason, refusal.keep ?? (worthKeeping ? `/goal ${args}` : undefined));
  } else if (!ctx.hasUI && isLive(driver.goal)) await awaitOutcome(driver);
}

async function perform(driver: Driver, request: Request): Promise<Refusal> {
  const { ctx } = driver.suite.session;
  const { goal } = driver;
  if (request.kind === "invalid") return { reason: request.problem };
  const goes = request.kind === "start" || request.kind === "resume" || request.kind === "handoff";
  const obstacle = goes && obstacleTo(driver);
  if (obstacle) return { reason: obstacle };
  if (request.kind === "start") return start(driver, request.objective, request.flags);
  if (request.kind === "status") return showStatus(driver);
  if (!goal) return { reason: NO_GOAL };
  if (request.kind === "log") return showReport(driver);
  if (request.kind === "clear") {
    driver.order({ type: "clear" });
    return say(ctx, "Goal cleared.");
  }
  if (request.kind === "pause" && (driver.crossing || isLive(goal))) {
    return driver.order({ type: "pause", cause: "user", reason: "you paused it" });
  }
  if (!isUnfinished(goal)) return { reason: describeEnd(goal) };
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

/** Why a goal cannot be set going now. */
function obstacleTo({ suite: { pi, session }, crossing }: Driver): string | undefined {
  if (crossing) return "The goal is moving to its next session. Try again in a moment.";
  if (!pi.getActiveTools().includes("update_goal")) {
    return "The goal's tools are off. Start Pi without --no-tools, or add them to --tools.";
  }
  const stuck = session.coordinator.held && !session.ctx.hasUI;
  return stuck ? "A side thread is open. Close it with /nvm or /merge first." : undefined;
}

function describeEnd({ phase }: Goal): string {
  if (phase.kind !== "moved") return "The goal is complete. Start another with /goal <objective>.";
  return `The goal continues in a later session. Open it with /resume${phase.to ? `: ${phase.to}` : "."}`;
}

async function start(driver: Driver, objective: string, flags: Flags): Promise<Refusal> {
  const { pi, session } = driver.suite;
  const { ctx, closed } = session;
  const old = driver.goal;
  if (old && isUnfinished(old)) {
    if (!ctx.hasUI) return { reason: "This session has an unfinished goal. Use /goal resume, or /goal clear first." };
    const question = `"${clip(oneLine(old.objective), 200)}" is not complete.\nThe new goal: "${clip(oneLine(objective), 200)}"`;
    const confirmed = await driver.withDialog("question", () =>
      ctx.ui.confirm("Replace the unfinished goal?", question),
    );
    if (closed.aborted) return undefined;
    if (!confirmed) return { reason: "The goal was not replaced." };
  }
  const prepared = await driver.proof.prepareStart(objective, driver.defaultOptions(), flags);
  if (closed.aborted) return undefined;
  if ("reason" in prepared) return prepared;
  const { options, baseline } = prepared;
  const findings = driver.findings.map(({ problem, fix }) => `${problem} ${fix}`);
  for (const warning of [...findings, ...prepared.warnings]) say(ctx, warning, "warning");
  if (options.limits.cost > 0 && ctx.model && isPhysical(ctx.model) && ctx.model.cost.output === 0) {
    say(ctx, `${ctx.model.id} has no price, so --max-cost does not count its responses. Use --max-tokens.`, "warning");
  }
  const name = pi.getSessionName();
  if (!name || name.startsWith("goal: ")) pi.setSessionName(sessionName(objective, 1));
  return driver.begin("start", { ...newGoal(objective, options), baseline });
}

async function resume(driver: Driver, goal: Goal, flags: Flags): Promise<Refusal> {
  const { session } = driver.suite;
  const prepared = await driver.proof.prepareResume(goal, flags);
  if (session.closed.aborted) return undefined;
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
  const { ctx, closed } = driver.suite.session;
  if (!ctx.hasUI) return { reason: "/goal edit needs an interactive Pi." };
  const objective = (
    await driver.withDialog("question", () => ctx.ui.editor("Edit the objective", withoutEscapes(goal.objective)))
  )?.trim();
  if (closed.aborted || objective === undefined || objective === goal.objective) return undefined;
  const gone = driver.goal?.id !== goal.id || !isUnfinished(driver.goal);
  const reason = gone ? "The goal ended while you were editing it." : objectiveProblem(objective);
  if (reason) return { reason, keep: objective && `/goal ${objective}` };
  driver.dispatch({ type: "edit", objective });
  return say(ctx, "Objective changed.");
}

async function showStatus(driver: Driver): Promise<Refusal> {
  const { ctx } = driver.suite.session;
  driver.publish();
  const status = driver.status.get();
  if (ctx.mode !== "tui") return showText(ctx, status ? describeStatus(status) : NO_GOAL);
  const chosen = await showPanel(driver);
  return chosen ? perform(driver, parseArguments(chosen)) : undefined;
}
