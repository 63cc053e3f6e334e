import type { AssistantMessage, ImageContent } from "@earendil-works/pi-ai";

/** What other systems may know of a run. A system knows its own runs by the identity of this object. */
export interface RunTraits {
  /** For a status line, such as "a side question". */
  readonly label: string;
  /** The goal stands aside: the run neither serves it, nor counts against it, nor stops it. */
  readonly holdsGoal: boolean;
  /** Skills and a model are chosen for the run: by its objective if it has one, and otherwise by its prompt. */
  readonly routesSkills: boolean;
  readonly objective?: string;
}

/** Any run that the suite did not start: the user's, or another extension's. */
export const FOREIGN_RUN: RunTraits = { label: "your prompt", holdsGoal: false, routesSkills: true };

export interface Note {
  customType: string;
  content: string;
  display: boolean;
  details?: unknown;
}

/** What opens a run: a message in the user's name, or one of our own. */
export type Opening = { kind: "user"; text: string; images?: ImageContent[] } | { kind: "note"; note: Note };

export interface RunEnd {
  traits: RunTraits;
  outcome: "completed" | "aborted" | "error" | "not-started";
  /** Why the run failed or did not start. */
  error?: string;
  /** The run's last response. */
  response?: AssistantMessage;
}

/** Work that waits for Pi to be free, in the order in which it is served. */
const SLOTS = ["side", "handoff", "continuation"] as const;
export type Slot = (typeof SLOTS)[number];

export interface CoordinatorHost {
  isIdle(): boolean;
  hasQueuedInput(): boolean;
  /** Why a run cannot start. Pi reports such failures with no event, so they are checked first. */
  obstacle(): string | undefined;
  open(opening: Opening): void;
  append(note: Note): void;
  after(ms: number, fire: () => void): () => void;
  reportBug(error: unknown): void;
}

/** What Pi says began a run. Before 1.2 it says nothing of a note. */
interface Trigger {
  prompt?: string;
  customType?: string;
}

interface TrackedRun {
  traits: RunTraits;
  finish(end: RunEnd): void;
}

/** A run of ours whose opening has been sent. */
interface SentRun extends TrackedRun {
  opening: Opening;
  /** Whether other input may start its run first. */
  contested: boolean;
  stopWatching(): void;
}

type CoordinatorState =
  | { kind: "resting" }
  /** Input that is not ours has passed our hooks, and its run is about to begin. */
  | { kind: "prompted"; stopWatching(): void }
  | { kind: "starting"; sent: SentRun }
  /** `sent` is a run of ours that this one has overtaken. An unwanted run is one of ours that began too late. */
  | { kind: "running"; run: TrackedRun; sent?: SentRun; unwanted?: boolean }
  /** Inside Pi's settle event. */
  | { kind: "settling" }
  /** Right after a run, when Pi may line our opening up behind one from another extension. */
  | { kind: "settled" }
  | { kind: "closed" };

const POLL_MS = 100;
/** Another extension can swallow a prompt in its input hook, and then no event ever comes. */
const START_LIMIT_MS = 10_000;

/** Starts every run of the suite, knows the traits of the current one, and decides what goes next. */
export class Coordinator {
  readonly #host: CoordinatorHost;
  readonly #offers = new Map<Slot, () => void | Promise<void>>();
  readonly #holds = new Set<object>();
  /** Settle listeners and served jobs that have not returned yet. */
  readonly #occupants = new Set<object>();
  readonly #settleListeners = new Set<(end: RunEnd) => void | Promise<void>>();
  readonly #holdListeners = new Set<() => void>();
  readonly #restWaiters: (() => void)[] = [];
  readonly #heldNotes: Note[] = [];
  #state: CoordinatorState = { kind: "resting" };
  /** The text of the last opening that was given up on, and that Pi may yet take. */
  #unwanted: string | undefined;
  #cancelPoll = (): void => {};

  constructor(host: CoordinatorHost) {
    this.#host = host;
  }

  /** The traits of the run that is starting or under way. */
  get current(): RunTraits | undefined {
    const state = this.#state;
    return state.kind === "running" ? state.run.traits : this.#sent?.traits;
  }

  /** Whether the current run is one of ours that was given up on. Nothing guards it any more. */
  get unwanted(): boolean {
    return this.#state.kind === "running" && this.#state.unwanted === true;
  }

  /** Whether a side thread is open. */
  get held(): boolean {
    return this.#holds.size > 0;
  }

