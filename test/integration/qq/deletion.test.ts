import fs, { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { expect, onTestFinished, test, vi } from "vitest";
import { usePi } from "../../support/harness.ts";
import { extendsRequest } from "../../support/model-server.ts";
import { startRpc } from "../../support/pi-process.ts";
import { fileText, otherExtension, sides, status, texts } from "./support.ts";

const customData = (pi) => pi.branch().flatMap(({ customType, data }) => (customType === "other:state" ? data : []));
const rewoundNotices = (pi) => pi.notices.filter((notice) => notice.includes("rewound, not deleted"));

function fillDisk() {
  const spy = vi.spyOn(fs, "renameSync").mockImplementation(() => {
    throw new Error("ENOSPC: no space left on device");
  });
  onTestFinished(() => spy.mockRestore());
}

test.each([
  ["deleted", () => {}],
  ["rewound", fillDisk],
])("what others added during a thread outlives it when it is %s", async (outcome, prepare) => {
  const seen: unknown[] = [];
  const other = otherExtension((api) =>
    api.on(
      "session_tree",
      (_event, ctx) => void seen.push(customData({ branch: () => ctx.sessionManager.getBranch() })),
    ),
  );
  const { pi, server, workspace, restart } = await usePi({ script: sides(), extensions: [other.factory] });
  await pi.send("hello");
  const labelled = pi.branch().at(-1).id;
  await pi.send("/qq SECRET");
  other.api.setSessionName("named meanwhile");
  other.api.setLabel(labelled, "labelled meanwhile");
  other.api.setLabel(pi.branch().findLast(({ message }) => message).id, "on the side answer");
  other.api.appendEntry("other:state", 1);
  await pi.send("/btw what?");
  await pi.send("/qq SECRET too");
  await pi.session.setModel(pi.session.modelRuntime.getModel("scripted", "oracle")!);
  pi.session.setThinkingLevel("high");
  other.api.appendEntry("other:state", 2);
  other.api.sendMessage({ customType: "other", content: "a note", display: true });

  const reopened = await restart();
  expect(status(reopened)).toBe("qq · thread · no tools");
  prepare();
  await reopened.send("/nvm");
  expect(fileText(reopened).includes("SECRET")).toBe(outcome === "rewound");
  expect(seen).toEqual([[1, 2]]);

  const last = await restart();
  expect(status(last)).toBeUndefined();
  expect(last.session.sessionName).toBe("named meanwhile");
  expect(last.session.sessionManager.getLabel(labelled)).toBe("labelled meanwhile");
  expect([last.session.model!.id, last.session.thinkingLevel]).toEqual(["oracle", "high"]);
  expect(customData(last)).toEqual([1, 2]);
  await last.send("next");
  expect(texts(server.requests.at(-1)!)).toEqual(["hello", "main answer", "a note", "next"]);
  expect(last.cost()).toBeCloseTo(workspace.bill(), 10);
});

test("the user's other branches stay, byte for byte", async () => {
  const { pi, server } = await usePi({ script: sides() });
  await pi.send("hello");
  const fork = pi.branch().at(-1).id;
  await pi.send("one way");
  await pi.session.navigateTree(fork);
  const before = fileText(pi);
  await pi.send("/qq SECRET");
  await pi.send("/nvm");
  expect(fileText(pi).startsWith(before)).toBe(true);
  expect(fileText(pi)).not.toContain("SECRET");
  await pi.send("another way");
  expect(texts(server.requests.at(-1)!)).toEqual(["hello", "main answer", "another way"]);
});

test("a thread that another branch grows out of is rewound, and that branch stays whole", async () => {
  const { pi, restart } = await usePi({ script: sides() });
  await pi.send("/qq one");
  const answer = pi.branch().at(-1).id;
  await pi.send("my own branch");
  const before = fileText(pi);
  await pi.session.navigateTree(answer);
  pi.session.setSessionName("moves the saved leaf");
  const again = await restart();
  await again.send("/nvm");
  expect(rewoundNotices(again)).toEqual([expect.stringContaining("another branch grows out of it")]);
  expect(fileText(again).startsWith(before)).toBe(true);
});

const foreign = { type: "custom", customType: "foreign", id: "foreign1", parentId: null, timestamp: "2026-01-01" };

test.each([
  ["another process has changed", (file) => appendFileSync(file, `${JSON.stringify(foreign)}\n`)],
  ["unknown format", (file) => writeFileSync(file, readFileSync(file, "utf8").replace('"version":3', '"version":4'))],
  ["could not be rewritten (ENOSPC", fillDisk],
])("with %j it rewinds, says so once, and the thread does not return", async (reason, spoil) => {
  const { pi: first, server, restart } = await usePi({ script: sides() });
  await first.send("hello");
  const file = first.session.sessionFile!;
  if (reason === "unknown format") spoil(file);
  const pi = await restart();
  for (const question of ["/qq SECRET", "/qq SECRET again"]) {
    await pi.send(question);
    if (reason !== "unknown format") spoil(file);
    const before = fileText(pi);
    await pi.send("/nvm");
    expect(fileText(pi).startsWith(before)).toBe(true);
  }
  expect(rewoundNotices(pi)).toEqual([expect.stringContaining(reason)]);
  await (await restart()).send("next");
  expect(texts(server.requests.at(-1)!)).toEqual(["hello", "main answer", "next"]);
});

test("when not even a rewind can be stored, the thread stays and /nvm works later", async () => {
  const { pi } = await usePi({ script: sides() });
  await pi.send("/qq SECRET");
  const file = pi.session.sessionFile!;
  fs.renameSync(file, `${file}.away`);
  fs.mkdirSync(file);
  await pi.send("/nvm");
  expect(pi.notices.at(-1)).toMatch(/could not be dropped \(EISDIR.*\/nvm tries again/);
  expect(status(pi)).toBe("qq · thread · no tools");
  fs.rmdirSync(file);
  fs.renameSync(`${file}.away`, file);
  await pi.send("/nvm");
  expect(fileText(pi)).not.toContain("SECRET");
});

test("an extension that cancels navigation cannot keep a dismissed thread in the context", async () => {
  const other = otherExtension((api) => api.on("session_before_tree", () => ({ cancel: true })));
  const { pi, server } = await usePi({ script: sides(), extensions: [other.factory] });
  await pi.send("/qq SECRET");
  await pi.send("/nvm");
  await pi.send("hello");
  expect(server.requests[1].system).toBe(server.requests[0].system);
  expect(texts(server.requests[1])).toEqual(["hello"]);
  expect(fileText(pi)).not.toMatch(/SECRET|custom_message/);
});

test("context added for the side question goes with it, and a message left for the next turn still arrives", async () => {
  const other = otherExtension((api) =>
    api.on("before_agent_start", ({ prompt }) => ({
      message: { customType: "search", content: `results for ${prompt}`, display: false },
    })),
  );
  const { pi, server } = await usePi({ script: sides(), extensions: [other.factory] });
  await pi.send("hello");
  other.api.sendMessage(
    { customType: "other", content: "for the next turn", display: false },
    { deliverAs: "nextTurn" },
  );
  await pi.idle();
  await pi.send("/qq SECRET");
  await pi.send("/nvm");
  await pi.send("next");
  expect(texts(server.requests[2]).slice(3)).toEqual(["next", "for the next turn", "results for next"]);
  expect(extendsRequest(server.requests[0], server.requests[2])).toBe(true);
  expect(fileText(pi)).not.toContain("SECRET");
});

test.each([
  ["deleted", () => {}],
  ["rewound", fillDisk],
])("the output of a shell command stays when its thread is %s", async (outcome, prepare) => {
  const { pi, restart, server } = await usePi({ script: sides() });
  await pi.send("/qq SECRET");
  await pi.session.executeBash("echo TEST-OUTPUT");
  const again = await restart();
  prepare();
  await again.send("/nvm");
  await again.send("next");
  expect(server.requests[1].raw).toContain("TEST-OUTPUT");
  expect(server.requests[1].raw).not.toContain("SECRET");
  expect(fileText(again).includes("SECRET")).toBe(outcome === "rewound");
});

test("while a second Pi has the session open the thread is rewound, and what that Pi adds keeps its history", async () => {
  const { pi, server, workspace, restart } = await usePi({ script: sides() });
  await pi.send("hello");
  await pi.send("/qq SECRET");
  const second = await startRpc(workspace, ["--session", pi.session.sessionFile!]);
  await pi.send("/nvm");
  expect(rewoundNotices(pi)).toEqual([expect.stringContaining("has this session open")]);
  await second.run("from the second");
  await second.kill();

  const again = await restart();
  await again.send("/qq LATER");
  expect(texts(server.requests.at(-1)!).slice(0, 2)).toEqual(["hello", "main answer"]);
  await again.send("/nvm");
  expect(fileText(again)).not.toContain("LATER");
});

test.each([
  ["is dismissed", sides(), ["/qq SECRET", "/nvm"]],
  ["fails", sides(() => ({ status: 400 })), ["/qq SECRET"]],
])("after a new session's only question %s, pi -c continues the session before", async (_name, script, lines) => {
  const { pi, workspace } = await usePi({ script });
  const continued = () =>
    SessionManager.continueRecent(workspace.cwd, pi.session.sessionManager.getSessionDir()).getSessionFile();
  await pi.send("hello");
  const real = pi.session.sessionFile;
  await pi.runtime.newSession();
  for (const line of lines) await pi.send(line);
  expect(continued()).toBe(real);
  pi.session.setThinkingLevel("high");
  await pi.runtime.newSession();
  expect(continued()).toBe(real);

  for (const line of [...lines, "a real prompt"]) await pi.send(line);
  const latest = pi.session.sessionFile;
  await pi.runtime.newSession();
  expect(continued()).toBe(latest);
});

test("a session that begins with a side question is named by the user's words, for as long as it holds them", async () => {
  const { pi, restart } = await usePi({ script: sides() });
  await pi.send("/qq why SECRET?");
  const again = await restart();
  expect(again.session.sessionName).toBe("qq: why SECRET?");
  await again.send("/nvm");
  expect(fileText(again)).not.toContain("SECRET");
  for (const line of ["/qqro and this?", "/merge", "/qq a later one", "/merge"]) await again.send(line);
  expect(again.session.sessionName).toBe("qqro: and this?");
});

const CACHED = { text: "main answer", usage: { input: 150_000, output: 5, cached: 149_000 } };

test.each([
  ["for as long as Pi would", "idle", CACHED, [], 6],
  ["until a refresh misses the cache", "idle", { ...CACHED, usage: { input: 150_000, output: 5 } }, [], 1],
  ["until the next prompt", "idle", CACHED, ["next"], 0],
  ["unless Pi's own warming is off", "off", CACHED, [], 0],
])(
  "after a dismissal the main request is kept in the cache %s",
  async (_name, cacheWarming, reply, lines, refreshes) => {
    const models = {
      main: { promptCache: { short: 300 }, cost: { input: 10, output: 50, cacheRead: 1, cacheWrite: 0 } },
    };
    const { pi, server } = await usePi({ script: sides(undefined, () => reply), models, settings: { cacheWarming } });
    for (const line of ["hello", "/qq SECRET", "/nvm", ...lines]) await pi.send(line);
    const before = server.requests.length;
    for (let step = 0; step < 9; step++) {
      await pi.clock.advance(270_000);
      await pi.idle();
    }
    const sent = server.requests
      .slice(before)
      .map(({ transcript, body }) => [transcript, body.max_completion_tokens ?? body.max_tokens]);
    expect(sent).toEqual(Array(refreshes).fill([server.requests[0].transcript, 1]));
  },
);
