import { oneLine } from "../../../base/text/plain.ts";
import { block, readBlock, type SettingsFiles, value, type ValueOf } from "../../../base/settings/schema.ts";
import { flag, number, text } from "../../../base/settings/values.ts";
import type { Finding } from "../../../base/systems.ts";
import { type Flags, readGoalFlags } from "./flags.ts";

export const TURN_CAPS = { typed: 1000, modelCreated: 100 };

const GOAL = block({
  maxTurns: number(TURN_CAPS.typed, { min: 0, max: 1e9 }),
  maxTurnsWhenModelCreated: number(TURN_CAPS.modelCreated, { min: 0, max: 1e9 }),
  handoffPercent: number(95, { min: 10, max: 95 }),
  verifyTimeoutSeconds: number(600, { min: 0.1, max: 86_400 }),
  retryDelaySeconds: number(30, { min: 0.001, max: 3600 }),
  maxDailyCost: number(0, { min: 0, max: 1e9 }),
  maxRunning: number(3, { min: 1, max: 100, whole: true }),
  keepAwake: flag(true),
  notify: flag(true),
  onStop: text(undefined),
  // Any other value is kept as text that is no flag, so that it stops a goal where a default would drop its limits.
  defaultFlags: value(
    "a string",
    (given) => (typeof given === "string" ? given : given ? JSON.stringify(given) : ""),
    undefined,
  ),
});

/** These run commands and lift limits, and the model can edit a project's settings. */
const GLOBAL_ONLY = ["onStop", "defaultFlags", "maxDailyCost", "maxRunning"] as const;

const LIMITS = ["defaultFlags", "maxTurns", "maxDailyCost"] as const;

/** No goal may start while the standing flags are a finding, since it would run without its limits. */
export type GoalSettings = Omit<ValueOf<typeof GOAL>, "defaultFlags"> & { standingFlags: Flags | Finding };

/** Reads the `goal` block of the settings in force. A value that cannot be used is reported, and its default stands. */
export function readGoalSettings(
  merged: object,
  files: SettingsFiles,
): { settings: GoalSettings; findings: Finding[] } {
  const read = readBlock(merged, "goal", GOAL);
  const global = readBlock(files.global, "goal", GOAL);
  const { onStop, maxDailyCost, maxRunning, defaultFlags } = global.settings;
  const wrongCap = global.findings.find(({ cause }) => cause.startsWith('"goal.maxDailyCost" is'));
  const findings: Finding[] = read.findings.filter(({ cause }) => cause !== wrongCap?.cause);
  const standingFlags = lostLimits(files, wrongCap?.cause) ?? readStandingFlags(defaultFlags);
  const project = readBlock(files.project, "goal", GOAL).settings;
  const unset = readBlock({}, "goal", GOAL).settings;
  for (const key of GLOBAL_ONLY.filter((name) => project[name] && project[name] !== unset[name])) {
    const fix = "Move it to the global settings.json, then /reload.";
    findings.push({ problem: `The project's setting "goal.${key}" is ignored, since the model can edit it.`, fix });
  }
  if ("problem" in standingFlags) findings.push(standingFlags);
  const { defaultFlags: _merged, ...settings } = read.settings;
  return { settings: { ...settings, onStop, maxDailyCost, maxRunning, standingFlags }, findings };
}

function lostLimits({ unreadable }: SettingsFiles, wrongCap: string | undefined): Finding | undefined {
  const lost = (cause: string, fix: string): Finding => ({
    problem: oneLine(`No goal can start without your limits: ${cause}.`),
    fix,
  });
  if (wrongCap) return lost(wrongCap, "Correct it, then /reload.");
  if (!unreadable || !LIMITS.some((key) => unreadable.mayHold(key))) return undefined;
  const cause = `${unreadable.path} cannot be read. ${unreadable.cause}`;
  return lost(cause, "Make it plain JSON, with no comment or trailing comma, then /reload.");
}

function readStandingFlags(setting = ""): Flags | Finding {
  const line = readGoalFlags(setting);
  if (line.kind === "flags" && !line.text && !line.flags.tasks) return line.flags;
  const form = 'It must be one string of flags other than --tasks, such as "--retry --max-cost 10".';
  const cause = line.kind === "invalid" ? line.problem : form;
  return { problem: `The setting "goal.defaultFlags" cannot be used. ${cause}`, fix: "Correct it, then /reload." };
}
