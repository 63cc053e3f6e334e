import { join } from "node:path";
import { getAgentDir, type SessionEntry } from "@earendil-works/pi-coding-agent";
import { hasToolModifiers, turnOnCodemode } from "../../../host/tools/codemode.ts";
import { ORACLE } from "../investigation/policy.ts";
import { describeOracle } from "../settings.ts";
import { setUp } from "../setup.ts";
import { findSearchBinary, SEARCH_BINARIES } from "../../shared/read-only/search-binaries.ts";
import type { Finding, SystemReport } from "../../../base/systems.ts";
import { isBilledTo, spendOf } from "../../../base/usage.ts";
import type { Suite } from "../../../host/suite.ts";
import type { OracleSelection } from "./oracle-selection.ts";
import type { InvestigationRunner } from "./investigation-runner.ts";

export async function checkHealth(
  suite: Suite,
  selection: OracleSelection,
  runner: InvestigationRunner,
): Promise<SystemReport> {
  const { ctx, scope } = suite.session;
  const setup = await scope.wait(setUp(ctx, ORACLE));
  const chosen = selection.current();
  const action = {
    label: "choose the oracle",
    change: `This opens the model picker, which offers to save your choice in ${selection.file}.`,
    apply: () => selection.pick(true),
  };
  const findings = [
    codemodeFinding(suite),
    chosen.kind === "ready" ? undefined : { problem: chosen.problem, fix: chosen.fix, action },
    ...(setup?.findings ?? []),
  ];
  for (const program of ["rg", "fd"] as const) {
    if (findSearchBinary(program)) continue;
    const { tool, install } = SEARCH_BINARIES[program];
    findings.push({ problem: `${program} is missing, so the oracle has no ${tool}.`, fix: `Install ${install}.` });
  }
  const idle =
    chosen.kind === "ready" ? describeOracle(chosen.oracle) : chosen.kind === "unset" ? "no oracle" : "invalid oracle";
  return {
    state: runner.isBusy ? "investigating" : idle,
    spent: spendOf(ctx.sessionManager.getEntries().filter(paysForOracle)),
    findings: findings.filter((finding) => finding !== undefined),
    settingKeys: ["oracle"],
  };
}

/** Why the main model could not call `tools.escalate`. */
export function codemodeFinding({ pi, session }: Suite): Finding | undefined {
  const instead = "/oracle <request> works without it.";
  const known = pi.getAllTools().map(({ name }) => name);
  const active = pi.getActiveTools();
  const restart = `--tools ${[...new Set([...active, "codemode", "escalate"])].join(",")}`;
  const missing = ["codemode", "escalate"].filter((name) => !known.includes(name));
  if (missing.length > 0) {
    const builtin = missing.includes("codemode") ? " If you have disabled builtin:codemode, enable it too." : "";
    return {
      problem: `/escalate needs the tools codemode and escalate, and this Pi was started without ${missing.join(" and ")}.`,
      fix: `Start Pi with ${restart} and exclude neither.${builtin} ${instead}`,
    };
  }
  if (active.includes("codemode")) return undefined;
  const settings = join(getAgentDir(), "settings.json");
  const easy = session.ctx.mode === "tui" ? "Turn it on from /sidekicks, or add" : "Add";
  return {
    problem: "/escalate needs Pi's codemode tool, which is not active.",
    fix: `${easy} "+codemode" to "defaultTools" in ${settings}, then /reload. A resumed session keeps its old tools: start Pi with ${hasToolModifiers() ? "--tools +codemode" : restart}. ${instead}`,
    action: turnOnCodemode(pi, session),
  };
}

function paysForOracle(entry: SessionEntry): boolean {
  if (entry.type !== "message" || entry.message.role !== "toolResult") return isBilledTo("escalate", entry);
  const { toolName, nestedCalls } = entry.message;
  return toolName === "escalate" || (nestedCalls?.calls.some(({ name }) => name === "escalate") ?? false);
}
