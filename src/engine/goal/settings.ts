import type { Finding } from "../systems.ts";

const SETTINGS = {
  maxTurns: { initial: 1000, min: 0, max: 1e9 },
  maxTurnsWhenModelCreated: { initial: 100, min: 0, max: 1e9 },
  handoffPercent: { initial: 95, min: 10, max: 95 },
  verifyTimeoutSeconds: { initial: 600, min: 0.1, max: 86_400 },
  retryDelaySeconds: { initial: 30, min: 0.001, max: 3600 },
};

export type GoalSettings = Record<keyof typeof SETTINGS, number>;

/** Reads the `goal` block of Pi's settings. A value that cannot be used is reported, and its default stands. */
export function readSettings(block: unknown = {}): { settings: GoalSettings; findings: Finding[] } {
  const defaults = Object.entries(SETTINGS).map(([key, { initial }]) => [key, initial]);
  const settings = Object.fromEntries(defaults) as GoalSettings;
  if (typeof block !== "object" || block === null || Array.isArray(block)) {
    const fix = 'Write it as in "goal": { "maxTurns": 200 }.';
    return { settings, findings: [{ problem: 'The setting "goal" is not an object.', fix }] };
  }
  const findings: Finding[] = [];
  for (const [key, value] of Object.entries(block)) {
    if (!Object.hasOwn(SETTINGS, key)) {
      const fix = `The goal's settings are ${Object.keys(SETTINGS).join(", ")}.`;
      findings.push({ problem: `The setting "goal.${key}" is unknown.`, fix });
      continue;
    }
    const name = key as keyof GoalSettings;
    const { initial, min, max } = SETTINGS[name];
    if (typeof value === "number" && value >= min && value <= max) settings[name] = value;
    else {
      const fix = `Use a number from ${min} to ${max.toLocaleString("en")}, without quotes.`;
      findings.push({ problem: `The setting "goal.${key}" is not valid, so ${initial} applies.`, fix });
    }
  }
  return { settings, findings };
}
