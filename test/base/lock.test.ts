import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { hostname, tmpdir, uptime } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { lockHolder, takeLock } from "../../src/base/lock.ts";

const LIVING = process.ppid;
const DEAD = spawnSync("true").pid;
const OTHER = "0123456789ab";

function newFolder() {
  const folder = mkdtempSync(join(tmpdir(), "locks-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** A folder with another process's lock, which is like one of ours but for what is given. */
function lockedBy({ pid, host = hostname(), machine, boot, released, beforeBoot }: any) {
  const folder = newFolder();
  const lock = takeLock(folder, "goal");
  const [, , subject, , marks] = readdirSync(folder)[0].split(".");
  lock.release();
  const [random, ownMachine, ownBoot] = marks.split("_");
  const theirs = released ? random : [random, machine ?? ownMachine, boot ?? ownBoot].join("_");
  const file = join(folder, `.sidekicks.${subject}.${pid}.${theirs}.${encodeURIComponent(host)}`);
  writeFileSync(file, "");
  if (beforeBoot) utimesSync(file, 0, Date.now() / 1000 - uptime() - 3600);
  return folder;
}

test("a subject has one holder until it is released, and leaves no file", () => {
  const folder = newFolder();
  const first = takeLock(folder, "goal");
  expect(takeLock(folder, "goal").holder.pid).toBe(process.pid);
  expect(lockHolder(folder, "another goal")).toBeUndefined();
  first.release();
  expect(readdirSync(folder)).toEqual([]);
  expect(takeLock(folder, "goal").ok).toBe(true);
  expect(lockHolder(join(folder, "missing"), "goal")).toBeUndefined();
});

test.each([
  ["a dead process", { pid: DEAD }],
  ["a dead process under the host's earlier name", { pid: DEAD, host: "cafe.local" }],
  ["before a restart, whose number another process has now", { pid: LIVING, boot: OTHER, beforeBoot: true }],
  ["before a restart and a new name", { pid: LIVING, host: "cafe.local", boot: OTHER, beforeBoot: true }],
  ["a dead 0.2.0", { pid: DEAD, released: true }],
  ["0.2.0 before a restart", { pid: LIVING, released: true, beforeBoot: true }],
])("a lock from %s is removed", (_name, lock) => {
  const folder = lockedBy(lock);
  expect(lockHolder(folder, "goal")).toBeUndefined();
  expect(readdirSync(folder)).toEqual([]);
});

test.each([
  ["a living process under the host's earlier name", { pid: LIVING, host: "cafe.local" }, `(process ${LIVING})`],
  ["a living 0.2.0", { pid: LIVING, released: true }, `(process ${LIVING})`],
  ["another machine", { pid: DEAD, host: "far", machine: OTHER, beforeBoot: true }, "on far; if it has ended"],
  ["a copy of this machine", { pid: DEAD, host: "far", boot: OTHER }, "on far; if it has ended"],
  ["0.2.0 on another host", { pid: DEAD, host: "far", released: true }, "on far; if it has ended"],
])("a lock from %s holds", (_name, lock, label) => {
  expect(takeLock(lockedBy(lock), "goal").holder.label).toContain(label);
});
