import type { Skill } from "@earendil-works/pi-coding-agent";
import type { TObject, TString } from "typebox";
import { completeFrom } from "../complete.ts";
import type { Suite } from "../../host/suite.ts";

export const FIND_SKILLS = {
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

export function isLongList(skills: readonly Skill[]): boolean {
  let bytes = 0;
  for (const { name, description, filePath, disableModelInvocation } of skills) {
    if (!disableModelInvocation) bytes += ENTRY_BYTES + Buffer.byteLength(name + description + filePath);
  }
  return bytes >= LONG_LIST_BYTES;
}

export function registerScout(suite: Suite): void {
  const { pi, session } = suite;
  const scout = session.lazy(async () => new (await import("./scout.ts")).Scout(suite));
  const commands = session.lazy(() => import("./commands.ts"));
  const roles = session.lazy(() => import("./roles.ts"));
  let configured = false;
  /** Scout, if it may have work or settings to check. A resumed session can bring the tool along, to be switched off. */
  const awake = (skills: readonly Skill[] = []): ReturnType<typeof scout.get> | undefined =>
    scout.loaded || configured || isLongList(skills) || pi.getActiveTools().includes(FIND_SKILLS.name)
      ? scout.get()
      : undefined;
  const warmUp = async (): Promise<void> => (await awake(session.ctx.getSystemPromptOptions().skills))?.skills.warmUp();

  pi.on("session_start", () => {
    configured = Object.keys(pi.getSettings()).some((key) => /^\s*(scout|modelRoles)\s*(\.|$)/i.test(key));
    // Skills that other extensions supply arrive after this event. The first prompt reports a failure to load.
    const timer = setTimeout(() => void warmUp().catch(() => {}));
    session.closed.addEventListener("abort", () => clearTimeout(timer));
  });
  pi.on("before_agent_start", async (event) => (await awake(event.systemPromptOptions.skills))?.beforeRun(event));
  pi.on("agent_start", () => scout.loaded?.runStarted());
  pi.on("message_end", ({ message }) => scout.loaded?.journal.messageEnded(message));
  pi.on("model_select", async ({ source }) => {
    if (source !== "restore") (await awake())?.modelSelected();
  });

  pi.registerTool({
    ...FIND_SKILLS,
    defaultActive: false,
    annotations: { readOnlyHint: true },
    execute: async (_id, { query }, signal) => ({
      content: [{ type: "text", text: await (await scout.get()).skills.find(query, signal) }],
      details: undefined,
    }),
  });

  pi.registerCommand("scout", {
    description: "Show scout's modules, decisions and saving",
    getArgumentCompletions: (typed) => completeFrom([{ value: "status", label: "status" }], typed),
    handler: async (args) => (await commands.get()).showScout(session, await scout.get(), args),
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
  suite.describeWith(async () => (await scout.get()).describe());
}
