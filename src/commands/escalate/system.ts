import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { type Carried, createRuntime, type OracleRuntime } from "../../engine/escalate/pi/runtime.ts";
import type { GoalStarter } from "../../engine/shared/goal-starter.ts";
import type { Suite } from "../../host/suite.ts";
import { escalateCommand } from "./escalate.ts";
import { completeFlags, oracleCommand } from "./oracle.ts";

interface System extends OracleRuntime {
  escalateCommand(args: string): Promise<void>;
  oracleCommand(args: string): Promise<void>;
  completeFlags(typed: string): AutocompleteItem[] | null;
}

/** All that loads on first use. */
export function createSystem(suite: Suite, goals: GoalStarter, carried: Carried | undefined): System {
  const { session } = suite;
  const runtime = createRuntime(suite, goals, carried);
  return {
    ...runtime,
    escalateCommand: (args) => escalateCommand(session, runtime, args),
    oracleCommand: (args) => oracleCommand(session, runtime, args),
    completeFlags: (typed) => completeFlags(session, typed),
  };
}
