// What the goal's runtime needs of Pi and of the other systems.
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Coordinator, Note } from "../../../host/coordinator.ts";
import type { HandoffResult } from "../../../host/handoff/hand-off.ts";
import type { Scope } from "../../../host/session/scope.ts";
import type { Auditor } from "../../shared/auditor.ts";
import type { CheckpointKeeper } from "../checkpoints/keeper.ts";
import type { Proof } from "../checks/proof.ts";
import type { GoalSettings } from "../input/settings.ts";
import type { Surroundings } from "../prompts/prompts.ts";
import type { ModelSetting } from "../schema.ts";
import type { EntrySource } from "../storage/budget-totals.ts";
import type { StateData } from "../storage/entry.ts";
import type { GoalStore } from "../storage/goal-store.ts";
import type { ContextSource } from "./context-tracker.ts";

export interface GoalHost extends Omit<Surroundings, "totals"> {
  readonly cwd: string;
  readonly project: string;
  readonly settings: GoalSettings;
  readonly store: GoalStore;
  readonly coordinator: Coordinator;
  readonly scope: Scope;
  readonly auditor: Auditor;
  readonly proof: Proof;
  readonly checkpoints: CheckpointKeeper;
  readonly context: ContextSource;
  readonly transcript: EntrySource & { getBranch(): SessionEntry[] };
  /** Whether the user can be told that their next message answers the model. */
  readonly canAsk: boolean;
  /** Whether this Pi works for another, as a subagent. */
  readonly isSubagent: boolean;
  now(): number;
  sessionFile(): string | undefined;
  /** What all goals together have cost in the last 24 hours. */
  dailyCost(): number;
  /** Returns whether the entry was written. */
  append(data: StateData): boolean;
  /** Whether the session file takes writes. */
  canWrite(): boolean;
  warn(text: string): void;
  abortRun(): void;
  model(): ModelSetting | undefined;
  /** Resolves with whether Pi has the model now. */
  selectModel(model: ModelSetting): Promise<boolean>;
  /** Adds a note to the request that Pi is about to send. */
  steer(note: Note): void;
  /** Puts `summary` in the place of the older messages, with no request. Resolves with why Pi could not. */
  compact(summary: string): Promise<string | undefined>;
  /** `next` gives the next session's first entry and its name, and is called at the last moment. */
  handOff(
    next: () => { data: StateData; name: string },
    onWait: (what: string | undefined) => void,
    signal: AbortSignal,
  ): Promise<HandoffResult>;
  /** Whether the goal is on its way from one session to the next. */
  isBetweenSessions(): boolean;
}
