import { join } from "node:path";
import { type ExtensionAPI, getAgentDir, type SessionEntry } from "@earendil-works/pi-coding-agent";
import { describeOracle } from "./settings.ts";
import { findSearchBinary, SEARCH_BINARIES } from "../read-only/search-binaries.ts";
import type { Finding, SystemReport } from "../systems.ts";
import { isBilledTo, spendOf } from "../usage.ts";
import type { Suite } from "../../host/suite.ts";
import type { OracleSelection } from "./oracle-selection.ts";
import type { InvestigationRunner } from "./investigation-runner.ts";

export function checkHealth(
  { pi, session }: Suite,
  selection: OracleSelection,
  runner: InvestigationRunner,
): SystemReport {
  const chosen = selection.current();
  const findings = [codemodeFinding(pi), chosen.kind === "ready" ? undefined : chosen];
  for (const program of ["rg", "fd"] as const) {
    if (findSearchBinary(program)) continue;
    const { tool, install } = SEARCH_BINARIES[program];
    findings.push({ problem: `${program} is missing, so the oracle has no ${tool}.`, fix: `Install ${install}.` });
  }
  const idle =
    chosen.kind === "ready" ? describeOracle(chosen.oracle) : chosen.kind === "unset" ? "no oracle" : "invalid oracle";
  return {
    state: runner.isBusy ? "investigating" : idle,
    spent: spendOf(session.ctx.sessionManager.getEntries().filter(paysForOracle)),
    findings: findings.filter((finding) => finding !== undefined),
  };
}

/** Why the main model could not call `tools.escalate`. */
export function codemodeFinding(pi: ExtensionAPI): Finding | undefined {
  const instead = "/oracle <request> works without it.";
  if (!pi.getActiveTools().includes("codemode")) {
    const settings = join(getAgentDir(), "settings.json");
    return {
      problem: "/escalate needs Pi's codemode tool, which is not active.",
      fix: `Add "+codemode" to "defaultTools" in ${settings}, then /reload. A resumed session keeps its old tools: start Pi with --tools +codemode. ${instead}`,
    };
  }
  if (pi.getAllTools().some(({ name }) => name === "escalate")) return undefined;
  return {
    problem: "/escalate needs the escalate tool, which Pi's command line leaves out.",
    fix: `Start Pi with --tools +codemode instead of a full list, and do not exclude escalate. ${instead}`,
  };
}

function paysForOracle(entry: SessionEntry): boolean {
  if (entry.type !== "message" || entry.message.role !== "toolResult") return isBilledTo("escalate", entry);
  const { toolName, nestedCalls } = entry.message;
  return toolName === "escalate" || (nestedCalls?.calls.some(({ name }) => name === "escalate") ?? false);
}
