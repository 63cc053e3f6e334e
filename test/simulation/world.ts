// One simulated user's Pi, with everything that the checks need to know about what has happened to it.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { commitAll } from "../support/git.ts";
import type { ModelRequest } from "../support/model-server.ts";
import { type PiSession, startSession } from "../support/pi-session.ts";
import { until } from "../support/until.ts";
import { createWorkspace, type Workspace } from "../support/workspace.ts";
import { Disk, Folder } from "./disk.ts";
import { answer, type Kind } from "./model.ts";
import { watchTimers } from "./timers.ts";

export interface Sent {
  request: ModelRequest;
  kind: Kind;
  sessionId: string;
  /** Changes with each event that may break the prefix. */
  epoch: string;
  toggled: boolean;
  /** The goal's stored status when the request arrived. */
  goalStatus: string | undefined;
  userWaiting: boolean;
  /** The word in the stored goal's objective. */
  goal: string | undefined;
  treeMoves: number;
  failed?: boolean;
}

export const HANDOFF_HOOKS = ["session_before_switch", "session_shutdown", "session_start"];

const SKILLS = Object.fromEntries(
  Array.from({ length: 30 }, (_, index) => [`skill-${index}`, `Guidance on topic${index}, for work of that kind.`]),
);

export class World {
  workspace!: Workspace;
  pi!: PiSession;
  /** Another Pi that has opened the first one's session. */
  second: PiSession | undefined;
  disk!: Disk;
  store!: Folder;
  /** The most that each goal's record has been seen to cost. */
  readonly recordedCosts = new Map<string, number>();
  readonly log: string[] = [];
  readonly sent: Sent[] = [];
  /** Replies that the server keeps back until a step releases them. */
  readonly held = new Map<ModelRequest, () => void>();
  /** Words of the open side thread, and words that must not appear from a given request on. */
  threadWords: string[] = [];
  dismissed: { word: string; from: number; mayStay: boolean }[] = [];
  /** Words by which commands have allowed so many investigations, or any number of audits. */
  readonly permits = new Map<string, number>();
  readonly audits = new Set<string>();
  /** The word of the /escalate whose run is under way. Its permit outlasts a compaction that hides the request. */
  escalation: string | undefined;
  /** Words of the goals with steps that the model has never marked as done. */
  readonly unfinished = new Set<string>();
  /** What the user will do at a moment of the next handoff, and the word that was typed in one during this step. */
  interruption: { hook: string; act: () => void } | undefined;
  typedInHandoff: string | undefined;
  /** Requests from a session that had ended, or from the second Pi. */
  readonly strays = { ended: 0, second: 0 };
  /** The latest object of each Pi session, by id. */
  readonly sessions = new Map<string, any>();
  readonly errors: string[][] = [];
  readonly timers = watchTimers();
  readonly counts = new Map<string, number>();
  /** The listener counts of a Pi that has just started. */
  baseline: Record<string, number> = {};
  /** Whether the provider never fails, and the main model only talks. */
  calm = false;
  stopped = false;
  treeMoves = 0;
  /** Whether the user has switched one of scout's routers, which may change the system prompt and the tools. */
  toggled = false;
  #compactions = 0;
  #refusedWhenMended = 0;
  #betweenSessions = false;
  #words = 0;
  #seed: number;
  readonly sabotage;

  constructor(seed: number, sabotage?) {
    this.#seed = Math.imul(seed + 1, 0x9e3779b1) | 1;
    this.sabotage = sabotage;
  }

