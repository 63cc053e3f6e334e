import type { Skill } from "@earendil-works/pi-coding-agent";
import type { TObject, TString } from "typebox";
import type { CarriedState } from "../../engine/scout/scout.ts";
import { completeFrom } from "../complete.ts";
import type { Suite } from "../../host/suite.ts";

const FIND_SKILLS = {
  name: "find_skills",
  label: "Find skills",
  description: "Search skills by keyword or name.",
  parameters: { type: "object", properties: { query: { type: "string" } }, required: ["query"] } as TObject<{
    query: TString;
  }>,
};

const TOGGLES = [
  ["skill-router", "skillRouter", "Offer the model only the skills that a prompt needs"],
  ["model-router", "modelRouter", "Choose a model role for each prompt"],
  ["short-circuit", "shortCircuit", "Skip scouting for a trivial acknowledgment"],
  ["local-gate", "localGate", "Skip the side model when the local search is confident"],
] as const;

/** The markup that Pi's list puts around each skill. */
const ENTRY_BYTES = 97;
/** A shorter list costs about as much as the section, the tool and the picks that would replace it. */
const LONG_LIST_BYTES = 4096;

function isLongList(skills: readonly Skill[]): boolean {
  let bytes = 0;
  for (const { name, description, filePath, disableModelInvocation } of skills) {
    if (!disableModelInvocation) bytes += ENTRY_BYTES + Buffer.byteLength(name + description + filePath);
  }
  return bytes >= LONG_LIST_BYTES;
}

export function registerScout(suite: Suite): void {
  const { pi, session } = suite;
  const scout = session.lazy(
    async () => new (await import("../../engine/scout/scout.ts")).Scout(suite, { tool: FIND_SKILLS, isLongList }),
  );
  const commands = session.lazy(() => import("./scout.ts"));
  const roles = session.lazy(() => import("./roles.ts"));
  const overview = session.lazy(() => import("./overview.ts"));
  const idleNotice = session.lazy(() => import("../../engine/scout/idle-notice.ts"));
  let configured = false;
  /** Scout, if it may have work or settings to check. A resumed session can bring the tool along, to be switched off. */
  const awake = (skills: readonly Skill[] = []): ReturnType<typeof scout.get> | undefined =>
    scout.loaded || configured || isLongList(skills) || pi.getActiveTools().includes(FIND_SKILLS.name)
      ? scout.get()
      : undefined;
  const tellIfIdle = async (): Promise<void> => {
    const { ctx } = session;
    const { skills = [] } = ctx.getSystemPromptOptions();
    const usable = skills.filter((skill) => !skill.disableModelInvocation).length;
    const idle = scout.loaded?.skills.hasTooFew ?? !isLongList(skills);
    if (ctx.hasUI && usable > 0 && idle) (await idleNotice.get()).tellIdleOnce(ctx, usable);
  };

  pi.on("session_start", () => {
    configured = Object.keys(pi.getSettings()).some((key) => /^\s*(scout|modelRoles)\s*(\.|$)/i.test(key));
    // Skills that other extensions supply arrive after this event.
    session.scope.after(0, async () => (await awake(session.ctx.getSystemPromptOptions().skills))?.warmUp());
  });
  pi.on("before_agent_start", async (event) => {
    const message = await (await awake(event.systemPromptOptions.skills))?.beforeRun(event);
    return { message };
  });
  // Pi draws a notice over the one before it. Between a prompt and its answer, this one hides none and stays.
  pi.on("message_end", ({ message }) =>
    message.role === "user" && !idleNotice.loaded && !session.coordinator.current?.objective ? tellIfIdle() : undefined,
  );
  pi.on("agent_start", () => scout.loaded?.runStarted());
  pi.on("message_start", ({ message }) =>
    message.role === "user" ? scout.loaded?.userMessageStarted(message) : undefined,
  );
  pi.on("turn_end", () => scout.loaded?.turnEnded());
  pi.on("model_select", async ({ source }) => {
    if (source !== "restore") (await awake())?.modelSelected();
  });
  session.handoff.carry<CarriedState>("scout", {
    leave: () => scout.loaded?.leave(),
    arrive: async (state, { sameModel }) => (await scout.get()).arrive(state, sameModel),
  });

  pi.registerTool({
    ...FIND_SKILLS,
    defaultActive: false,
    annotations: { readOnlyHint: true },
    execute: async (_id, { query }, signal) => ({
      content: [{ type: "text", text: await (await scout.get()).find(query, signal) }],
      details: undefined,
    }),
  });

  pi.registerCommand("scout", {
    description: "Show which skills were offered, or pin and hide them",
    getArgumentCompletions: async (typed) => (await commands.get()).completeScout(await scout.get(), typed),
    handler: async (args) => (await commands.get()).runScout(suite, await scout.get(), args),
  });
  const switches = ["on", "off"].map((value) => ({ value, label: value }));
  for (const [name, module, description] of TOGGLES) {
    pi.registerCommand(`scout:${name}`, {
      description: `${description} (on|off)`,
      getArgumentCompletions: (typed) => completeFrom(switches, typed),
      handler: async (args) =>
        (await commands.get()).toggle(session, await scout.get(), module, `/scout:${name}`, args),
    });
  }
  pi.registerCommand("roles", {
    description: "List the model roles, and choose their models",
    handler: async (args) => (await roles.get()).showRoles(session, await scout.get(), args),
  });
  suite.describeWith(async () => (await overview.get()).describeScout(suite, await scout.get()));
  suite.helpWith(async () => (await import("./help.ts")).HELP);
}
