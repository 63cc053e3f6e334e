import { renameSync } from "node:fs";
import { dirname } from "node:path";
import { createSuite } from "../../../src/host/session/create.ts";
import { usePi } from "../../support/harness.ts";

/** Pi with the host layer and no system. `host.suite` is that of the newest session. */
export async function useHost({ setUp = (_suite) => {}, extensions = [] as any[], ...options } = {}) {
  const host = { suite: undefined as any };
  const load = (pi) => setUp((host.suite = createSuite(pi, {} as never, globalThis.sidekicksTestClock)("toy")));
  return { ...(await usePi({ ...options, bare: true, extensions: [load, ...extensions] })), host };
}

/** Moves the session's folder away, and returns the function that brings it back. */
export function takeFolderAway(pi) {
  const folder = dirname(pi.session.sessionFile);
  renameSync(folder, `${folder}.away`);
  return () => renameSync(`${folder}.away`, folder);
}
