// `pi -c` continues the session file that was modified last, even one with no message (Pi 0.99.1 to 1.10.0).
import { utimesSync } from "node:fs";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";

/** Makes `pi -c` prefer every other session, until this one is written to again. */
export function backdate({ sessionManager }: ExtensionContext): void {
  try {
    utimesSync(sessionManager.getSessionFile() ?? "", new Date(), 0);
  } catch {
    // There is no file to continue, or it is not ours to change.
  }
}
