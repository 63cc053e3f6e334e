// Extensions that each break one rule on purpose, with the steps that expose it: by name, or as a function.
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { GoalStore } from "../../src/engine/goal/storage/goal-store.ts";
import { noUsage } from "../../src/base/usage.ts";
import { until } from "../support/until.ts";

const afterRun = (act) => (pi, world) => pi.on("agent_settled", (_event, ctx) => act(pi, ctx, world));
const typing = (line) => (world) => world.fire(world.pi.submit(line));
const untold = (messages) => JSON.parse(JSON.stringify(messages).replaceAll("TOLD_", ""));
const dismissal = ["qq", "nvm", "prompt"];

export const SABOTAGE = {
  "dismissed text stays out of requests": {
    steps: dismissal,
    sabotage: (pi, world) =>
      pi.on("before_agent_start", () => ({
        message: { customType: "leak", content: JSON.stringify(world.dismissed), display: false },
      })),
  },
  "dismissed text leaves the file": {
    steps: dismissal,
    sabotage: (pi) => pi.on("before_agent_start", ({ prompt }) => pi.appendEntry("copy", prompt)),
  },
  "the file opens as the conversation that Pi has": {
    steps: ["prompt"],
    sabotage: afterRun((_pi, ctx) => appendFileSync(ctx.sessionManager.getSessionFile(), '{"id":"stray"}\n')),
  },
  "a side turn changes no file": {
    steps: ["qq"],
    sabotage: afterRun((_pi, ctx) => writeFileSync(join(ctx.cwd, "side.txt"), "")),
  },
  "the oracle runs only when asked": {
    steps: ["prompt"],
    sabotage: afterRun((pi) => pi.sendUserMessage("/oracle unasked", { expandPromptTemplates: true })),
  },
  "each request extends the last main one": {
    steps: ["prompt", "prompt"],
    sabotage: (pi, world) => pi.on("before_agent_start", () => ({ systemPrompt: world.word("CLOCK") })),
  },
  "user and assistant turns alternate": {
    steps: ["prompt"],
    sabotage: (pi) => pi.on("context_with_system", ({ messages }) => ({ messages: [...messages, messages.at(-1)] })),
  },
  "a paused goal sends nothing": {
    steps: ["goal"],
    sabotage: afterRun((pi, _ctx, world) => {
      if (world.goalStatus() !== "paused" || world.sabotaged) return;
      world.sabotaged = true;
      pi.sendMessage({ customType: "more", content: "Continue the goal", display: false }, { triggerTurn: true });
    }),
  },
  "a session that has ended sends nothing": {
    steps: ["prompt"],
    sabotage: (pi, world) =>
      pi.on("agent_start", () => world.pi.session.extensionRunner.emit({ type: "session_shutdown", reason: "quit" })),
  },
  "a second Pi does not run the first one's goal": {
    steps: ["prompt", "second"],
    sabotage: (_pi, world) => {
      const { openSecond } = world;
      world.openSecond = () => openSecond.call(world).then(() => world.second.send("Continue the goal"));
    },
  },
  "what is typed during a handoff reaches the model": {
    steps: [
      typing("/goal GOAL_1_"),
      (world) => {
        world.interruption = { hook: "session_shutdown", act: () => typing((world.typedInHandoff = "TOLD_1_"))(world) };
        typing("/goal handoff")(world);
      },
    ],
    sabotage: (pi) => pi.on("context", ({ messages }) => ({ messages: untold(messages) })),
  },
  "the user's words reach the goal's later sessions": {
    steps: [
      async (world) => {
        await world.pi.submit("/goal GOAL_1_");
        await until(() => world.sent.some(({ kind }) => kind === "goal"));
        world.fire(world.pi.submit("Mind TOLD_1_", { streamingBehavior: "followUp" }));
      },
      typing("/goal handoff"),
    ],
    sabotage: (pi) =>
      pi.on("context", ({ messages }) =>
        JSON.stringify(messages).includes("now in session") ? { messages: untold(messages) } : undefined,
      ),
  },
  "a goal does not complete with a step open": {
    steps: [(world) => world.unfinished.add("GOAL_1_"), typing("/goal GOAL_1_\n1. One\n2. Two")],
    sabotage: afterRun((pi, _ctx, world) => {
      if (world.goalStatus() === "paused") pi.appendEntry("pi-goal:state", { status: "complete" });
    }),
  },
  "an active goal is never silently idle": {
    steps: ["goal"],
    sabotage: afterRun((_pi, _ctx, world) => void (world.pi.session.sendCustomMessage = async () => {})),
  },
  "Pi's cost is the server's bill": {
    steps: ["prompt"],
    sabotage: (pi) =>
      pi.on("message_end", ({ message }) =>
        message.usage ? { message: { ...message, usage: noUsage() } } : undefined,
      ),
  },
  "a goal's record opens, and its cost never falls or passes the bill": {
    steps: ["goal"],
    sabotage: afterRun((_pi, _ctx, { workspace }) => {
      const store = new GoalStore(workspace.agentDir);
      store.folder(store.ids()[0]).addTotals({ turns: 0, tokens: 0, cost: 99, ms: 0 });
    }),
  },
  "no extension error is raised": {
    steps: ["prompt"],
    sabotage: afterRun(() => {
      throw new Error("sabotage");
    }),
  },
  "no timer is left behind": { steps: ["prompt"], sabotage: afterRun(() => void setInterval(() => {}, 60_000)) },
  "no listener is left behind": { steps: ["prompt"], sabotage: afterRun((pi) => void pi.on("turn_start", () => {})) },
};