  /** Xorshift, from 0 to 1. */
  random() {
    this.#seed ^= this.#seed << 13;
    this.#seed ^= this.#seed >>> 17;
    this.#seed ^= this.#seed << 5;
    return (this.#seed >>> 0) / 2 ** 32;
  }

  /** Picks a key by its weight. */
  pick<K extends string>(weights: Record<K, number>): K {
    const entries = Object.entries<number>(weights);
    let left = this.random() * entries.reduce((sum, [, weight]) => sum + weight, 0);
    return entries.find(([, weight]) => (left -= weight) < 0)![0] as K;
  }

  oneOf<T>(items: T[]) {
    return items[Math.floor(this.random() * items.length)];
  }

  /** A word that occurs nowhere else. */
  word(prefix: string) {
    return `${prefix}_${++this.#words}_`;
  }

  count(name: string, amount = 1) {
    this.counts.set(name, (this.counts.get(name) ?? 0) + amount);
  }

  async open(api: string) {
    this.workspace = await createWorkspace({
      script: (request) => answer(this, request),
      provider: { api },
      skills: SKILLS,
      models: { "oracle-2": {} },
      files: { "notes.txt": "notes\n" },
      agentFiles: { "pi-escalate.json": '{ "model": "scripted/oracle" }' },
      settings: {
        defaultTools: ["+codemode"],
        retry: { enabled: this.random() < 0.5, maxRetries: 1, baseDelayMs: 1 },
        compaction: { keepRecentTokens: 40 },
        modelRoles: { roles: { utility: { model: "scripted/small" } } },
        // The side model's hang is ended by a step or by this deadline.
        scout: { timeoutMs: 1500 },
      },
    });
    if (this.random() < 0.25) commitAll(this.workspace.cwd);
    const sessions = join(this.workspace.agentDir, "sessions");
    this.store = new Folder(join(this.workspace.agentDir, "sidekicks"));
    this.disk = new Disk(sessions, (line) => this.log.push(line));
    await this.start();
    this.baseline = this.listeners();
  }

  async start(resume?: string) {
    const observer = (pi) => {
      pi.on("session_compact", () => {
        this.#compactions++;
      });
      pi.on("agent_settled", () => void (this.escalation = undefined));
      let ended = false;
      pi.on("session_shutdown", () => {
        ended = true;
        this.noteSession();
      });
      pi.on("before_provider_request", () => void (this.strays.ended += Number(ended)));
      for (const hook of HANDOFF_HOOKS) {
        pi.on(hook, async ({ reason }) => {
          if (reason !== "new") return;
          this.#betweenSessions = hook === "session_shutdown";
          if (hook === "session_start" && this.goalStatus()) this.count("handoffs");
          const { interruption } = this;
          if (interruption?.hook !== hook) return;
          this.interruption = undefined;
          this.count("inputs during a handoff");
          interruption.act();
          await sleep(2);
        });
      }
    };
    const extensions = [observer, ...(this.sabotage ? [(pi) => this.sabotage(pi, this)] : [])];
    this.pi = await startSession(this.workspace, { resume, extensions });
    this.errors.push(this.pi.errors);
  }

  async openSecond() {
    const observer = (pi) => pi.on("before_provider_request", () => void (this.strays.second += 1));
    this.second = await startSession(this.workspace, { resume: this.pi.session.sessionFile, extensions: [observer] });
    // A reload of the first Pi would otherwise take up the second one's clock.
    globalThis.sidekicksTestClock = this.pi.clock;
    this.errors.push(this.second.errors);
    this.count("second Pis");
  }

  async closeSecond() {
    await this.second?.stop();
    this.second = undefined;
  }

  /** Lets the suite's time pass, and Pi come to rest after each timer that sets something going. */
  async pass(ms: number) {
    const { clock } = this.pi;
    const state = () => `${this.#activity()} ${clock.pending().length}`;
    for (const end = clock.now() + ms; clock.now() < end;) {
      const before = state();
      // A longer jump could pass the deadline of a side call that has only just begun.
      await clock.advance(Math.max(0, Math.min(1000, end - clock.now(), ...clock.pending())));
      if (state() !== before) await this.settle();
    }
  }

  /** Brings the disk back, and gives the suite the time in which it notices. */
  async mendDisk() {
    const { away, fullFor, refused } = this.disk;
    this.disk.mend();
    this.store.mend();
    if (away || fullFor > 0 || refused.all > this.#refusedWhenMended) await this.pass(5100);
    this.#refusedWhenMended = refused.all;
  }

  /** Whether the files may lag behind, since the disk has failed and the suite has not had time to catch up. */
  diskInDoubt() {
    return this.disk.away || this.disk.refused.all > this.#refusedWhenMended;
  }

  noteSession() {
    this.sessions.set(this.pi.session.sessionId, this.pi.session);
  }

  record(request: ModelRequest, kind: Kind) {
    const { sessionId, pendingMessageCount } = this.pi.session;
    const epoch = `${sessionId} ${this.#compactions} ${this.treeMoves} ${this.disk.refused.ofPi}`;
    const sent: Sent = {
      request,
      kind,
      sessionId,
      epoch,
      // Pi sends its next request with no system prompt if it could not store that.
      toggled: this.toggled || this.disk.refused.systemPrompt,
      goalStatus: this.diskInDoubt() ? undefined : this.goalStatus(),
      userWaiting: pendingMessageCount > 0,
      goal: this.goalWord(),
      treeMoves: this.treeMoves,
    };
    this.sent.push(sent);
    this.count(`${kind} requests`);
    return sent;
  }

  /** How many listeners each of the process's events and each of Pi's hooks has. */
  listeners(): Record<string, number> {
    const hooks = (this.pi.session.extensionRunner as any).extensions.flatMap(({ path, handlers }) =>
      [...handlers].map(([event, list]) => [`${event} in ${path}`, list.length]),
    );
    const signals = process.eventNames().map((event) => [`process ${String(event)}`, process.listenerCount(event)]);
    return Object.fromEntries([...hooks, ...signals]);
  }

  goalStatus() {
    return this.pi.branch().findLast(({ customType, data }) => customType === "pi-goal:state" && data.status)?.data
      .status;
  }

  /** The first line of /goal status. */
  async goalState() {
    const seen = this.pi.notices.length;
    await this.pi.submit("/goal status");
    // A handoff that has just begun holds the command back.
    return this.pi.notices.slice(seen).at(-1)?.split("\n")[0] ?? "";
  }

  goalWord() {
    const { data } =
      this.pi.branch().findLast((entry) => entry.customType === "pi-goal:state" && entry.data.objective) ?? {};
    return /GOAL_\d+_/.exec(data?.objective)?.[0];
  }

  inThread() {
    return /thread|answer/.test(this.pi.statuses.get("sidekicks:qq") ?? "");
  }

  /** The kinds of the requests that wait for a held reply. */
  waiting() {
    return this.sent.filter(({ request }) => this.held.has(request) && !request.aborted).map(({ kind }) => kind);
  }

  oracleAtWork() {
    return this.pi.statuses.get("sidekicks:oracle") !== undefined;
  }

  atRest() {
    return this.pi.session.isIdle && this.waiting().length === 0;
  }

  /** Starts something that may wait behind a held reply. Pi refuses some things when it is busy, which is no fault. */
  fire(action: Promise<unknown>) {
    action.catch((error) => this.log.push(`  refused: ${error.message}`));
  }

  /** Waits until nothing more can happen without the next step. */
  async settle() {
    await until(
      async () => {
        const before = this.#activity();
        for (let turn = 0; turn < 8; turn++) await sleep(1);
        const working =
          this.#betweenSessions || process.getActiveResourcesInfo().some((name) => /^(FSReq|ProcessWrap)/.test(name));
        return !working && this.#activity() === before && (this.pi.session.isIdle || this.waiting().length > 0);
      },
      () => "Pi to come to rest",
    );
  }

  #activity() {
    return `${this.pi.events.length} ${this.sent.length} ${this.pi.notices.length}`;
  }
}
