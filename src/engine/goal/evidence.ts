// What the goal's checks keep. Each schema is also the stored form, and a stored value that fails it is left out.
import { type Static, Type } from "typebox";

export const CheckResult = Type.Object({
  passed: Type.Boolean(),
  summary: Type.String(),
  /** The end of the command's output, or what the auditor found missing. */
  evidence: Type.String(),
});
export type CheckResult = Static<typeof CheckResult>;

export const Checks = Type.Object({ verify: Type.Optional(CheckResult), audit: Type.Optional(CheckResult) });
export type Checks = Static<typeof Checks>;

/** The files as they were when the goal began. */
export const Baseline = Type.Object({});
export type Baseline = Static<typeof Baseline>;

/** One claim of completion, and what became of it. */
export const Claim = Type.Object({
  /** In epoch milliseconds. */
  at: Type.Number(),
  sessionIndex: Type.Integer(),
  /** `unjudged` means that the auditor gave no verdict, which never counts as a pass. */
  outcome: Type.Enum(["passed", "rejected", "unjudged"]),
  /** Why it did not pass, in one line for the user. */
  reason: Type.Optional(Type.String()),
  checks: Checks,
  /** What the user should know even if the claim passed, such as a deleted test. */
  flags: Type.Optional(Type.Array(Type.String())),
});
export type Claim = Static<typeof Claim>;
