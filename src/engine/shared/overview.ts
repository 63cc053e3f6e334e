import { count, dollars } from "../../base/text/format.ts";
import type { Finding, SystemName, SystemReport } from "../../base/systems.ts";

export interface SystemRow extends Omit<SystemReport, "findings"> {
  name: SystemName;
  enabled: boolean;
  spentIn: string;
  commands: string[];
  /** What Enter does on this row. */
  opens?: "open" | "help";
}

export interface Overview {
  systems: SystemRow[];
  findings: Finding[];
}

export function describeOverview({ systems, findings }: Overview): string {
  return [
    ...systems.map(({ name, state, spent, spentIn, commands }) =>
      [`${name}: ${state} (${dollars(spent.cost)}, ${count(spent.tokens)} tokens ${spentIn})`, ...commands].join(" "),
    ),
    ...(findings.every(({ optional }) => optional) ? ["No problems found."] : []),
    ...findings.map(({ problem, fix, optional }) => `${optional ? "+" : "!"} ${problem} ${fix}`),
  ].join("\n");
}
