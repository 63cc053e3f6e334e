import type { OracleRuntime } from "../../engine/escalate/pi/runtime.ts";
import { refuse } from "../../host/screen/output.ts";
import type { Session } from "../../host/suite.ts";
import { CANCEL_WORD } from "./oracle.ts";

export async function escalateCommand({ ctx }: Session, { escalation }: OracleRuntime, args: string): Promise<void> {
  const words = args.trim();
  const typed = `/escalate ${words}`;
  const [, word, request = ""] = /^(?:(set|min)(?:\s+|$))?(.*)$/s.exec(words) ?? [];
  if (word === "set") {
    if (request) return refuse(ctx, '/escalate set takes no arguments. A request cannot begin with "set".', typed);
    return escalation.configure();
  }
  if (!request) return refuse(ctx, "Say what to investigate: /escalate <request>, or /escalate min <request>");
  if (CANCEL_WORD.test(words)) return refuse(ctx, "Escape stops an escalation, and so does /oracle cancel.");
  return escalation.start({ mode: word === "min" ? "min" : "handoff", request }, typed);
}
