import { count, dollars, duration } from "../../base/text/format.ts";
import type { GoalOptions, Totals } from "./schema.ts";

interface Budget {
  key: keyof Totals;
  flag: string;
  example: string;
  /** An amount with its unit. */
  show(amount: number): string;
  /** Returns NaN for text that is not such an amount. */
  read(text: string): number;
}

const NEARLY = 0.85;
const MULTIPLES: Record<string, number> = { "": 1, k: 1e3, m: 1e6, b: 1e9 };
const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const TIME_PART = /(\d*\.?\d+)(s(?:ecs?)?|m(?:ins?)?|h(?:rs?)?|d)/g;

export const BUDGETS: readonly Budget[] = [
  { key: "cost", flag: "--max-cost", example: "5", show: dollars, read: readCost },
  { key: "tokens", flag: "--max-tokens", example: "2m", show: (amount) => `${count(amount)} tokens`, read: readCount },
  { key: "turns", flag: "--max-turns", example: "50", show: showTurns, read: readCount },
  { key: "ms", flag: "--max-time", example: "2h", show: duration, read: readTime },
];

/** Names the budgets that are used up, and the flags that raise them. */
export function spentBudget(limits: Totals, totals: Totals): string | undefined {
  const spent = spentOf(limits, totals);
  if (spent.length === 0) return undefined;
  const amounts = spent.map((budget) => budget.show(limits[budget.key]));
  const hint = spent.some(({ key }) => key === "tokens") ? ", and cached tokens count towards it" : "";
  return `the budget of ${amounts.join(" and ")} is spent (${spent.map(({ flag }) => flag).join(", ")})${hint}`;
}

/** `goal.maxDailyCost` caps all goals together. */
export function spentDailyCap(cap: number, cost: number): string | undefined {
  if (cost + 1e-9 < cap) return undefined;
  return `the daily budget of ${dollars(cap)} is spent (goal.maxDailyCost): all goals cost ${dollars(cost)} in the last 24 hours`;
}

export function isNearlySpent(limits: Totals, totals: Totals): boolean {
  return spentOf(limits, totals, NEARLY).length > 0;
}

/** The limits that are worth naming. The default cap on turns is one only when it is near. */
export function shownLimits({ limits, defaultTurns }: GoalOptions, totals: Totals): Totals {
  return defaultTurns && totals.turns < NEARLY * limits.turns ? { ...limits, turns: 0 } : limits;
}

/** Such as "$3.20, 12 turns". Empty without limits. */
export function describeRemainder(limits: Totals, totals: Totals): string {
  const limited = BUDGETS.filter(({ key }) => limits[key] > 0);
  return limited.map((budget) => budget.show(Math.max(0, limits[budget.key] - totals[budget.key]))).join(", ");
}

/** A command that doubles the budgets that are used up. */
export function raiseCommand(limits: Totals, totals: Totals): string {
  const flags = spentOf(limits, totals).map(({ key, flag }) => {
    const amount = 2 * Math.max(limits[key], totals[key]);
    return ` ${flag} ${key === "ms" ? `${Math.ceil(amount / 60_000)}m` : Number(amount.toPrecision(2))}`;
  });
  return `/goal resume${flags.join("")}`;
}

function spentOf(limits: Totals, totals: Totals, share = 1): Budget[] {
  // Summed prices can fall a rounding error short of the limit that they have reached.
  return BUDGETS.filter(({ key }) => limits[key] > 0 && totals[key] + 1e-9 >= share * limits[key]);
}

function showTurns(turns: number): string {
  return `${turns} ${turns === 1 ? "turn" : "turns"}`;
}

function readCost(text: string): number {
  return Number(/^\$?(\d*\.?\d+)$/.exec(text)?.[1]);
}

function readCount(text: string): number {
  const [, digits, multiple = ""] = /^(\d+(?=$)|\d*\.?\d+(?=[kmb]))([kmb]?)$/.exec(text) ?? [];
  return Math.ceil(Number((Number(digits) * (MULTIPLES[multiple] ?? NaN)).toFixed(6)));
}

function readTime(text: string): number {
  if (text === "0") return 0;
  if (!text || text.replace(TIME_PART, "")) return NaN;
  const parts = [...text.matchAll(TIME_PART)];
  return parts.reduce((sum, [, amount, unit = ""]) => sum + Number(amount) * (UNIT_MS[unit.charAt(0)] ?? NaN), 0);
}
