// Keeps copies of the protected files, knows who changed one, and puts back what the model changed.
import { constants, readFileSync, statSync } from "node:fs";
import { copyFile, lstat, mkdir, realpath, rm, stat } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { type Static, Type } from "typebox";
import { Check } from "typebox/value";
import { saveFile } from "../../../../base/save-file.ts";
import { errorText } from "../../../../base/text/plain.ts";
import { hashFile, hashText, inBatches } from "../../../shared/git/files.ts";
import type { Baseline } from "../../evidence.ts";
import type { Goal } from "../../goal.ts";
import type { GoalStore } from "../../storage/goal-store.ts";
import type { Hashes } from "./matching-files.ts";

/** `model` is for the time of its tool calls, `user` for while the goal stands still, and `unknown` for any other. */
export type Author = "model" | "user" | "unknown";

/** An edit that the suite makes to a file, which may be a protected one. */
export interface Amendment {
  name: string;
  edit: (bytes: Buffer) => Buffer;
  /** Makes the edit to the file itself, or says why it cannot. */
  write: () => string | undefined;
}

const Authorship = Type.Object({
  /** The user's and the suite's versions, which have taken the place of those at the start. */
  adopted: Type.Record(Type.String(), Type.String()),
  /** The files that differ from their originals. `told` is a change that the goal has paused for. */
  changed: Type.Record(
    Type.String(),
    Type.Object({ hash: Type.String(), by: Type.Enum(["model", "unknown", "told"]) }),
  ),
  /** Still set after Pi was killed in a tool call, whose changes must not pass for the user's. */
  inToolCall: Type.Boolean(),
});
type Authorship = Static<typeof Authorship>;

type Protected = Pick<Goal, "id" | "baseline">;

/** Stands for the hash of a file that is gone. */
const GONE = "";
const LARGEST_COPY_BYTES = 100 * 2 ** 20;

/** Its functions run one after the other, and none rejects. */
export class Protection {
  readonly #cwd: string;
  readonly #store: GoalStore;
  /** So that a file is read again only when it has been written. */
  readonly #hashes = new Map<string, { stamp: string; hash: string }>();
  /** By goal. It stands in for the file while the disk fails. */
  readonly #unsaved = new Map<string, Authorship>();
  #queue: Promise<unknown> = Promise.resolve();

  constructor(cwd: string, store: GoalStore) {
    this.#cwd = cwd;
    this.#store = store;
  }

