import type { Usage } from "@earendil-works/pi-ai";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";

export interface Spend {
  tokens: number;
  /** In dollars. */
  cost: number;
}

/** The `kind` of the usage entries that a system's side calls leave in the session. */
export function usageKind(system: string): string {
  return `sidekicks:${system}`;
}

export function noUsage(): Usage {
  const parts = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  return { ...parts, totalTokens: 0, cost: { ...parts, total: 0 } };
}

export function sumUsage(usages: Iterable<Usage>): Usage {
  const sum = noUsage();
  for (const usage of usages) {
    for (const part of ["input", "output", "cacheRead", "cacheWrite"] as const) {
      sum[part] += usage[part];
      sum.cost[part] += usage.cost[part];
    }
    sum.totalTokens += usage.totalTokens;
    sum.cost.total += usage.cost.total;
  }
  return sum;
}

/** What an entry adds to Pi's session totals. */
export function usageOf(entry: SessionEntry): Usage | undefined {
  const holder = entry.type === "message" ? entry.message : entry;
  return "usage" in holder ? holder.usage : undefined;
}

export function spendOf(entries: readonly SessionEntry[]): Spend {
  const { totalTokens, cost } = sumUsage(entries.flatMap((entry) => usageOf(entry) ?? []));
  return { tokens: totalTokens, cost: cost.total };
}

export function isBilledTo(system: string, entry: SessionEntry): boolean {
  return entry.type === "usage" && entry.kind === usageKind(system);
}
