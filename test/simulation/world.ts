// One simulated user's Pi, with everything that the checks need to know about what has happened to it.
import { setTimeout as sleep } from "node:timers/promises";
import type { ModelRequest } from "../support/model-server.ts";
import { type PiSession, startSession } from "../support/pi-session.ts";
import { until } from "../support/until.ts";
import { createWorkspace, type Workspace } from "../support/workspace.ts";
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
}

const SKILLS = Object.fromEntries(
  Array.from({ length: 30 }, (_, index) => [`skill-${index}`, `Guidance on topic${index}, for work of that kind.`]),
);

export class World {
  workspace!: Workspace;
  pi!: PiSession;
  readonly log: string[] = [];
  readonly sent: Sent[] = [];
  /** Replies that the server keeps back until a step releases them. */
  readonly held = new Map<ModelRequest, () => void>();
  /** Words of the open side thread, and words that must not appear from a given request on. */
  threadWords: string[] = [];
  readonly dismissed: { word: string; from: number }[] = [];
  /** Words by which commands have allowed one investigation each, or any number of audits. */
  readonly permits = new Set<string>();
  readonly audits = new Set<string>();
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
  #words = 0;
  #seed: number;
  readonly #sabotage;

  constructor(seed: number, sabotage?) {
    this.#seed = Math.imul(seed + 1, 0x9e3779b1) | 1;
    this.#sabotage = sabotage;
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

  /** A word that occurs nowhere else. */
  word(prefix: string) {
    return `${prefix}_${++this.#words}_`;
  }

  count(name: string) {
    this.counts.set(name, (this.counts.get(name) ?? 0) + 1);
  }

  async open(api: string) {
    this.workspace = await createWorkspace({
      script: (request) => answer(this, request),
      provider: { api },
      skills: SKILLS,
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
    await this.start();
    this.baseline = this.listeners();
  }

  async start(resume?: string) {
    const observer = (pi) => {
      pi.on("session_compact", () => {
        this.#compactions++;
      });
      pi.on("session_shutdown", () => this.noteSession());
    };
    const extensions = [observer, ...(this.#sabotage ? [(pi) => this.#sabotage(pi, this)] : [])];
    this.pi = await startSession(this.workspace, { resume, extensions });
    this.errors.push(this.pi.errors);
  }

  noteSession() {
    this.sessions.set(this.pi.session.sessionId, this.pi.session);
  }

  record(request: ModelRequest, kind: Kind) {
    const { sessionId, pendingMessageCount } = this.pi.session;
    const epoch = `${sessionId} ${this.#compactions} ${this.treeMoves}`;
    this.sent.push({
      request,
      kind,
      sessionId,
      epoch,
      toggled: this.toggled,
      goalStatus: this.goalStatus(),
      userWaiting: pendingMessageCount > 0,
    });
    this.count(`${kind} requests`);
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
    return this.pi.branch().findLast(({ customType }) => customType === "pi-goal:state")?.data.status;
  }

  inThread() {
    return /thread|answer/.test(this.pi.statuses.get("sidekicks:qq") ?? "");
  }

  /** The kinds of the requests that wait for a held reply. */
  waiting() {
    return this.sent.filter(({ request }) => this.held.has(request) && !request.aborted).map(({ kind }) => kind);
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
    const activity = () => `${this.pi.events.length} ${this.sent.length} ${this.pi.notices.length}`;
    await until(
      async () => {
        const before = activity();
        for (let turn = 0; turn < 8; turn++) await sleep(1);
        return activity() === before && (this.pi.session.isIdle || this.waiting().length > 0);
      },
      () => "Pi to come to rest",
    );
  }
}