  /** Whether a handoff or a continuation waits for the side thread to close. */
  get holdsBackWork(): boolean {
    return this.held && (this.#offers.has("handoff") || this.#offers.has("continuation"));
  }

  /** Whether no run is under way or about to begin, and no side thread is open. */
  get isFree(): boolean {
    return !this.current && this.#state.kind !== "prompted" && !this.held && this.#host.isIdle();
  }

  /**
   * Starts a run now, and resolves when Pi has settled. Never rejects. Until the run has begun, `cancel` gives it up:
   * its opening is then dropped on its way, or its run is aborted before the first request.
   */
  run(traits: RunTraits, opening: Opening, cancel?: AbortSignal): Promise<RunEnd> {
    const obstacle =
      this.#state.kind === "closed" || cancel?.aborted
        ? "It was cancelled."
        : this.current || !this.#host.isIdle()
          ? "Pi is busy."
          : this.#host.obstacle();
    if (obstacle) return Promise.resolve({ traits, outcome: "not-started", error: obstacle });
    return new Promise((finish) => {
      const giveUp = (error: string): void => {
        this.#takeSent();
        if (opening.kind === "user") this.#unwanted = opening.text;
        finish({ traits, outcome: "not-started", error });
        this.#serveSoon();
      };
      const cancelled = (): void => giveUp("It was cancelled.");
      const watch = (): (() => void) =>
        this.#host.after(START_LIMIT_MS, () => {
          if (this.#host.isIdle()) giveUp("Pi did not start the request.");
          else stopTimer = watch();
        });
      let stopTimer = watch();
      const stopWatching = (): void => {
        stopTimer();
        cancel?.removeEventListener("abort", cancelled);
      };
      cancel?.addEventListener("abort", cancelled);
      const contested = this.#state.kind !== "resting";
      if (opening.kind === "user") this.#forgetUnwanted(opening.text);
      this.#enter({ kind: "starting", sent: { traits, opening, finish, contested, stopWatching } });
      this.#host.open(opening);
    });
  }

