// What the goal's checks keep. Each schema is also the stored form, and a stored value that fails it is left out.
import { type Static, Type } from "typebox";
import { FileChange, Lines } from "../shared/git/file-change.ts";

export const CheckResult = Type.Object({
  passed: Type.Boolean(),
  summary: Type.String(),
  /** The end of the command's output, or what the auditor found missing. */
  evidence: Type.String(),
  /** Equal for two runs of one command on the same files. */
  files: Type.Optional(Type.String()),
  /** The files that the command left behind, such as a coverage report. */
  wrote: Type.Optional(Type.Array(Type.String())),
});
export type CheckResult = Static<typeof CheckResult>;

/** By the id of each check. */
export const Checks = Type.Record(Type.String(), CheckResult);
export type Checks = Static<typeof Checks>;

const TestCounts = Type.Object({
  passed: Type.Number(),
  failed: Type.Number(),
  skipped: Type.Number(),
  /** Gradle and `mvn -q` print no counts when every test passes. */
  onFailureOnly: Type.Optional(Type.Boolean()),
});
export type TestCounts = Static<typeof TestCounts>;

/** The verify command's run before the goal's first step. */
const FirstRun = Type.Object({ ...CheckResult.properties, counts: Type.Optional(TestCounts) });
export type FirstRun = Static<typeof FirstRun>;

const objectId = Type.String({ pattern: "^[0-9a-f]{40,64}$" });

/** The files as they were when the goal began. */
export const Baseline = Type.Object({
  /** The id of the git tree that holds the files. */
  tree: Type.Optional(objectId),
  /** The last commit then. */
  commit: Type.Optional(objectId),
  /** Why there is no tree. */
  unknown: Type.Optional(Type.String()),
  /** Set for a goal of version 0.1 or of pi-goal, whose files were first recorded at a resume. */
  late: Type.Optional(Type.Boolean()),
  firstRun: Type.Optional(FirstRun),
  /** The command that `checkers` were found in. */
  verify: Type.Optional(Type.String()),
  /** `part` is the script of a package.json, or the target of a Makefile. The rest of such a file may change. */
  checkers: Type.Array(Type.Object({ path: Type.String(), part: Type.Optional(Type.String()), hash: Type.String() })),
  /** For each `--protect` pattern, the hashes of its files by their paths. */
  protected: Type.Array(Type.Object({ pattern: Type.String(), files: Type.Record(Type.String(), Type.String()) })),
});
export type Baseline = Static<typeof Baseline>;

/** What has changed since the goal began, or why that is not known. `count` and `lines` include files past the list's end, and `uncovered` names what the list cannot see. */
export const Changes = Type.Union([
  Type.Object({
    files: Type.Array(FileChange),
    count: Type.Number(),
    lines: Lines,
    uncovered: Type.Optional(Type.String()),
  }),
  Type.Object({ unknown: Type.String() }),
]);
export type Changes = Static<typeof Changes>;

/** One claim of completion, and what became of it. */
export const Claim = Type.Object({
  /** In epoch milliseconds. */
  at: Type.Number(),
  sessionIndex: Type.Integer(),
  /** `unjudged` means that the auditor gave no verdict, and `flagged` that `--strict` left it to the user. */
  outcome: Type.Enum(["passed", "rejected", "unjudged", "flagged"]),
  /** Set if the user has passed a flagged claim. */
  accepted: Type.Optional(Type.Boolean()),
  /** Why it did not pass, in one line for the user. */
  reason: Type.Optional(Type.String()),
  checks: Checks,
  /** What the user should know even if the claim passed, such as a deleted test. */
  flags: Type.Optional(Type.Array(Type.String())),
  /** The `evidence` that the model gave. */
  modelsWord: Type.Optional(Type.String()),
  /** Of the claim that passed, so that later work does not show in the goal's report. */
  changes: Type.Optional(Changes),
});
export type Claim = Static<typeof Claim>;
