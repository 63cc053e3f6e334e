// What the goal's runtime needs of Pi and of the other systems.
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import type { AuditModel, Auditor } from "../../shared/auditor.ts";
import type { Coordinator, Note } from "../../../host/coordinator.ts";
import type { EntrySource } from "../storage/budget-totals.ts";
import type { ContextSource } from "./context-tracker.ts";
import type { StateData } from "../storage/entry.ts";
import type { Goal } from "../goal.ts";
import type { Surroundings } from "../prompts/prompts.ts";
import type { Proof } from "../checks/proof.ts";
import type { Failure } from "../machine/retry.ts";
import type { GoalSettings } from "../input/settings.ts";

/** The session's time and lifetime. Timers and tasks end with the session, and their errors are reported. */
interface Scope {
  readonly signal: AbortSignal;
  after(ms: number, fire: () => unknown): () => void;
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
  wait<T>(work: Promise<T>): Promise<T>;
  task(work: () => unknown): void;
}

interface HandoffRequest {
  /** The next session's first entry and its name, asked for at the last moment. */
  next(): { data: StateData; name: string };
  onWait(what: string | undefined): void;
  signal: AbortSignal;
}

type HandoffResult =
  | { kind: "moved" | "withdrawn" }
  | { kind: "refused"; reason: string }
  | { kind: "failed"; reason: string; stopped: boolean };

export interface GoalHost extends Omit<Surroundings, "totals"> {
  readonly cwd: string;
  readonly settings: GoalSettings;
  readonly coordinator: Coordinator;
  readonly scope: Scope;
  readonly auditor: Auditor;
  readonly proof: Proof;
  readonly context: ContextSource;
  readonly transcript: EntrySource & { getBranch(): SessionEntry[]; getSessionFile(): string | undefined };
  /** Whether the user can be told that their next message answers the model. */
  readonly canAsk: boolean;
  /** Whether this Pi works for another, as a subagent. */
  readonly isSubagent: boolean;
  now(): number;
  /** Returns whether the entry was written. */
  append(data: StateData): boolean;
  /** Whether the session file takes writes. */
  canWrite(): boolean;
  warn(text: string): void;
  abortRun(): void;
  model(): AuditModel | undefined;
  /** Resolves with whether Pi has the model now. */
  selectModel(model: AuditModel): Promise<boolean>;
  /** Returns the file, unless sessions are not saved or the disk fails. */
  saveTranscript(goal: Goal, text: string): string | undefined;
  /** Adds a note to the request that Pi is about to send. */
  steer(note: Note): void;
  /** Resolves with the failure if Pi could not compact. */
  compact(): Promise<Failure | undefined>;
  handOff(request: HandoffRequest): Promise<HandoffResult>;
  /** Whether the goal is on its way from one session to the next. */
  isBetweenSessions(): boolean;
  /** Makes this Pi the goal's owner. Returns the release, or the name of the Pi that owns it. */
  own(goalId: string): (() => void) | string;
  /** The name of another Pi that runs the goal. */
  otherOwner(goalId: string): string | undefined;
}
