import { onTestFinished, vi } from "vitest";
import { registerEscalate } from "../../../src/commands/escalate/register.ts";
import { createSuite } from "../../../src/host/session/create.ts";
import { usePi } from "../../support/harness.ts";
import { byModel, call, inTurn, type Script } from "../../support/model-server.ts";
import { until } from "../../support/until.ts";

const ORACLE_FILE = { "pi-escalate.json": '{"model": "scripted/oracle"}' };
export const CODEMODE = { defaultTools: ["+codemode"] };
const FILES = { "src/cart.ts": "export const PRIVATE_EVIDENCE = 1;\nexport const total = 2;\n" };
/** Costs $0.10 on the scripted oracle. */
export const DIME = { input: 5000, output: 1000 };

export const script = (code: string) => call("codemode", { code });
export const escalate = (input: object = { question: "Why?" }) =>
  script(`const result = await tools.escalate(${JSON.stringify(input)}); text(result.answer);`);

/** A main model that answers every user message with `reply`, for free, and a tool result with "ok". */
export const mainCalls =
  (reply = escalate()): Script =>
  ({ last }) => ({ ...(last.role === "tool" ? { text: "ok" } : reply), usage: { input: 0, output: 0 } });

export function oracleOptions({ main = mainCalls(), oracle = inTurn("REPORT"), ...options }: any = {}) {
  return {
    script: byModel({ main, oracle }),
    files: FILES,
    agentFiles: ORACLE_FILE,
    ...options,
    settings: { ...CODEMODE, ...options.settings },
  };
}

export const useOracle = (options?) => usePi(oracleOptions(options));

/** Loads this system without the other three, to get at what they would share with it. */
export async function useOracleAlone(options = {}) {
  let suite, auditor;
  const load = (pi) => {
    suite = createSuite(pi, {})("escalate");
    auditor = registerEscalate(suite, () => undefined!);
  };
  const started = await useOracle({ ...options, bare: true, extensions: [load] });
  return { ...started, auditor, coordinator: suite.session.coordinator };
}

/** Watches the real timers, so that a test can make a long one fire now. */
export function useTimers() {
  const spy = vi.spyOn(globalThis, "setTimeout");
  onTestFinished(() => spy.mockRestore());
  return { fireFirst: (matches: (ms: number) => boolean) => spy.mock.calls.find(([, ms = 0]) => matches(ms))![0]() };
}

/** Lets the oracle's waits before a retry pass at once. */
export function skipWaits(pi) {
  const timer = setInterval(() => {
    const isWaiting = pi.statuses.get("sidekicks:oracle")?.includes("waiting to retry");
    if (isWaiting) void pi.clock.advance(Math.min(60_000, ...pi.clock.pending()));
  }, 10);
  onTestFinished(() => clearInterval(timer));
}

/** The reports that the transcript shows as cards. */
export const storedReports = (pi) =>
  pi
    .branch()
    .filter(({ customType, display }) => customType === "sidekicks:oracle" && display !== false)
    .map(({ data, details }) => data ?? details);

/** Runs /oracle to its end, and returns the report or the reason for having none. */
export async function askOracle(pi, request = "check") {
  const seen = pi.notices.length;
  await pi.submit(`/oracle ${request}`);
  return until(() => pi.notices.slice(seen).find((notice) => !notice.startsWith("Oracle: investigating")));
}

/** Runs /escalate, whose handler returns before its run starts, until that run has settled. */
export async function runEscalate(pi, args: string) {
  const seen = pi.events.length;
  await pi.submit(`/escalate ${args}`);
  await until(() => pi.events.slice(seen).some(({ type }) => type === "agent_settled"));
  await pi.idle();
}
