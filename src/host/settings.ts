// Pi's settings.json, for Pi 0.99.1 to 1.11.0. Pi gives an extension the merged settings, and no way to save one.
import { accessSync, constants, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import {
  type ExtensionAPI,
  type ExtensionContext,
  getAgentDir,
  SettingsManager,
} from "@earendil-works/pi-coding-agent";
import { saveFile } from "../base/save-file.ts";
import { type Edit, editSettings } from "../base/settings/edit.ts";
import { type Read, readBlock, type Setting, type SettingsFiles } from "../base/settings/schema.ts";
import { errorText } from "../base/text/plain.ts";

/** `problem` is a full message for the user. */
export type Saved = { kind: "saved" } | { kind: "failed"; problem: string };

interface Storage {
  withLock(scope: "global", change: (present: string | undefined) => string | undefined): void;
}

/** The lock of a Pi that was killed lapses after about 11 seconds. */
const LOCK_WAIT_MS = 15_000;
const LOCK_RETRY_MS = 500;

/** Reads one block of the settings in force: the global ones, under those of a trusted project. */
export function readSettings<T>(pi: ExtensionAPI, name: string, setting: Setting<T>): Read<T> {
  return readBlock(pi.getSettings(), name, setting);
}

/** The two files apart, as they are on disk now. Read `global` for what no project may set. */
export function settingsFiles(ctx: ExtensionContext): SettingsFiles {
  const manager = SettingsManager.create(ctx.cwd, getAgentDir(), { projectTrusted: ctx.isProjectTrusted() });
  const files = { global: manager.getGlobalSettings(), project: manager.getProjectSettings() };
  const failure = manager.drainErrors().find(({ scope }) => scope === "global");
  if (!failure) return files;
  const path = join(getAgentDir(), "settings.json");
  return { ...files, unreadable: { path, cause: errorText(failure.error), mayHold: (key) => mayHold(path, key) } };
}

function mayHold(path: string, key: string): boolean {
  try {
    // In UTF-16, which Pi cannot read, a zero byte stands beside each letter.
    return readFileSync(path, "utf8").replaceAll("\0", "").toLowerCase().includes(key.toLowerCase());
  } catch {
    return true;
  }
}

/** Edits the global settings under Pi's own lock. Pi itself sees the change at the next /reload. */
export async function saveSettings(edits: readonly Edit[]): Promise<Saved> {
  const path = join(getAgentDir(), "settings.json");
  const failed = (reason: string): Saved => ({ kind: "failed", problem: `${path} is unchanged: ${reason}` });
  const manager = SettingsManager.create(getAgentDir(), getAgentDir(), { projectTrusted: false });
  const { storage } = manager as unknown as { storage?: Partial<Storage> };
  if (!storage?.withLock) return failed("this Pi does not share its lock on the file. Edit the file yourself.");
  for (const deadline = Date.now() + LOCK_WAIT_MS; Date.now() < deadline; await sleep(LOCK_RETRY_MS)) {
    try {
      storage.withLock("global", (present) => {
        if (present === undefined) return editSettings("", edits);
        // Pi would write in place, which cuts the file on a full disk. A rename would replace a read-only one.
        accessSync(path, constants.W_OK);
        saveFile(path, editSettings(new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path)), edits));
        return undefined;
      });
      return { kind: "saved" };
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ELOCKED") {
        return failed(`${errorText(error)}. Fix the file, then try again.`);
      }
    }
  }
  return failed("another Pi keeps it locked. Try again.");
}
