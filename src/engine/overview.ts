import type { SlashCommandInfo } from "@earendil-works/pi-coding-agent";
import { count, dollars } from "../text/format.ts";
import type { Finding, SystemName, SystemReport } from "./systems.ts";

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

/** Pi numbers the commands that share a name (`goal:1`, `goal:2`), and the plain name stops working. */
export function rivalFindings(ours: readonly string[], all: readonly SlashCommandInfo[]): Finding[] {
  const ownPath = all.find(({ name }) => /^sidekicks(:\d+)?$/.test(name))?.sourceInfo.path;
  const clashes = all.flatMap(({ name, source, sourceInfo }) => {
    const plain = name.replace(/:\d+$/, "");
    const rival = source === "extension" && sourceInfo.path !== ownPath && ours.includes(plain);
    return rival ? [{ command: `/${plain}`, sourceInfo }] : [];
  });
  return [...Map.groupBy(clashes, ({ sourceInfo }) => sourceInfo.path)].map(([path, group]) => {
    const installed = group.find(({ sourceInfo }) => sourceInfo.origin === "package")?.sourceInfo.source;
    return {
      problem: `${installed ?? path} also registers ${group.map(({ command }) => command).join(", ")}.`,
      fix: installed ? `Run "pi remove ${installed}", then restart Pi.` : "Stop loading that extension, then /reload.",
    };
  });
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
