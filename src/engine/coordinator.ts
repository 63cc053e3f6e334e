import type { AssistantMessage, ImageContent } from "@earendil-works/pi-ai";

export type RunOwner = "user" | "goal" | "side" | "escalate";

export interface Note {
  customType: string;
  content: string;
  display: boolean;
  details?: unknown;
}

/** What opens a run: a message in the user's name, or one of our own. */
export type Opening = { kind: "user"; text: string; images?: ImageContent[] } | { kind: "note"; note: Note };

export interface RunEnd {
  owner: RunOwner;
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
  reportBug(error: unknown): void;
}

/** What Pi says began a run. Older hosts say nothing of a note. */
interface Trigger {
  prompt?: string;
  customType?: string;
}

interface Run {
  owner: RunOwner;
  finish(end: RunEnd): void;
  late?: boolean;
}

const POLL_MS = 100;
/** Another extension can swallow our opening in its input hook, and then no event ever comes. */
const START_LIMIT_MS = 10_000;
/** Just over the longest investigation. A panel that was left open must not stall a goal for the night. */
const LEASE_MS = 16 * 60_000;

/** Starts every run of the suite, knows who started the current one, and decides what goes next. */
export class Coordinator {
  readonly #host: CoordinatorHost;
  readonly #offers = new Map<Slot, () => void | Promise<void>>();
  readonly #holds = new Set<object>();
  readonly #leases = new Set<NodeJS.Timeout>();
  readonly #settleListeners = new Set<(end: RunEnd) => void | Promise<void>>();
  readonly #holdListeners = new Set<() => void>();
  readonly #restWaiters: (() => void)[] = [];
  readonly #heldNotes: Note[] = [];
  #starting: (Run & { opening: Opening; watchdog: NodeJS.Timeout; contested: boolean }) | undefined;
  #running: Run | undefined;
  /** The text of the last opening that Pi did not start in time. */
  #abandoned: string | undefined;
  #settling = false;
  /** Right after a run, Pi may line our opening up behind one from another extension. */
  #rested = true;
  /** Settle listeners and served jobs that have not returned yet. */
  #busy = 0;
  #poll: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(host: CoordinatorHost) {
    this.#host = host;
  }

  /** Who started the run that is starting or under way. */
  get owner(): RunOwner | undefined {
    return (this.#running ?? this.#starting)?.owner;
  }

  /** Whether the current run is one of ours that was given up on. Nothing guards it any more. */
  get late(): boolean {
    return this.#running?.late === true;
  }

  /** Whether a side thread is open. */
  get held(): boolean {
    return this.#holds.size > 0;
  }

  /** Whether something would be lost if the session were replaced now. */
  get leased(): boolean {
    return this.#leases.size > 0;
  }

  /** Starts a run now, and resolves when Pi has settled. Never rejects. */
  run(owner: Exclude<RunOwner, "user">, opening: Opening): Promise<RunEnd> {
    const obstacle = this.#closed
      ? "The session has ended."
      : this.owner || !this.#host.isIdle()
        ? "Pi is busy."
        : this.#host.obstacle();
    if (obstacle) return Promise.resolve({ owner, outcome: "not-started", error: obstacle });
    return new Promise((finish) => {
      const watchdog = setInterval(() => {
        if (!this.#host.isIdle()) return;
        this.#takeStarting();
        if (opening.kind === "user") this.#abandoned = opening.text;
        finish({ owner, outcome: "not-started", error: "Pi did not start the request." });
        this.#serveSoon();
      }, START_LIMIT_MS);
      this.#starting = { owner, opening, finish, watchdog, contested: !this.#rested };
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

  /** Keeps a handoff from replacing the session until `work` has ended. */
  async lease<T>(work: () => Promise<T>): Promise<T> {
    const release = (): void => {
      clearTimeout(expiry);
      if (this.#leases.delete(expiry)) this.#serveSoon();
    };
    const expiry = setTimeout(release, LEASE_MS);
    this.#leases.add(expiry);
    return work().finally(release);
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
    if (this.#closed) return Promise.resolve();
    this.#serveSoon();
    return new Promise((resolve) => this.#restWaiters.push(resolve));
  }

  /** Input that is not ours reached Pi, and may start its run before ours does. */
  foreignInput(): void {
    if (this.#starting) this.#starting.contested = true;
  }

  /** Pi began a run. Its automatic retries report again, and change nothing. */
  runBegan(trigger: Trigger): void {
    if (this.#running) return;
    const starting = this.#starting;
    if (starting && isOpenedBy(starting, trigger)) this.#running = this.#takeStarting();
    else {
      const late = this.#abandoned !== undefined && trigger.prompt?.includes(this.#abandoned);
      if (late) this.#abandoned = undefined;
      this.#running = { owner: "user", finish: () => {}, late };
    }
  }

  async runSettled(result: Omit<RunEnd, "owner">): Promise<void> {
    const run = this.#running;
    if (!run) return;
    this.#running = undefined;
    const end = { ...result, owner: run.owner };
    this.#settling = true;
    this.#rested = false;
    run.finish(end);
    await this.#occupy(async () => {
      for (const listener of this.#settleListeners) await listener(end);
    });
    // Serving inside Pi's settle event leaves no idle moment in which an RPC abort would go unseen. An abort,
    // though, may be the first step of /compact or /new, which then go first.
    if (end.outcome === "aborted") this.#serveSoon();
    else this.#serve();
    this.#settling = false;
  }

  close(): void {
    this.#holds.clear();
    this.#flushNotes();
    this.#closed = true;
    clearTimeout(this.#poll);
    for (const expiry of this.#leases) clearTimeout(expiry);
    this.#offers.clear();
    for (const run of [this.#takeStarting(), this.#running]) run?.finish({ owner: run.owner, outcome: "aborted" });
    this.#running = undefined;
    this.#wakeRestWaiters();
  }

  #takeStarting(): Run | undefined {
    const run = this.#starting;
    clearInterval(run?.watchdog);
    this.#starting = undefined;
    return run;
  }

  #serve(): void {
    if (this.#closed || this.owner || this.#busy > 0) return;
    const slot = SLOTS.find((name) => this.#offers.has(name) && this.#mayServe(name));
    this.#rested ||= !slot;
    if (!slot) return this.#wakeRestWaiters();
    // A prompt that another extension has lined up must not come between a side question and its marker.
    if (slot === "side" && this.#settling) return this.#serveSoon();
    // Compactions and branch summaries keep Pi busy outside a run.
    if (!this.#host.isIdle()) return this.#serveSoon(POLL_MS);
    const job = this.#offers.get(slot);
    this.#offers.delete(slot);
    void this.#occupy(async () => job?.()).then(() => this.#serve());
  }

  #mayServe(slot: Slot): boolean {
    // A run drains Pi's queue, and the user's queued input must not end up in a side thread.
    if (slot === "side") return !this.#host.hasQueuedInput();
    return !this.held && !(slot === "handoff" && this.leased);
  }

  #serveSoon(delayMs = 0): void {
    clearTimeout(this.#poll);
    if (!this.#closed) this.#poll = setTimeout(() => this.#serve(), delayMs);
  }

  async #occupy(work: () => Promise<void>): Promise<void> {
    this.#busy++;
    try {
      await work();
    } catch (error) {
      if (!this.#closed) this.#host.reportBug(error);
    } finally {
      this.#busy--;
    }
  }

  #flushNotes(): void {
    if (this.held || this.#closed) return;
    for (const note of this.#heldNotes.splice(0)) this.#host.append(note);
  }

  #holdChanged(): void {
    if (!this.#closed) for (const listener of this.#holdListeners) listener();
  }

  #wakeRestWaiters(): void {
    for (const resolve of this.#restWaiters.splice(0)) resolve();
  }
}

function isOpenedBy({ opening, contested }: { opening: Opening; contested: boolean }, trigger: Trigger): boolean {
  const { prompt, customType } = trigger;
  if (opening.kind === "note") return prompt === undefined && [opening.note.customType, undefined].includes(customType);
  if (prompt === undefined) return false;
  // Another extension's input hook may have rewritten the text, but hardly both of its ends.
  const lines = opening.text.trim().split("\n");
  return !contested || [lines[0], lines.at(-1)].some((line) => line && prompt.includes(line));
}
