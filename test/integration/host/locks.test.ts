import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { call, inTurn } from "../../support/model-server.ts";
import { useWorkspace } from "../../support/harness.ts";
import { until } from "../../support/until.ts";
import { runPi, startRpc } from "../../support/pi-process.ts";
import { useHost } from "./support.ts";

test("a second Pi is seen while it lives, asleep too, and what it wrote is noticed", async () => {
  const { pi, host, workspace } = await useHost();
  await pi.send("hello");
  const { locks } = host.suite.session;
  const file = pi.session.sessionFile!;
  expect([locks.otherPi(), locks.isBehindFile()]).toEqual([undefined, false]);
  const second = await startRpc(workspace, ["--session", file]);
  await second.run("hello from the second");
  second.child.kill("SIGSTOP");
  await pi.advance(3_600_000);
  expect(locks.otherPi()?.label).toBe(`another Pi (process ${second.child.pid})`);
  await second.kill();
  expect([locks.otherPi(), locks.isBehindFile()]).toEqual([undefined, true]);
  await pi.stop();
  expect(readdirSync(dirname(file))).toHaveLength(1);
});

test.runIf(process.platform === "linux")(
  "a killed owner's lock is free before its parent has waited for it",
  async () => {
    const { pi, host } = await useHost();
    await pi.send("hello");
    const { locks } = host.suite.session;
    const parent = spawn("sh", ["-c", "sleep 600 & echo $!; exec sleep 600"]);
    onTestFinished(() => void parent.kill());
    const owner = Number(await once(parent.stdout, "data"));
    const folder = dirname(pi.session.sessionFile!);
    const own = readdirSync(folder).find((name) => name.startsWith(".sidekicks."))!;
    writeFileSync(`${folder}/${own.replace(`.${process.pid}.`, `.${owner}.`)}`, "");
    expect(locks.otherPi()?.pid).toBe(owner);
    process.kill(owner, "SIGKILL");
    await expect.poll(() => locks.otherPi()).toBeUndefined();
  },
);

test("a lock from another host holds, and its message names the file to delete", async () => {
  const { pi, host } = await useHost();
  await pi.send("hello");
  const folder = dirname(pi.session.sessionFile!);
  const name = readdirSync(folder).find((each) => each.startsWith(".sidekicks."))!;
  const foreign = `${folder}/${name.split(".").slice(0, 4).join(".")}.0123456789ab.laptop.local`;
  writeFileSync(foreign, "");
  expect(host.suite.session.locks.otherPi().label).toContain(`on laptop.local; if it has ended, delete ${foreign}`);
});

test("a killed Pi's goal resumes after the host's name has changed", async () => {
  const never = { text: "", until: new Promise(() => {}) };
  const script = inTurn(call("ls"), never, call("update_goal", { status: "complete" }), "Done.");
  const workspace = await useWorkspace({ script });
  const killed = await startRpc(workspace);
  await killed.prompt("/goal port it");
  await until(() => workspace.server.requests.length === 2);
  await killed.kill();
  const locks = readdirSync(workspace.home, { recursive: true, encoding: "utf8" }).filter((path) =>
    path.includes("/.sidekicks."),
  );
  expect(locks).not.toEqual([]);
  for (const lock of locks) renameSync(join(workspace.home, lock), join(workspace.home, `${lock}.other-network`));
  const { code } = await runPi(workspace, ["--continue", "-p", "/goal resume"]);
  expect([code, workspace.server.requests.length]).toEqual([0, 4]);
});