  /** For a start or a resume. `known` are the patterns that the goal had before, and keeps. */
  copyOriginals(goal: Protected, known: Baseline["protected"]): Promise<void> {
    return this.#inTurn(async () => {
      if (!goal.baseline?.protected.length) return;
      if (known.length === 0) this.#save(goal, { adopted: {}, changed: {}, inToolCall: false });
      await inBatches(Object.entries(originals(goal, this.#read(goal))), async ([name, hash]) => {
        if ((await this.#hash(name)) === hash) await this.#copy(goal, name, hash).catch(() => {});
      });
    });
  }

  /** Puts down to `author` whatever has changed since the last look. */
  async look(goal: Protected, author: Author, inToolCall = false): Promise<void> {
    if (goal.baseline?.protected.length) await this.#inTurn(() => this.#look(goal, author, inToolCall));
  }

  /** The original gets the same edit, so any other change to the file still shows, and keeps its author. */
  amend(goal: Protected, { name: real, edit, write }: Amendment): Promise<string | undefined> {
    return this.#inTurn(async () => {
      const authorship = structuredClone(this.#read(goal));
      const hashes = originals(goal, authorship);
      const name = (!hashes[real] && (await this.#linkTo(real, Object.keys(hashes)))) || real;
      const original = hashes[name];
      if (!original) return write();
      const before = await this.#hash(name);
      const problem = write();
      if (problem) return problem;
      const [after, change] = [await this.#hash(name), authorship.changed[name]];
      if (change?.hash === before) change.hash = after;
      try {
        const copy = this.#copyOf(goal, name, original);
        const bytes = edit(readFileSync(copy));
        const hash = hashText(bytes);
        saveFile(this.#copyOf(goal, name, hash), bytes, statSync(copy).mode);
        authorship.adopted[name] = hash;
      } catch {
        // Without a copy, only a file that had no other change is known to be as it should.
        if (before === original) authorship.adopted[name] = after;
      }
      this.#save(goal, authorship);
      return undefined;
    });
  }

  /** Resolves with a line for each file that was put back, and for each that was left as it is. */
  mend(goal: Protected, author: Author): Promise<{ restored: string[]; left: string[] }> {
    return this.#inTurn(async () => {
      const authorship = await this.#look(goal, author, false);
      const hashes = originals(goal, authorship);
      const [restored, left]: [string[], string[]] = [[], []];
      for (const [name, { hash, by }] of Object.entries(authorship.changed)) {
        const change = `${name} was ${hash === GONE ? "deleted" : "changed"}`;
        const original = this.#copyOf(goal, name, hashes[name] ?? GONE);
        const isWhole = (await hashFile(original)) === hashes[name];
        try {
          if (by !== "model") throw new Error("outside the model's tool calls");
          if (!isWhole) throw new Error("and there is no copy of it");
          const replaced = await this.#restore(goal, name, hash, original);
          delete authorship.changed[name];
          restored.push(`${change}, and has been put back${replaced ? `. The replaced version is ${replaced}` : ""}`);
        } catch (error) {
          authorship.changed[name] = { hash, by: "told" };
          left.push(`${change} ${errorText(error)}${isWhole ? `. The original is ${original}` : ""}`);
        }
      }
      this.#save(goal, authorship);
      return { restored, left };
    });
  }

  async #linkTo(real: string, names: string[]): Promise<string | undefined> {
    const target = (name: string): Promise<string> => realpath(resolve(this.#cwd, name)).catch(() => name);
    return names[(await inBatches(names, target)).indexOf(await target(real))];
  }

  async #look(goal: Protected, given: Author, inToolCall: boolean): Promise<Authorship> {
    const before = this.#read(goal);
    const author = given === "user" && before.inToolCall ? "unknown" : given;
    const authorship: Authorship = { adopted: { ...before.adopted }, changed: {}, inToolCall };
    await inBatches(Object.entries(originals(goal, before)), async ([name, original]) => {
      const [hash, earlier] = [await this.#hash(name), before.changed[name]];
      if (hash === original) return;
      const stands = author === "user" && earlier?.by === "told";
      if (hash === earlier?.hash && !stands) authorship.changed[name] = earlier;
      else if (author === "user") {
        authorship.adopted[name] = hash;
        await this.#copy(goal, name, hash).catch(() => {});
      }
      // What the model wrote over somebody else's change may still hold that change.
      else
        authorship.changed[name] = {
          hash,
          by: author === "model" && (earlier?.by ?? "model") === "model" ? "model" : "unknown",
        };
    });
    if (JSON.stringify(authorship) !== JSON.stringify(before)) this.#save(goal, authorship);
    return authorship;
  }

  /** Resolves with where the replaced version is kept, unless the file was gone. */
  async #restore(goal: Protected, name: string, hash: string, original: string): Promise<string | undefined> {
    const path = resolve(this.#cwd, name);
    const stats = await lstat(path).catch(() => undefined);
    try {
      if (stats && !stats.isFile()) throw new Error("it is not a plain file");
      const replaced = stats && (await this.#copy(goal, name, hash));
      await mkdir(dirname(path), { recursive: true });
      await rm(path, { force: true });
      await copyFile(original, path);
      return replaced;
    } catch (error) {
      throw new Error(`and could not be put back: ${errorText(error)}`, { cause: error });
    }
  }

  async #copy(goal: Protected, name: string, hash: string): Promise<string> {
    const [path, copy] = [resolve(this.#cwd, name), this.#copyOf(goal, name, hash)];
    if ((await hashFile(copy)) === hash) return copy;
    if ((await stat(path)).size > LARGEST_COPY_BYTES) throw new Error("it is over 100 MB");
    await mkdir(dirname(copy), { recursive: true, mode: 0o700 });
    await copyFile(path, copy, constants.COPYFILE_FICLONE);
    return copy;
  }

  #copyOf(goal: Protected, name: string, hash: string): string {
    return this.#file(goal, `${hashText(name + hash).slice(0, 10)}.${basename(name).slice(-60)}`);
  }

  #file({ id }: Protected, name: string): string {
    return join(this.#store.folder(id).path, "protected", name);
  }

  async #hash(name: string): Promise<string> {
    const path = resolve(this.#cwd, name);
    const stats = await stat(path, { bigint: true }).catch(() => undefined);
    // No program can set a file's ctime back.
    const stamp = `${stats?.ino} ${stats?.size} ${stats?.ctimeNs}`;
    const known = this.#hashes.get(name);
    if (known?.stamp === stamp) return known.hash;
    const hash = (await hashFile(path)) ?? GONE;
    // A second write within the same tick of the file system's clock would leave the stamp as it is.
    const age = performance.timeOrigin + performance.now() - Number(stats?.ctimeMs);
    if (age > 2000) this.#hashes.set(name, { stamp, hash });
    return hash;
  }

  #read(goal: Protected): Authorship {
    try {
      const authorship: unknown =
        this.#unsaved.get(goal.id) ?? JSON.parse(readFileSync(this.#file(goal, "history.json"), "utf8"));
      if (Check(Authorship, authorship)) return authorship;
    } catch {}
    // Version 0.2 kept none, so nobody knows who made the changes so far.
    return { adopted: {}, changed: {}, inToolCall: true };
  }

  #save(goal: Protected, authorship: Authorship): void {
    try {
      this.#store.folder(goal.id).file("");
      saveFile(this.#file(goal, "history.json"), JSON.stringify(authorship));
      this.#unsaved.delete(goal.id);
    } catch {
      this.#unsaved.set(goal.id, authorship);
    }
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    return (this.#queue = this.#queue.then(work, work)) as Promise<T>;
  }
}

/** Where patterns overlap, the earliest record counts. */
function originals({ baseline }: Protected, { adopted }: Authorship): Hashes {
  const recorded = (baseline?.protected ?? []).toReversed().flatMap(({ files }) => Object.entries(files));
  const current = recorded.map(([name, hash]) => [name, Object.hasOwn(adopted, name) ? adopted[name] : hash]);
  return Object.fromEntries(current.filter(([, hash]) => hash !== GONE)) as Hashes;
}
