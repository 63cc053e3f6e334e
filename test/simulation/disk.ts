// The disk under the session files, which fails when a step says so.
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { appendFileSync, existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { usageOf } from "../../src/base/usage.ts";

/** The suite writes these itself. Pi writes the rest, and loses what the disk refuses. */
const OURS = new Set(["custom", "usage", "session_info"]);

/** A folder that can be out of reach. */
export class Folder {
  away = false;
  readonly #path: string;

  constructor(path: string) {
    this.#path = path;
    mkdirSync(path);
  }

  /** A file takes the folder's place, so that nothing can make a new one. */
  takeAway() {
    if (this.away) return;
    renameSync(this.#path, `${this.#path}.away`);
    writeFileSync(this.#path, "");
    this.away = true;
  }

  mend() {
    if (!this.away) return;
    rmSync(this.#path);
    renameSync(`${this.#path}.away`, this.#path);
    this.away = false;
  }
}

export class Disk extends Folder {
  /** How many of the suite's next appends find the disk full after half a line. */
  fullFor = 0;
  /** How many appends have failed, how many of them were Pi's own, and what those held. */
  readonly refused = { all: 0, ofPi: 0, cost: 0, systemPrompt: false };
  readonly stop: () => void;

  constructor(folder: string, log: (line: string) => void) {
    super(folder);
    const manager = SessionManager.prototype as any;
    const persist = manager._persist;
    const attempt = (session, entry) => {
      try {
        this.#fillUp(session.getSessionFile(), entry);
        persist.call(session, entry);
      } catch (error) {
        log(`  the disk refuses ${entry.customType ?? entry.message?.role ?? entry.type}`);
        this.refused.all++;
        if (!OURS.has(entry.type)) this.refused.ofPi++;
        if (!OURS.has(entry.type)) this.refused.cost += usageOf(entry)?.cost.total ?? 0;
        if (entry.message?.role === "system") this.refused.systemPrompt = true;
        throw error;
      }
    };
    manager._persist = function (entry) {
      attempt(this, entry);
    };
    this.stop = () => (manager._persist = persist);
  }

  override mend() {
    this.fullFor = 0;
    super.mend();
  }

  #fillUp(file: string, entry) {
    if (this.fullFor === 0 || !OURS.has(entry.type) || !existsSync(file)) return;
    this.fullFor--;
    appendFileSync(file, JSON.stringify(entry).slice(0, 30));
    throw new Error("ENOSPC: no space left on device, write");
  }
}
