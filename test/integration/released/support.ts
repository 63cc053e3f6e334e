import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { releasedSession } from "../../fixtures/released.ts";
import { usePi } from "../../support/harness.ts";
import { call } from "../../support/model-server.ts";
import { untilNotice } from "../../support/notices.ts";
import type { PiSession } from "../../support/pi-session.ts";

export const complete = call("update_goal", { status: "complete" });

/** Opens a session of this release, which must cost no request and leave what is stored as it is. */
export const opener =
  (release: string) =>
  async (name: string, options: Parameters<typeof usePi>[0] = {}) => {
    const { workspace, server, restart } = await usePi(options);
    const file = releasedSession(workspace, name, release);
    const stored = () => readFileSync(file, "utf8");
    const released = stored();
    const pi = await restart(file);
    await pi.idle();
    expect(server.requests).toEqual([]);
    expect(stored().slice(0, released.length)).toBe(released);
    return { pi, server, stored, workspace, restart };
  };

/** Submits a line, and returns the first notice from then on that matches. */
export async function told(pi: PiSession, line: string, expected = /./) {
  const seen = pi.notices.length;
  await pi.submit(line);
  const notice = await untilNotice(pi, expected, seen);
  await pi.idle();
  return notice;
}
