import type { ToolDefinition, ToolRenderers } from "@earendil-works/pi-coding-agent";
import type { Auditor } from "../../engine/shared/auditor.ts";
import type { GoalStarter } from "../../engine/shared/goal-starter.ts";
import type { OracleQuestion } from "../../engine/escalate/question/permit.ts";
import type { Carried } from "../../engine/escalate/pi/runtime.ts";
import { completeFrom } from "../complete.ts";
import type { Suite } from "../../host/suite.ts";

const ESCALATE_WORDS = [
  { value: "set", label: "set", description: "Configure the oracle model and thinking level" },
  { value: "min ", label: "min", description: "Use at most 500 UTF-8 bytes of additional context" },
];
const ORACLE_WORDS = [{ value: "cancel", label: "cancel", description: "Stop the investigation" }];
const HELP_WORD = { value: "help", label: "help", description: "Show the forms and flags" };
const SWITCHED_OFF = 'The oracle is switched off. Remove "sidekicks.escalate" from settings.json, then /reload.';
const REPORT = "sidekicks:oracle";

export function registerEscalate(suite: Suite, goals: () => GoalStarter): Auditor {
  const { pi, session } = suite;
  let carried: Carried | undefined;
  const system = session.lazy(async () => (await import("./system.ts")).createSystem(suite, goals(), carried));
  session.handoff.carry<Carried>("escalate", {
    leave: () => system.loaded?.leave() ?? carried,
    arrive: (state) => void (carried = state),
  });

  pi.registerCommand("escalate", {
    description: "Have the main model brief a read-only oracle: <request>, min <request> or set",
    getArgumentCompletions: (typed) => completeFrom(typed ? [...ESCALATE_WORDS, HELP_WORD] : ESCALATE_WORDS, typed),
    handler: async (args) => (await system.get()).escalateCommand(args),
  });
  pi.registerCommand("oracle", {
    description: "Ask the read-only oracle directly: <question>, --diff, --fix, --recheck, --continue, --model or help",
    getArgumentCompletions: (typed) => {
      if (typed.startsWith("-")) return system.get().then((loaded) => loaded.completeFlags(typed));
      return typed ? completeFrom([...ORACLE_WORDS, HELP_WORD], typed) : null;
    },
    handler: async (args) => (await system.get()).oracleCommand(args),
  });
  pi.registerTool({
    name: "escalate",
    label: "Escalate",
    description: "Only when the user's /escalate asks.",
    exposure: "codemode",
    parameters: schema({ question: "string", context: "string" }, ["question"]),
    outputSchema: schema({ answer: "string", truncated: "boolean" }, ["answer", "truncated"]),
    // A permit exists only once the system has loaded, and is then spent before anything is awaited.
    execute: async (id, input, signal) =>
      (system.loaded ?? (await system.get())).escalation.call(id, input as OracleQuestion, signal),
  });

  session.standaloneNotes.add(REPORT);
  pi.registerMessageRenderer(REPORT, ({ details }) => session.card("ReportCard", details));
  pi.registerEntryRenderer(REPORT, ({ data }) => session.card("ReportCard", data));
  // Pi has this from 1.0.1 on.
  pi.registerToolRenderer?.((name, next) => (name === "codemode" ? withoutReport(next()) : next()));
  suite.helpWith(async () => (await import("./help.ts")).HELP);
  suite.describeWith(async () => (await system.get()).health());

  // The hooks of a system that is switched off never run.
  let on = false;
  pi.on("session_start", () => void (on = true));
  return {
    settle: async () => (on ? (await system.get()).auditor.settle() : { kind: "unavailable", reason: SWITCHED_OFF }),
    audit: async (...job) =>
      on ? (await system.get()).auditor.audit(...job) : { kind: "failed", reason: SWITCHED_OFF },
    advise: async (...job) =>
      on ? (await system.get()).auditor.advise(...job) : { kind: "failed", reason: SWITCHED_OFF },
  };
}

/** A report has its card, so the script that printed it shows its output only when it is expanded. */
function withoutReport(renderers: ToolRenderers | undefined): ToolRenderers | undefined {
  const draw = renderers?.renderResult;
  if (!draw) return renderers;
  return {
    ...renderers,
    renderResult: (result, options, theme, context) => {
      const calls: { name: string; status: string }[] = result.details?.calls ?? [];
      const hasCard = calls.some(({ name, status }) => name === "escalate" && status === "ok");
      const isHidden = hasCard && !options.expanded && !context.isError;
      return draw(isHidden ? { ...result, content: [] } : result, options, theme, context);
    },
  };
}

/** Plain JSON Schema, so that start-up needs no schema library. */
function schema(types: Record<string, string>, required: string[]): ToolDefinition["parameters"] {
  const properties = Object.fromEntries(Object.entries(types).map(([name, type]) => [name, { type }]));
  return { type: "object", properties, required };
}
