import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { clip, oneLine } from "../../../../base/text/plain.ts";
import { notifyTerminal } from "../../../../host/screen/notification.ts";
import { afterLastInfo, say } from "../../../../host/screen/output.ts";
import { settingsFiles } from "../../../../host/settings.ts";
import type { Suite } from "../../../../host/suite.ts";
import { isBackground, workerOf, workerState } from "../../background/worker.ts";
import { readGoalSettings } from "../../input/settings.ts";
import { groupOf } from "../../listing/goal-list.ts";
import { type RecordedStatus, recordedStatus } from "../../report/recorded-status.ts";
import { describeState } from "../../report/status.ts";
import type { GoalFolder } from "../../storage/goal-folder.ts";
import { GoalStore } from "../../storage/goal-store.ts";

const POLL_MS = 2000;
const COUNTED = ["needs you", "running", "queued", "complete"] as const;
type Counted = (typeof COUNTED)[number];

/** Counts the project's background goals in the footer, and tells of each that stops. With none, it has no timer. */
export class BackgroundWatch {
  readonly #suite: Suite;
  readonly #store = new GoalStore(getAgentDir());
  /** What stopped earlier belongs to the notice at start-up. */
  readonly #since: number;
  #known = new Map<string, Counted | undefined>();
  /** When each goal's last stop that was told of was recorded. */
  readonly #told = new Map<string, number>();
  #footer: string | undefined;
  #cancel = (): void => {};

  constructor(suite: Suite, since: number) {
    this.#suite = suite;
    this.#since = since;
  }

  look(): void {
    const { ctx, scope, project } = this.#suite.session;
    const news = this.#store.news(project).flatMap(({ goalId, folder }) => (isBackground(folder) ? goalId : []));
    // Another Pi may have shown a stop, and so taken it out of the news.
    const ids = new Set([...news, ...[...this.#known].flatMap(([id, was]) => (isAlive(was) ? id : []))]);
    this.#known = new Map([...ids].map((id) => [id, this.#lookAt(id, this.#store.folder(id))]));
    const parts = COUNTED.flatMap((what) => {
      const { length } = [...this.#known.values()].filter((each) => each === what);
      return length === 0 ? [] : `${length} ${length > 1 ? what.replace("needs", "need") : what}`;
    });
    const footer = parts.length > 0 ? `goals: ${parts.join(", ")}` : undefined;
    if (footer !== this.#footer) ctx.ui.setStatus("sidekicks:goals", (this.#footer = footer));
    this.#cancel();
    if (footer) this.#cancel = scope.after(POLL_MS, () => this.look());
  }

  #lookAt(id: string, folder: GoalFolder): Counted | undefined {
    if (workerOf(folder)) return workerState(folder)?.stage === "queued" ? "queued" : "running";
    const was = this.#known.get(id);
    const status = recordedStatus(folder);
    // A goal that a Pi has taken over is on that Pi's screen.
    if (!status || "problem" in status || status.running || status.cleared) return undefined;
    if (status.sessionFile && status.sessionFile === this.#suite.session.ctx.sessionManager.getSessionFile())
      return undefined;
    // A goal may start and stop between two looks.
    if (isAlive(was) || status.updatedAt > (this.#told.get(id) ?? this.#since)) this.#tell(status);
    this.#told.set(id, status.updatedAt);
    return groupOf(status) === "done" ? "complete" : "needs you";
  }

  #tell(status: RecordedStatus): void {
    const { pi, session } = this.#suite;
    const { phase, objective } = status.goal;
    if (phase.kind === "paused" && phase.cause === "user") return;
    const flagged = phase.kind === "complete" && status.warnings.length > 0;
    const state = `${describeState(status)}${flagged ? ", with warnings" : ""}`;
    const text = `Goal ${status.id} (${clip(oneLine(objective), 60)}) is ${state}`;
    const notice = `${text}\n${nextCommand(status)}`;
    if (phase.kind === "complete" && !flagged) say(session.ctx, afterLastInfo(session.ctx, notice));
    else say(session.ctx, notice, "warning");
    if (readGoalSettings(pi.getSettings(), settingsFiles(session.ctx)).settings.notify)
      notifyTerminal(session.ctx, text);
  }
}

function isAlive(state: Counted | undefined): boolean {
  return state === "running" || state === "queued";
}

function nextCommand({ id, goal: { phase, worktree }, resumeArguments }: RecordedStatus): string {
  if (phase.kind !== "paused") return `/goals diff ${id}${worktree ? `, then /goals apply ${id}` : ""}`;
  if (phase.cause === "blocked") return `/goals say ${id} <answer>`;
  return phase.cause === "flagged" ? `/goals log ${id}` : `/goals ${resumeArguments.replace("resume", `resume ${id}`)}`;
}
