import { expect, test } from "vitest";
import { usePi } from "../../support/harness.ts";
import { startRpc } from "../../support/pi-process.ts";
import { until } from "../../support/until.ts";
import { takeFolderAway } from "../host/support.ts";
import { fileText, sides } from "./support.ts";

test("an empty reply to /btw is said to be empty", async () => {
  const { pi } = await usePi({ script: () => ({ thinking: "Hmm." }) });
  await pi.send("/btw Why?");
  await expect.poll(() => pi.notices.at(-1)).toContain("reply was empty");
});

test("a second Pi that only looked at a session which begins with a side thread writes nothing as it quits", async () => {
  const { pi, workspace } = await usePi({ script: sides() });
  await pi.send("/qq Why?");
  const second = await startRpc(workspace, ["--session", pi.session.sessionFile!]);
  await until(() => second.notices().some((notice) => notice.includes("ends in a side thread")));
  const before = fileText(pi);
  second.child.stdin.end();
  await second.exited;
  expect(fileText(pi)).toBe(before);
});

test("a thread that waits for the disk is not deleted from under a compaction", async () => {
  const summary = Promise.withResolvers<void>();
  const { pi, server } = await usePi({
    script: (request) => (request.tools.length === 0 ? { text: "Summary.", until: summary.promise } : sides()(request)),
    settings: { compaction: { keepRecentTokens: 1 } },
  });
  for (const line of ["hello", "/qq SECRET"]) await pi.send(line);
  const bringBack = takeFolderAway(pi);
  await pi.send("/nvm");
  const compaction = pi.session.compact();
  await until(() => server.requests.length > 2);
  bringBack();
  await pi.clock.advance(10_000);
  summary.resolve();
  await compaction;
  expect(fileText(pi)).toContain("SECRET");
});