  /**
   * Runs `job` once, when Pi is free and no earlier slot waits. A slot holds one job. Nothing else is served
   * until the job returns, so a job starts its run without awaiting it. Returns a function that withdraws it.
   */
  offer(slot: Slot, job: () => void | Promise<void>): () => void {
    this.#offers.set(slot, job);
    queueMicrotask(() => this.#serve());
    return () => {
      if (this.#offers.get(slot) !== job) return;
      this.#offers.delete(slot);
      this.#serveSoon();
    };
  }

  /** Keeps the goal and delivered notes out of a side thread. Returns the release. */
  hold(): () => void {
    const token = {};
    this.#holds.add(token);
    this.#holdChanged();
    return () => {
      if (!this.#holds.delete(token)) return;
      this.#flushNotes();
      this.#holdChanged();
      this.#serveSoon();
    };
  }

  /** Serves nothing until `work` has ended. */
  async occupy(work: () => void | Promise<void>): Promise<void> {
    await this.#occupy(work);
    this.#serve();
  }

  /** Adds a note to the main branch without starting a turn: now, after the current turn, or after the thread. */
  deliver(note: Note): void {
    this.#heldNotes.push(note);
    this.#flushNotes();
  }

  /** Hears the end of every run, the user's too, before the next work is served. */
  onSettled(listener: (end: RunEnd) => void | Promise<void>): () => void {
    this.#settleListeners.add(listener);
    return () => this.#settleListeners.delete(listener);
  }

  onHoldChange(listener: () => void): () => void {
    this.#holdListeners.add(listener);
    return () => this.#holdListeners.delete(listener);
  }

  /** Resolves when nothing runs and nothing can be served, or when the session ends. */
  atRest(): Promise<void> {
    if (this.#state.kind === "closed") return Promise.resolve();
    this.#serveSoon();
    return new Promise((resolve) => this.#restWaiters.push(resolve));
  }

  /** Input has reached Pi. Returns false for an opening of ours that is no longer wanted. */
  inputArrived(text: string, fromExtension: boolean): boolean {
    const unwanted = this.#forgetUnwanted(text);
    if (!fromExtension && this.#sent) this.#sent.contested = true;
    return !(unwanted && fromExtension);
  }

  /** Input has passed our hooks. If Pi is idle, it starts a run, which a handoff or a continuation must not race. */
  inputPassed(): void {
    if (this.current || this.#state.kind === "closed" || !this.#host.isIdle()) return;
    const stopWatching = this.#host.after(START_LIMIT_MS, () => {
      this.#enter({ kind: "resting" });
      this.#serve();
    });
    this.#enter({ kind: "prompted", stopWatching });
  }

  /** Pi began a run. Its automatic retries report again, and change nothing. */
  runBegan(trigger: Trigger): void {
    if (this.#state.kind === "running" || this.#state.kind === "closed") return;
    const sent = this.#sent;
    if (sent && isOpenedBy(sent, trigger)) {
      this.#takeSent();
      return this.#enter({ kind: "running", run: sent });
    }
    const unwanted = this.#forgetUnwanted(trigger.prompt ?? "");
    this.#enter({ kind: "running", run: { traits: FOREIGN_RUN, finish: () => {} }, sent, unwanted });
  }

  async runSettled(result: Omit<RunEnd, "traits">): Promise<void> {
    if (this.#state.kind !== "running") return;
    const { run, sent } = this.#state;
    this.#enter(sent ? { kind: "starting", sent } : { kind: "settling" });
    const end = { ...result, traits: run.traits };
    run.finish(end);
    await this.#occupy(async () => {
      for (const listener of this.#settleListeners) await listener(end);
    });
    // Serving inside Pi's settle event leaves no idle moment in which an RPC abort would go unseen. An abort,
    // though, may be the first step of /compact or /new, which then go first.
    if (end.outcome === "aborted") this.#serveSoon();
    else this.#serve();
    if (this.#is("settling")) this.#enter({ kind: "settled" });
  }

  close(): void {
    this.#holds.clear();
    this.#flushNotes();
    const runs = [this.#takeSent(), this.#state.kind === "running" ? this.#state.run : undefined];
    this.#enter({ kind: "closed" });
    this.#cancelPoll();
    this.#offers.clear();
    for (const run of runs) run?.finish({ traits: run.traits, outcome: "aborted" });
    this.#wakeRestWaiters();
  }

  get #sent(): SentRun | undefined {
    return "sent" in this.#state ? this.#state.sent : undefined;
  }

  #is(kind: CoordinatorState["kind"]): boolean {
    return this.#state.kind === kind;
  }

  #enter(state: CoordinatorState): void {
    if (this.#state.kind === "prompted") this.#state.stopWatching();
    this.#state = state;
  }

  #takeSent(): SentRun | undefined {
    const sent = this.#sent;
    sent?.stopWatching();
    if (sent) this.#enter(this.#state.kind === "running" ? { ...this.#state, sent: undefined } : { kind: "settled" });
    return sent;
  }

  #forgetUnwanted(text: string): boolean {
    const found = this.#unwanted !== undefined && text.includes(this.#unwanted);
    if (found) this.#unwanted = undefined;
    return found;
  }

  #serve(): void {
    if (this.#is("closed") || this.current || this.#occupants.size > 0) return;
    const slot = SLOTS.find((name) => this.#offers.has(name) && this.#mayServe(name));
    if (!slot) {
      // Pi raises no event when its queue is cleared.
      if (this.#offers.has("side")) this.#serveSoon(POLL_MS);
      if (this.#is("prompted")) return;
      this.#enter({ kind: "resting" });
      return this.#wakeRestWaiters();
    }
    // A prompt that another extension has lined up must not come between a side question and its marker.
    if (slot === "side" && this.#is("settling")) return this.#serveSoon();
    // Compactions and branch summaries keep Pi busy outside a run.
    if (!this.#host.isIdle()) return this.#serveSoon(POLL_MS);
    const job = this.#offers.get(slot);
    this.#offers.delete(slot);
    if (job) void this.occupy(job);
  }

  #mayServe(slot: Slot): boolean {
    // A run drains Pi's queue, and the user's queued input must not end up in a side thread.
    if (slot === "side") return !this.#host.hasQueuedInput();
    return !this.held && !this.#is("prompted");
  }

  #serveSoon(delayMs = 0): void {
    this.#cancelPoll();
    if (!this.#is("closed")) this.#cancelPoll = this.#host.after(delayMs, () => this.#serve());
  }

  async #occupy(work: () => void | Promise<void>): Promise<void> {
    const token = {};
    this.#occupants.add(token);
    try {
      await work();
    } catch (error) {
      if (!this.#is("closed")) this.#host.reportBug(error);
    } finally {
      this.#occupants.delete(token);
    }
  }

  #flushNotes(): void {
    if (this.held || this.#is("closed")) return;
    for (const note of this.#heldNotes.splice(0)) this.#host.append(note);
  }

  #holdChanged(): void {
    if (!this.#is("closed")) for (const listener of this.#holdListeners) listener();
  }

  #wakeRestWaiters(): void {
    for (const resolve of this.#restWaiters.splice(0)) resolve();
  }
}

function isOpenedBy({ opening, contested }: SentRun, trigger: Trigger): boolean {
  const { prompt, customType } = trigger;
  if (opening.kind === "note") return prompt === undefined && [opening.note.customType, undefined].includes(customType);
  if (prompt === undefined) return false;
  // Another extension's input hook may have rewritten the text, but hardly both of its ends.
  const lines = opening.text.trim().split("\n");
  return !contested || [lines[0], lines.at(-1)].some((line) => line && prompt.includes(line));
}
