// Sums up the ledger for /sidekicks cost.
import { basename, dirname } from "node:path";
import type { Spending, SpendLedger } from "../../base/spend-ledger.ts";
import { count, dollars } from "../../base/text/format.ts";
import { oneLine } from "../../base/text/plain.ts";
import type { Spend } from "../../base/usage.ts";

interface CostRow extends Spend {
  label: string;
}

export interface CostReport {
  /** Such as "$4.10 and 1.2M tokens in the last 7 days". */
  summary: string;
  /** The same spend, divided in three ways. None if nothing was spent. */
  tables: { heading: string; rows: CostRow[] }[];
}

/** Covers `days` days of the local calendar, today included. */
export function costReport(ledger: SpendLedger, days: number, now: number): CostReport {
  const midnights = Array.from({ length: days }, (_, ago) => midnight(now, ago));
  const tomorrow = midnight(now, -1);
  const spent = ledger.between(midnight(now, days - 1) - 1, now).filter(({ at }) => at < tomorrow);
  const period = days === 1 ? "today" : `in the last ${days} days`;
  if (spent.length === 0) return { summary: `The sidekicks spent nothing ${period}.`, tables: [] };

  const byDay = Map.groupBy(spent, ({ at }) => midnight(at));
  const dayRows = midnights
    .slice(0, midnights.findLastIndex((day) => byDay.has(day)) + 1)
    .map((day) => ({ label: dayLabel(day), ...sum(byDay.get(day) ?? []) }));
  const { cost, tokens } = sum(spent);
  return {
    summary: `${dollars(cost)} and ${count(tokens)} tokens ${period}`,
    tables: [
      { heading: "By system", rows: dearestFirst(spent, "system") },
      { heading: "By project", rows: withShortNames(dearestFirst(spent, "project")) },
      { heading: "By day", rows: dayRows },
    ],
  };
}

export function describeCost({ summary, tables }: CostReport): string {
  const line = ({ label, cost, tokens }: CostRow): string =>
    `  ${oneLine(label)}: ${dollars(cost)}, ${count(tokens)} tokens`;
  return [summary, ...tables.map(({ heading, rows }) => [heading, ...rows.map(line)].join("\n"))].join("\n\n");
}

function sum(spent: readonly Spend[]): Spend {
  return spent.reduce((all, { tokens, cost }) => ({ tokens: all.tokens + tokens, cost: all.cost + cost }), {
    tokens: 0,
    cost: 0,
  });
}

function dearestFirst(spent: readonly Spending[], key: "system" | "project"): CostRow[] {
  return [...Map.groupBy(spent, (spending) => spending[key])]
    .map(([label, group]) => ({ label, ...sum(group) }))
    .sort((a, b) => b.cost - a.cost || b.tokens - a.tokens);
}

/** The folder's name comes first, since a narrow screen cuts the end. Where two share one, their places follow. */
function withShortNames(projects: readonly CostRow[]): CostRow[] {
  const namesakes = Map.groupBy(projects, ({ label }) => basename(label));
  return projects.map(({ label: path, ...spend }) => {
    const name = basename(path);
    return { label: namesakes.get(name)?.length === 1 ? name || path : `${name} in ${dirname(path)}`, ...spend };
  });
}

/** Counted on the calendar, since a day on which the clocks change is not 24 hours long. */
function midnight(time: number, daysAgo = 0): number {
  const date = new Date(time);
  return new Date(date.getFullYear(), date.getMonth(), date.getDate() - daysAgo).getTime();
}

/** Such as "Tue 29 Dec". */
function dayLabel(time: number): string {
  const [weekday, month, day] = new Date(time).toDateString().split(" ");
  return `${weekday} ${Number(day)} ${month}`;
}
