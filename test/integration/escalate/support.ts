import { usePi } from "../../support/harness.ts";
import { byModel, call, inTurn, type Script } from "../../support/model-server.ts";

export const ORACLE_FILE = { "pi-escalate.json": '{"model": "scripted/oracle"}' };
export const CODEMODE = { defaultTools: ["+codemode"] };
export const FILES = { "src/cart.ts": "export const PRIVATE_EVIDENCE = 1;\nexport const total = 2;\n" };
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
