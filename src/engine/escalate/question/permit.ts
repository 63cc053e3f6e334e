import { MIN_CONTEXT_BYTES } from "../investigation/policy.ts";

/** What one /escalate command authorizes. */
export interface Grant {
  mode: "handoff" | "min";
  /** The user's own words. */
  request: string;
}

export interface OracleQuestion {
  question: string;
  context?: string;
}

export type Permit =
  | { kind: "none" }
  /** The user's line is on its way through Pi's input hooks. */
  | { kind: "sent"; grant: Grant; dispatch: string }
  | { kind: "granted"; grant: Grant }
  | { kind: "used" }
  | { kind: "overtaken" };

export type PermitEvent =
  | { kind: "command"; grant: Grant; dispatch: string }
  | { kind: "input"; text: string }
  | { kind: "call" }
  | { kind: "revoke" };

export function nextPermit(permit: Permit, event: PermitEvent): Permit {
  switch (event.kind) {
    case "command":
      return { kind: "sent", grant: event.grant, dispatch: event.dispatch };
    case "input":
      if (permit.kind === "sent" && event.text.includes(permit.dispatch)) {
        return { kind: "granted", grant: permit.grant };
      }
      return permit.kind === "sent" || permit.kind === "granted" ? { kind: "overtaken" } : permit;
    case "call":
      return permit.kind === "granted" ? { kind: "used" } : permit;
    case "revoke":
      return { kind: "none" };
  }
}

export type Admission = ({ kind: "admitted"; request: string } & OracleQuestion) | { kind: "denied"; reason: string };

/** What the oracle is asked when the tool is called under `permit`, or why it is not asked. */
export function admit(permit: Permit, { question, context }: OracleQuestion): Admission {
  const deny = (cause: string): Admission => ({
    kind: "denied",
    reason: `${cause} Do not retry: only the user can allow an investigation, with a new /escalate.`,
  });
  if (permit.kind === "used") return deny("This /escalate has had its one investigation.");
  if (permit.kind === "overtaken") return deny("New input withdrew the permission.");
  if (permit.kind !== "granted") return deny("No investigation is permitted.");
  const { mode, request } = permit.grant;
  if (mode === "handoff") {
    return question.trim() ? { kind: "admitted", question, context, request } : deny("The question is empty.");
  }
  const bytes = Buffer.byteLength(context ?? "");
  if (bytes > MIN_CONTEXT_BYTES) {
    return deny(`The context is ${bytes} UTF-8 bytes, and /escalate min allows ${MIN_CONTEXT_BYTES}.`);
  }
  return { kind: "admitted", question: request, context, request };
}
