// What the runtime does in the phases that take time. Each ends in an event, unless `signal` has aborted by then.
import { asData, clip, errorText } from "../../../base/text/plain.ts";
import { asReason, type Goal, sessionName } from "../goal.ts";
import { changedFiles, handoffNotes } from "../prompts/handoff-notes.ts";
import type { StateData } from "../storage/entry.ts";
import { successorData } from "../storage/journal.ts";
import { STOP } from "../machine/machine.ts";
import { planForModel } from "../task-files/prompts.ts";
import type { GoalHost } from "./ports.ts";
import type { TurnWatcher } from "./turn-watcher.ts";
import type { CheckRun, Judgement } from "../checks/proof.ts";
import type { GoalStorage } from "./goal-storage.ts";
import { nextRetry, type Outage, withFailure } from "../machine/retry.ts";
import { budgetStop, timeLeft } from "../machine/state-changes.ts";
import type { Event, Facts, State, Work } from "../machine/state.ts";
import { plainTranscript } from "../prompts/transcript.ts";
import { describeWords } from "../user-words.ts";

interface Runtime {
  readonly host: GoalHost;
  readonly state: State;
  readonly turns: TurnWatcher;
  readonly storage: GoalStorage;
  facts(): Facts;
  dispatch(event: Event): void;
}

interface Job {
  runtime: Runtime;
  signal: AbortSignal;
  /** As it is now. */
  goal(): Goal;
  /** Dispatches an event, unless the work has been cancelled. */
  report(event: Event): void;
}

const KEPT_NOTES = 4000;

const JOBS: Record<Work, (job: Job) => Promise<Judgement | void>> = {
  checking: check,
  consulting: consult,
  switching: handOff,
  compacting: compact,
};

/** The work of the phase that the goal is in. */
export class CurrentWork {
  readonly #runtime: Runtime;
  #cancel = new AbortController();
  #result: Promise<Judgement | void> = Promise.resolve();

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** Of the latest work. Resolves with the judgement of a check that ran to its end. */
  get result(): Promise<Judgement | void> {
    return this.#result;
  }

  begin(work: Work): void {
    const { host, state } = this.#runtime;
    this.#cancel = new AbortController();
    if (state.goal)
      this.#result = doWork(work, this.#runtime, state.goal, AbortSignal.any([this.#cancel.signal, host.scope.signal]));
    host.scope.task(() => this.#result);
  }

  cancel(): void {
    this.#cancel.abort();
  }
}

async function doWork(work: Work, runtime: Runtime, goal: Goal, signal: AbortSignal): Promise<Judgement | void> {
  // The work dispatches events of its own, and so begins once the event that started it is over.
  await Promise.resolve();
  if (signal.aborted) return undefined;
  const report = (event: Event): void => (signal.aborted ? undefined : runtime.dispatch(event));
  try {
    return await JOBS[work]({ runtime, signal, report, goal: () => runtime.state.goal ?? goal });
  } catch (error) {
    // Nothing else would ever end the phase.
    report(
      work === "checking"
        ? { type: "claim-checked" }
        : { type: "pause", cause: "error", reason: asReason(errorText(error)) },
    );
    throw error;
  }
}

async function check(job: Job): Promise<Judgement | void> {
  const { runtime, signal } = job;
  const { phase } = job.goal();
  let outage: Outage | undefined;
  const run: CheckRun = {
    signal,
    modelsWord: phase.kind === "checking" ? phase.evidence : undefined,
    onStage: (stage) => job.report({ type: "check-stage", stage }),
    beforeRequest: () => keepSpendingBudgets(job),
    async awaitRetry({ transient, failure }) {
      if (!transient || signal.aborted || !job.goal().options.retry) return false;
      const facts = runtime.facts();
      outage = withFailure(outage, facts.now);
      const stated = failure?.kind === "limited" ? failure.until : undefined;
      const retry = nextRetry(stated, outage, { ...facts, timeLeftMs: timeLeft(job.goal(), facts) });
      if ("refusal" in retry) return false;
      job.report({ type: "check-stage", stage: "audit-retry" });
      await runtime.host.scope.sleep(retry.at - facts.now, signal);
      return !signal.aborted;
    },
  };
  const judgement = await runtime.host.proof.check(job.goal(), run);
  if (signal.aborted) return undefined;
  job.report({ type: "claim-checked", judgement });
  return judgement;
}

async function consult(job: Job): Promise<void> {
  const { host, turns } = job.runtime;
  const { objective, objectiveByModel, plan, words, options, checks } = job.goal();
  if (!options.consult) return job.report({ type: "advised" });
  const failedChecks = Object.values(checks).flatMap((each) =>
    each?.passed === false ? `${each.summary}\n${each.evidence}` : [],
  );
  const failures = [turns.progress.recent, ...failedChecks].join("\n\n");
  const stuck = { objective, objectiveByModel, plan: planForModel(plan), userWords: describeWords(words), failures };
  const result = await host.auditor.advise(options.consult.oracle, stuck, job.signal, () => keepSpendingBudgets(job));
  if (result.kind === "failed" && !job.signal.aborted) host.warn(`The oracle gave no advice. ${result.reason}`);
  return job.report({ type: "advised", advice: result.kind === "advice" ? result.text : undefined });
}

function notesOf(job: Job): string {
  const { state, storage } = job.runtime;
  return handoffNotes(job.goal(), state.remarks ?? [], storage.stored()?.entries ?? []);
}

async function handOff(job: Job): Promise<void> {
  const { host, storage } = job.runtime;
  const changes = await host.proof.changes(job.goal());
  if (job.signal.aborted) return;
  const next = (): { data: StateData; name: string } => {
    const goal = job.goal();
    const { totals } = job.runtime.facts();
    const notes = notesOf(job);
    const branch = host.transcript.getBranch();
    const session = { index: goal.sessionIndex, file: host.sessionFile(), totals, notes: clip(notes, KEPT_NOTES) };
    const left = storage.record.addSession(goal, session, plainTranscript(branch));
    const moving = { ...goal, changedFiles: changedFiles(goal, changes, storage.stored()?.entries ?? []) };
    return {
      data: successorData(moving, totals, left, notes),
      name: sessionName(goal.objective, goal.sessionIndex + 1),
    };
  };
  const onWait = (what: string | undefined): void => job.report({ type: "handoff-waits", what });
  const result = await host.store.folder(job.goal().id).duringHandoff(() => host.handOff(next, onWait, job.signal));
  if (result.kind === "refused") job.report({ type: "handoff-refused", reason: result.reason });
  if (result.kind !== "failed") return;
  const reason = asReason(`the next session did not open: ${result.reason}`);
  job.report(result.stopped ? STOP : { type: "pause", cause: "error", reason });
}

async function compact(job: Job): Promise<void> {
  const { host } = job.runtime;
  const { phase } = job.goal();
  if (phase.kind === "compacting")
    host.warn(`The goal stays in this session and compacts it, because ${phase.reason}.`);
  job.report({
    type: "compaction-ended",
    error: await host.compact(`Your own notes, to check against the files:\n${asData("handoff", notesOf(job))}`),
  });
}

/** Pauses the goal before a side call that it cannot pay for. Such a call takes no turn, and ticks watch the time. */
function keepSpendingBudgets(job: Job): void {
  if (job.signal.aborted) return;
  const spent = budgetStop({ ...job.goal().options.limits, turns: 0, ms: 0 }, job.runtime.facts());
  if (spent) job.report({ type: "pause", cause: "budget", reason: spent });
}
