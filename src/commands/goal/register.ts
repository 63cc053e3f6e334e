import { existsSync, unwatchFile, watchFile } from "node:fs";
import { getAgentDir, type ToolDefinition } from "@earendil-works/pi-coding-agent";
import type { Component } from "@earendil-works/pi-tui";
import type { Auditor } from "../../engine/shared/auditor.ts";
import type { GoalStarter } from "../../engine/shared/goal-starter.ts";
import { completeFrom } from "../complete.ts";
import type { Suite } from "../../host/suite.ts";
import type { Connection } from "../../engine/goal/pi/connection.ts";
import type { HandoffPayload } from "../../engine/goal/pi/succession.ts";
import type { GoalTools } from "../../engine/goal/runtime/tools.ts";

/** The first message of a goal in a session, as engine/goal/prompts/prompts.ts words it. */
const BRIEFING =
  /^Work on this goal(?:, now in session (\d+))?\. The objective [^\n]*\n\n<objective>\n(.*?)\n<\/objective>/s;

const SWITCHED_OFF =
  'That needs a goal, and goal is switched off. Remove "sidekicks.goal" from settings.json, then /reload.';

const text = { type: "string" };
const step = {
  id: { type: "number" },
  text,
  status: { ...text, enum: ["doing", "done", "blocked", "dropped"] },
  note: text,
};

/** Every request carries these, so they never change and each word counts. */
const TOOLS: [name: keyof GoalTools, description: string, required: object, optional?: object][] = [
  ["get_goal", "Show the goal's state, budgets, context use and sessions.", {}],
  ["create_goal", "Start a long-running goal. Only if the user asks for a goal.", { objective: text }],
  [
    "update_goal",
    "Complete the goal, once all of it is done. evidence: what shows that, for the user.",
    { status: { ...text, enum: ["complete"] } },
    { evidence: text },
  ],
  [
    "goal_plan",
    "Add steps (no id) or update them. done, blocked and dropped need a note.",
    { steps: { type: "array", items: { type: "object", properties: step } } },
  ],
  ["goal_handoff", "Move the goal to a new session. prompt: self-contained notes for it.", { prompt: text }],
  [
    "goal_pause",
    "Stop work, only if you need the user. With waitSeconds, wait for a running process.",
    { reason: text },
    { waitSeconds: { type: "number" } },
  ],
];

export function registerGoal(suite: Suite, auditor: Auditor): GoalStarter {
  const { pi, session } = suite;
  const system = session.lazy(async () => (await import("./system.ts")).createGoalSystem(suite, auditor));
  const grammar = session.lazy(() => import("../../engine/goal/input/arguments.ts"));
  const notice = session.lazy(() => import("../../engine/goal/pi/start-notice.ts"));

  pi.registerCommand("goal", {
    description: "Work on an objective until it is done: /goal [flags] <objective>",
    getArgumentCompletions: async (typed) => completeFrom((await grammar.get()).completions(typed), typed),
    handler: async (args) => (await system.get()).command(args),
  });
  pi.registerCommand("goals", {
    description: "List every goal, and show, open or resume one",
    getArgumentCompletions: async (typed) => completeFrom((await system.get()).goalsCompletions(typed), typed),
    handler: async (args) => (await system.get()).goals(args),
  });
  for (const [name, description, required, optional] of TOOLS) {
    const parameters = { type: "object", properties: { ...required, ...optional }, required: Object.keys(required) };
    pi.registerTool({
      name,
      label: name,
      description,
      parameters: parameters as ToolDefinition["parameters"],
      // A script could neither end the run nor be told apart from real work.
      exposure: "model-only",
      // A claim of completion is checked after the edits that come with it, not beside them.
      executionMode: "sequential",
      prepareArguments: (input) => (system.loaded?.tidyInput(name, input) ?? input) as never,
      renderCall: (input, theme, { expanded }) =>
        onceLoaded(() => system.loaded?.drawCall(name, input, theme, expanded), name),
      renderResult: (result, { expanded }, theme, { isError }) =>
        onceLoaded(() => system.loaded?.drawResult(result, isError, theme, expanded)),
      execute: async (_id, input, signal) => (await system.get()).callTool(name, input, signal),
    });
  }
  for (const note of ["objective", "continue", "handoff", "notice", "revoked", "message"])
    session.standaloneNotes.add(`pi-goal:${note}`);
  pi.registerMarkdownTransformer((markdown, { messageType }) => {
    const [, index, objective] = (messageType === "user" && BRIEFING.exec(markdown)) || [];
    if (objective === undefined) return markdown;
    // A list or a heading is one only at the start of a line.
    return `/goal${index ? ` (session ${index})` : ""}${objective.includes("\n") ? "\n\n" : " "}${objective}`;
  });
  session.handoff.carry<HandoffPayload<Connection>>("goal", {
    leave: () => system.loaded?.connection.succession.leave(),
    arrive: async (payload, arrival) => (await system.get()).connection.succession.arrive(payload, arrival),
  });
  pi.on("session_start", async ({ reason }, ctx) => {
    const entries = ctx.sessionManager.getEntries();
    if (entries.some((entry) => entry.type === "custom" && entry.customType === "pi-goal:state")) await system.get();
    if (reason !== "startup" || !ctx.hasUI) return;
    const reminders = `${ctx.sessionManager.getSessionDir()}/unfinished-goals`;
    if (existsSync(reminders)) (await notice.get()).sayReleasedReminders(session, reminders);
    if (existsSync(session.goalNews(getAgentDir()))) (await notice.get()).sayNews(session);
  });
  followOtherPis(suite);
  suite.helpWith(async () => (await import("./help.ts")).HELP);
  suite.describeWith(async () => (await system.get()).report());

  // The hooks of a system that is switched off never run.
  let on = false;
  pi.on("session_start", () => void (on = true));
  return {
    startsWithFlag: async (line) => (await import("../../engine/goal/input/flags.ts")).startsWithGoalFlag(line),
    start: async (order) => {
      if (on) return (await system.get()).startFor(order);
      (await import("../../host/screen/output.ts")).refuse(session.ctx, SWITCHED_OFF, order.typed);
    },
  };
}

/** Loads nothing until a goal is in the background, or Pi enters the worktree of one. */
function followOtherPis(suite: Suite): void {
  const { pi, session } = suite;
  pi.on("project_trust", async ({ cwd }) =>
    cwd.includes("/sidekicks/worktrees/")
      ? (await import("../../engine/goal/pi/background/trust.ts")).trustOfWorktree(cwd)
      : { trusted: "undecided" },
  );
  pi.on("session_start", (_event, { hasUI }) => {
    if (!hasUI) return;
    const since = session.clock.now();
    const watch = session.lazy(
      async () => new (await import("../../engine/goal/pi/background/watch.ts")).BackgroundWatch(suite, since),
    );
    const queue = session.goalQueue(getAgentDir());
    const look = session.scope.guard(async () => {
      await session.started;
      if (existsSync(queue) && existsSync(session.goalNews(getAgentDir())))
        (await session.scope.wait(watch.get())).look();
    }) as () => void;
    watchFile(queue, { persistent: false, interval: 1000 }, look);
    session.scope.onEnd(() => unwatchFile(queue, look));
    look();
  });
}

/** Pi may draw a resumed transcript before the goal has loaded. */
function onceLoaded(draw: () => Component | undefined, meanwhile?: string): Component {
  let drawn: Component | undefined;
  return {
    render: (width) => (drawn ??= draw())?.render(width) ?? (meanwhile ? [meanwhile.slice(0, width)] : []),
    invalidate: () => drawn?.invalidate(),
  };
}
