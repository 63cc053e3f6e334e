import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, watch } from "node:fs";
import { join } from "node:path";
import { saveFile } from "../../../base/save-file.ts";
import type { GoalFolder } from "../storage/goal-folder.ts";

/** What other Pis send to the one that runs a goal. A message is a file, which stays until the model has it. */
export class Inbox {
  readonly #folder: string;

  constructor(folder: GoalFolder) {
    this.#folder = join(folder.path, "inbox");
  }

  send(text: string, now: number): string {
    const name = `${now}-${randomUUID()}.txt`;
    saveFile(join(this.#folder, name), text);
    return name;
  }

  /** The messages' names, oldest first. */
  unread(): string[] {
    return existsSync(this.#folder)
      ? readdirSync(this.#folder)
          .filter((name) => name.endsWith(".txt"))
          .sort()
      : [];
  }

  read(name: string): string {
    return readFileSync(join(this.#folder, name), "utf8");
  }

  markRead(name: string): void {
    rmSync(join(this.#folder, name), { force: true });
  }

  /** It is for one process, so that a request which came too late does not stop the next run. */
  askToStop(pid: number): void {
    saveFile(this.#stopFile(pid), "");
  }

  /** Whether that process has been asked to stop. The request is gone afterwards. */
  takeStop(pid: number): boolean {
    const asked = existsSync(this.#stopFile(pid));
    if (asked) rmSync(this.#stopFile(pid), { force: true });
    return asked;
  }

  /** Hears of what arrives, where the file system can tell. Returns the release. */
  watch(listener: () => void): () => void {
    try {
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      const watcher = watch(this.#folder, { persistent: false }, listener).on("error", () => {});
      return () => watcher.close();
    } catch {
      return () => {};
    }
  }

  #stopFile(pid: number): string {
    return join(this.#folder, `stop-${pid}`);
  }
}
