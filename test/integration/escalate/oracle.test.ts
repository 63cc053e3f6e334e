import { renameSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { useWorkspace } from "../../support/harness.ts";
import { call, extendsRequest, forever, inTurn } from "../../support/model-server.ts";
import { runPi, startRpc } from "../../support/pi-process.ts";
import { writeFiles } from "../../support/workspace.ts";
import { askOracle, mainCalls, oracleOptions, storedReports, useOracle, useOracleAlone } from "./support.ts";

const NO_CODEMODE = { defaultTools: undefined };
const reportsIn = (request) => request.messages.filter(({ text }) => text.includes("<report>\nREPORT\n</report>"));

test("/oracle needs no codemode and no main request, passes mentions as pointers, and joins as one message", async () => {
  const { pi, server } = await useOracle({ settings: NO_CODEMODE, main: () => "hi" });
  await pi.send("hello");
  expect(await askOracle(pi, "is @src/cart.ts right?")).toBe("REPORT");
  await pi.idle();
  expect(server.requests.map(({ model }) => model)).toEqual(["main", "oracle"]);
  expect(server.requests[1].last.text).toMatch(/is @src\/cart.ts right\?.*<paths>\nsrc\/cart.ts\n<\/paths>$/s);
  expect(server.requests[1].raw).not.toContain("PRIVATE_EVIDENCE");
  await pi.send("and?");
  expect(reportsIn(server.requests[2])).toHaveLength(1);
  expect(extendsRequest(server.requests[0], server.requests[2])).toBe(true);
});

test("as the first thing in a session, it leaves the main model its system prompt", async () => {
  const { pi, server } = await useOracle({ main: () => "hi" });
  await askOracle(pi);
  await pi.send("and?");
  await pi.send("more");
  const [first, second] = server.to("main");
  expect(first.system).toContain("coding");
  expect(reportsIn(first)).toHaveLength(1);
  expect(extendsRequest(first, second)).toBe(true);
});

test.each([
  ["its last turn", { text: "done" }, 1],
  ["a turn with tools", call("read", { path: "src/cart.ts" }), 2],
])("while the main agent is busy with %s, the report shows at once and joins after it", async (_name, reply, turns) => {
  const gate = Promise.withResolvers<void>();
  const { pi, server } = await useOracle({ main: inTurn({ ...reply, until: gate.promise }, "done") });
  const work = pi.submit("work");
  await expect.poll(() => server.requests).toHaveLength(1);
  expect(await askOracle(pi)).toBe("REPORT");
  gate.resolve();
  await work;
  await pi.idle();
  expect(server.to("main")).toHaveLength(turns);
  await pi.send("and?");
  const main = server.to("main");
  expect(main.slice(1).map((request) => reportsIn(request).length)).toEqual(Array(turns).fill(1));
  expect(main.slice(1).every((request, index) => extendsRequest(main[index], request))).toBe(true);
  const shown = pi.branch().filter((entry) => entry.customType === "sidekicks:oracle" && entry.display !== false);
  expect(shown).toHaveLength(1);
});

test("in a side thread /escalate refuses, and a report from /oracle joins only when the thread closes", async () => {
  const { pi, server, coordinator } = await useOracleAlone({ main: () => "hi" });
  const closeThread = coordinator.hold();
  await pi.send("/escalate check");
  expect(pi.notices).toEqual([expect.stringContaining("A side thread is open")]);
  expect(await askOracle(pi)).toBe("REPORT");
  expect(pi.session.messages).toEqual([]);
  closeThread();
  await pi.idle();
  expect(pi.session.messages).toMatchObject([{ role: "custom" }]);
  expect(storedReports(pi)).toHaveLength(1);
  expect(server.to("main")).toEqual([]);
});

test("a report outlives the dismissal of the /qq thread that it arrived in, and so does its cost", async () => {
  const { pi, server, workspace } = await useOracle({ main: () => "hi" });
  await pi.send("hello");
  await pi.send("/qq ASIDE");
  await askOracle(pi);
  await pi.send("/nvm");
  await pi.send("and?");
  const last = server.requests.at(-1)!;
  expect(last.raw).not.toContain("ASIDE");
  expect(reportsIn(last)).toHaveLength(1);
  expect(extendsRequest(server.requests[0], last)).toBe(true);
  expect(pi.cost()).toBeCloseTo(workspace.bill(), 9);
});

test.each([
  [["/qq one", "/sub"], ["/nvm"]],
  [["/qq one"], ["/merge"]],
])("after %j, /oracle and %j there is one report card", async (before, after) => {
  const { pi } = await useOracle({ main: () => "hi" });
  for (const line of ["hello", ...before]) await pi.send(line);
  await askOracle(pi);
  for (const line of after) await pi.send(line);
  expect(storedReports(pi)).toHaveLength(1);
});

test.each(["/oracle", "/escalate"])(
  "a disk that fails as %s ends costs one error line, and no report",
  async (command) => {
    const gate = Promise.withResolvers<void>();
    const { pi, server, workspace } = await useOracle({
      main: inTurn("hi", mainCalls()),
      oracle: () => ({ text: "REPORT", until: gate.promise }),
    });
    await pi.send("hello");
    await pi.submit(`${command} check`);
    await expect.poll(() => server.to("oracle")).toHaveLength(1);
    const folder = dirname(pi.session.sessionFile!);
    renameSync(folder, `${folder}-away`);
    const push = pi.notices.push.bind(pi.notices);
    // Under /escalate, the disk is back before Pi's own next write.
    pi.notices.push = (text) => {
      if (command === "/escalate" && text.includes("Could not write")) renameSync(`${folder}-away`, folder);
      return push(text);
    };
    gate.resolve();
    await expect.poll(() => pi.notices).toContain("REPORT");
    await pi.idle();
    if (command === "/oracle") renameSync(`${folder}-away`, folder);
    await pi.clock.advance(10_000);
    expect(pi.notices.filter((notice) => notice.includes("Could not write"))).toHaveLength(1);
    expect(storedReports(pi)).toMatchObject([{ answer: "REPORT" }]);
    expect(pi.cost()).toBeCloseTo(workspace.bill(), 9);
  },
);

test("one investigation runs at a time, shows its progress, and stops on /oracle cancel", async () => {
  const { pi, server } = await useOracle({ oracle: inTurn(call("ls"), { until: forever }, "REPORT") });
  expect(await askOracle(pi, "")).toContain("Say what to investigate");
  expect(await askOracle(pi, "cancel")).toBe("The oracle is not investigating.");
  await pi.submit("/oracle check");
  await expect.poll(() => server.requests).toHaveLength(2);
  expect(pi.statuses.get("sidekicks:oracle")).toMatch(
    /^Oracle scripted\/oracle · requests 2\/12 · tools 1\/24 · .+ · \$0/,
  );
  for (const line of ["/oracle again", "/escalate again"]) {
    await pi.submit(line);
    expect(pi.notices.at(-1)).toContain("already investigating");
  }
  expect(await askOracle(pi, "cancel")).toMatch(/^The investigation was cancelled. What it has read is kept/);
  expect(pi.statuses.get("sidekicks:oracle")).toBeUndefined();
  expect(pi.branch().filter(({ type }) => type.startsWith("custom"))).toEqual([]);
  expect(await askOracle(pi, "cancel orders: is that safe?")).toBe("REPORT");
});

test("/oracle does not take the place of an /escalate that is being prepared", async () => {
  const { pi, server } = await useOracle({ main: () => ({ until: forever }) });
  await pi.submit("/escalate check");
  expect(await askOracle(pi)).toContain("/escalate is about to consult the oracle");
  expect(server.to("oracle")).toEqual([]);
});

test("an RPC client gets the report although the main model says only ok", async () => {
  const rpc = await startRpc(await useWorkspace(oracleOptions()));
  await rpc.run("/escalate check");
  expect(rpc.notices()).toEqual(["Oracle: investigating with scripted/oracle · thinking high", "REPORT"]);
  expect(rpc.errors()).toEqual([]);
});

test("pi -p prints the report alone, and exits non-zero without one", async () => {
  const workspace = await useWorkspace(
    oracleOptions({ oracle: inTurn("REPORT", "\x1b[2J#\tREPORT", { status: 400 }) }),
  );
  expect(await runPi(workspace, ["-p", "/escalate check"])).toEqual({ code: 0, stdout: "ok\n", stderr: "REPORT\n" });
  expect(await runPi(workspace, ["-c", "-p", "/oracle check"])).toEqual({ code: 0, stdout: "#\tREPORT\n", stderr: "" });
  expect(await runPi(workspace, ["-p", "/oracle check"])).toEqual({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining("HTTP 400"),
  });
});

test("a --tools list that names codemode but not escalate is refused with a fix that works", async () => {
  const workspace = await useWorkspace(oracleOptions());
  const { code, stderr } = await runPi(workspace, ["--tools", "read,codemode", "-p", "/escalate check"]);
  expect([code, workspace.server.requests]).toEqual([1, []]);
  expect(stderr).toContain("started without escalate");
  const advised = /--tools (\S+)/.exec(stderr)![1];
  expect(await runPi(workspace, ["--tools", advised, "-p", "/escalate check"])).toMatchObject({ stderr: "REPORT\n" });
});

test("/sidekicks finds inactive codemode, a missing or invalid oracle, and missing search programs", async () => {
  const { pi, workspace } = await useOracle({ settings: NO_CODEMODE, agentFiles: {} });
  // The harness restores the environment.
  process.env.PATH = "";
  await pi.send("/sidekicks");
  for (const part of [
    "escalate: no oracle",
    "codemode tool",
    "No oracle model is set",
    "rg is missing",
    "fd is missing",
  ]) {
    expect(pi.notices.at(-1)).toContain(part);
  }
  writeFiles(workspace.agentDir, { "pi-escalate.json": '{"model": "a/b"}' });
  await pi.send("/sidekicks");
  expect(pi.notices.at(-1)).toMatch(/escalate: invalid oracle.*pi-escalate.json: Pi has no model "a\/b"/s);
});

test("a lone word that belongs to the other command consults nobody", async () => {
  const { pi, server } = await useOracle();
  expect(await askOracle(pi, "set")).toContain("/escalate set");
  expect(await askOracle(pi, "Stop")).toBe("The oracle is not investigating.");
  await pi.submit("/escalate cancel");
  expect(pi.notices.at(-1)).toContain("/oracle cancel");
  expect(server.requests).toEqual([]);
});

test("a request that the end of its session cancels goes back to the editor", async () => {
  const workspace = await useWorkspace(oracleOptions({ oracle: () => ({ until: forever }) }));
  const pi = await startRpc(workspace);
  await pi.prompt("/oracle check");
  await expect.poll(() => workspace.server.requests).toHaveLength(1);
  await pi.request({ type: "new_session" });
  expect(pi.events).toContainEqual(expect.objectContaining({ method: "set_editor_text", text: "/oracle check" }));
});
