import { expect, test } from "vitest";
import { usePi } from "../../support/harness.ts";
import { extendsRequest, forever, inTurn } from "../../support/model-server.ts";
import { readEntries } from "../../support/workspace.ts";
import { fileText, isSide, otherExtension, PIXEL, sides, status, texts } from "./support.ts";

test("/nvm deletes the whole thread, keeps its cost, and leaves the prompt cache whole", async () => {
  const { pi, server, workspace } = await usePi({ script: sides() });
  await pi.send("hello");
  const { sessionId } = pi.session;
  await pi.send("/qq SECRET one");
  expect(status(pi)).toBe("qq · thread · no tools");
  await pi.send("/sub");
  await pi.send("/qqro SECRET two");
  expect(status(pi)).toBe("qq · thread · read-only · depth 1");
  await pi.send("/nvm");
  expect(status(pi)).toBeUndefined();
  expect(fileText(pi)).not.toMatch(/SECRET|SIDE-ANSWER|fork/);
  expect(pi.session.messages.map(({ role }) => role)).toEqual(["system", "user", "assistant"]);
  await pi.send("next");

  const [first, one, two, next] = server.requests;
  expect(one.last.text).toMatch(/^qq: SECRET one\n\n\(.*no tools.*\)$/);
  expect([extendsRequest(first, one), extendsRequest(one, two), extendsRequest(first, next)]).toEqual([
    true,
    true,
    true,
  ]);
  expect(texts(next)).toEqual(["hello", "main answer", "next"]);
  expect(pi.session.sessionId).toBe(sessionId);
  expect(workspace.sessionFiles()).toHaveLength(1);
  expect(pi.cost()).toBeCloseTo(workspace.bill(), 10);
  await pi.send("/sidekicks");
  const spent = [one, two].reduce((sum, { billed }) => sum + billed!.input + billed!.output, 0);
  expect(readEntries(pi.session.sessionFile!).find(({ kind }) => kind === "sidekicks:qq").usage.totalTokens).toBe(
    spent,
  );
  expect(pi.notices.at(-1)).toMatch(/qq.*2 side answers to reopen.*\$0\.0\d+, [\d.]+k tokens/);
});

test.each([
  ["after a pause", (pi) => pi.send("/nvm")],
  ["at once", (pi) => pi.submit("/nvm")],
])("a prompt %s after a dismissed first turn has the system prompt and codemode", async (_name, dismiss) => {
  const { pi, server } = await usePi({ script: sides(), settings: { defaultTools: ["+codemode"] } });
  await pi.send("/qq SECRET");
  await dismiss(pi);
  await pi.send("hello");
  await pi.send("again");
  const [side, hello, again] = server.requests;
  expect(hello.tools).toContain("codemode");
  expect(hello.transcript.slice(0, 2)).toEqual(side.transcript.slice(0, 2));
  expect(texts(hello)).toEqual(["hello"]);
  expect(extendsRequest(hello, again)).toBe(true);
  expect(fileText(pi)).not.toMatch(/SECRET|custom_message/);
});

test("a tool switched on since the last main turn stays on after a dismissal", async () => {
  const { pi, server } = await usePi({ script: sides() });
  await pi.send("hello");
  pi.session.setActiveToolsByName([...pi.session.getActiveToolNames(), "codemode"]);
  await pi.send("/qq SECRET");
  await pi.send("/nvm");
  await pi.send("next");
  expect(server.requests[2].tools).toContain("codemode");
});

test.each([
  ["/merge", ["/merge", "next"]],
  ["an ordinary message", ["next"]],
  ["unknown slash text", ["/whatever"]],
])("%s keeps the thread for good", async (_name, lines) => {
  const { pi, server, restart } = await usePi({ script: sides() });
  await pi.send("/qq one");
  for (const line of lines) await pi.send(line);
  expect(status(pi)).toBeUndefined();
  await pi.send("/nvm");
  expect(texts(server.requests.at(-1)!)).toEqual(["qq: one", "SIDE-ANSWER", lines.at(-1), "main answer", "/nvm"]);
  expect(status(await restart())).toBeUndefined();
});

test("outside a thread its four commands are ordinary messages, and an empty question is refused", async () => {
  const { pi, server } = await usePi({ script: sides() });
  await pi.send("/qq  ");
  expect(pi.notices).toEqual(["Add a question: /qq <question>"]);
  const lines = ["/ro", "/sub", "/merge", "/nvm", "/nvm'"];
  for (const line of lines) await pi.send(line);
  expect(server.requests.map(({ last }) => last.text)).toEqual(lines);
});

test("a mistyped command is a follow-up, with its image, and the thread stays", async () => {
  const { pi, server } = await usePi({ script: sides() });
  await pi.send("/qq one");
  await pi.submit("/nvm'", { images: [PIXEL] });
  await expect.poll(() => pi.notices.filter((notice) => notice.includes("stays"))).toHaveLength(2);
  expect(pi.notices.join()).toContain("exactly /nvm");
  expect(texts(server.requests[1])).toEqual(["qq: one", "SIDE-ANSWER", "qq: /nvm'"]);
  expect(server.requests[1].raw).toContain("image_url");
  await pi.send("/nvm");
  expect(fileText(pi)).not.toContain("qq: ");
});

test("while a question is under way, text, commands and a second question are refused", async () => {
  const { promise, resolve } = Promise.withResolvers<void>();
  const { pi, server } = await usePi({ script: sides(() => ({ text: "SIDE-ANSWER", until: promise })) });
  await pi.submit("/qq one");
  await expect.poll(() => server.requests).toHaveLength(1);
  expect(status(pi)).toBe("qq · answering · no tools");
  for (const line of ["MARKER", "/nvm", "/merge", "/sub", "/qq two"])
    await pi.submit(line, { streamingBehavior: "steer" });
  await expect.poll(() => pi.notices.filter((notice) => notice.includes("still under way"))).toHaveLength(5);
  resolve();
  await pi.idle();
  expect(server.requests).toHaveLength(1);
  expect(status(pi)).toBe("qq · thread · no tools");
});

test("a question asked while Pi works waits for the run and the user's queued input", async () => {
  const { promise, resolve } = Promise.withResolvers<void>();
  const { pi, server } = await usePi({ script: sides(undefined, () => ({ text: "main answer", until: promise })) });
  void pi.submit("work");
  await expect.poll(() => server.requests).toHaveLength(1);
  await pi.submit("/qq one");
  await pi.submit("/qqro two");
  await pi.submit("more work", { streamingBehavior: "followUp" });
  expect(status(pi)).toBe("qq · queued · no tools");
  resolve();
  await expect.poll(() => status(pi)).toBe("qq · thread · no tools");
  expect(server.requests.map((request) => texts(request).at(-1))).toEqual(["work", "more work", "qq: one"]);
});

test("aborting the main run lets the queued question go", async () => {
  const { pi, server } = await usePi({ script: sides(undefined, () => ({ until: forever })) });
  void pi.submit("work");
  await expect.poll(() => server.requests).toHaveLength(1);
  await pi.submit("/qq one");
  await pi.session.abort();
  await expect.poll(() => status(pi)).toBe("qq · thread · no tools");
});

test.each([
  ["an error", { status: 500, text: "overloaded" }, /no answer\. .*overloaded/],
  ["an empty reply", { text: "" }, /no answer\. The reply was empty/],
])("%s rewinds that question alone, without a rewrite", async (_name, reply, notice) => {
  const { pi, server, restart, workspace } = await usePi({ script: sides(inTurn("first", reply, "third")) });
  await pi.send("/qq one");
  const before = fileText(pi);
  await pi.send("/qq FAILS");
  await expect.poll(() => pi.notices.at(-1)).toMatch(notice);
  expect(fileText(pi).startsWith(before)).toBe(true);
  const again = await restart();
  await again.send("/qq three");
  expect(texts(server.requests[2])).toEqual(["qq: one", "first", "qq: three"]);
  await again.send("/nvm");
  expect(fileText(again)).not.toMatch(/FAILS|qq: /);
  expect(again.cost()).toBeCloseTo(workspace.bill(), 10);
});

test("an answer that is stopped after some text stays to be read", async () => {
  const { pi } = await usePi({ script: () => ({ text: "half an answer", until: forever }) });
  await pi.submit("/qq one");
  await expect.poll(() => JSON.stringify(pi.events)).toContain("half an answer");
  await pi.session.abort();
  await expect.poll(() => status(pi)).toBe("qq · thread · no tools");
  expect(pi.notices).toContain("The side answer is incomplete. It was stopped.");
});

test("a side turn warns at 90% and never compacts; the next main turn does", async () => {
  const { pi, server } = await usePi({
    script: sides(
      () => ({ text: "SIDE-ANSWER", usage: { input: 195_000, output: 5 } }),
      inTurn({ text: "long ".repeat(200), usage: { input: 181_000, output: 5 } }, "main answer"),
    ),
    settings: { compaction: { keepRecentTokens: 1 } },
  });
  await pi.send("hello");
  await pi.send("/qq one");
  await pi.send("/qq two");
  expect(pi.notices[0]).toMatch(/^The context is 90% full/);
  expect(pi.events.some(({ type, aborted }) => type === "compaction_end" && aborted)).toBe(true);
  expect(server.requests.slice(1).every(isSide)).toBe(true);
  expect(fileText(pi)).not.toContain('"compaction"');
  await pi.send("next");
  expect(fileText(pi)).toContain('"compaction"');
});

test.each([
  ["/new", (pi) => pi.runtime.newSession(), false],
  ["/fork", (pi) => pi.runtime.fork(pi.branch().at(-1).id, { position: "at" }), true],
  ["/compact", (pi) => pi.session.compact(), true],
  ["/tree away from it", (pi) => pi.session.navigateTree(pi.branch().find(isAnswer).id), false],
  ["/tree within it", (pi) => pi.session.navigateTree(pi.branch().filter(isAnswer)[1].id), true],
])("%s ends the thread", async (_name, leave, endsForGood) => {
  const { pi, server, restart } = await usePi({ script: sides(), settings: { compaction: { keepRecentTokens: 1 } } });
  for (const line of ["hello", "/qq one", "/qq two"]) await pi.send(line);
  await leave(pi);
  const current = endsForGood ? await restart() : pi;
  await current.send("/nvm");
  expect(server.requests.at(-1)!.last.text).toBe("/nvm");
});

const isAnswer = ({ message }) => message?.role === "assistant";

test("a run that another extension starts absorbs the thread, with all its tools", async () => {
  const other = otherExtension();
  const { pi, server } = await usePi({ script: sides(), extensions: [other.factory] });
  await pi.send("/qq one");
  other.api.sendMessage({ customType: "other", content: "wake up", display: false }, { triggerTurn: true });
  await expect.poll(() => server.requests).toHaveLength(2);
  await pi.idle();
  expect(status(pi)).toBeUndefined();
  expect(pi.notices).toContain("The side thread is now part of the conversation.");
});

test("another extension's prompt waits for the side turn to end", async () => {
  const other = otherExtension();
  const { pi, server } = await usePi({ script: sides(() => ({ until: forever })), extensions: [other.factory] });
  await pi.submit("/qq SECRET");
  await expect.poll(() => server.requests).toHaveLength(1);
  other.api.sendUserMessage("build finished", { deliverAs: "steer" });
  await pi.session.abort();
  await expect.poll(() => server.requests.slice(1).map(texts)).toEqual([["build finished"]]);
});

test("a thread survives /reload, and its answer can still be reopened after a dismissal", async () => {
  const { pi } = await usePi({ script: sides() });
  await pi.send("/qqro SECRET");
  await pi.session.reload();
  expect(status(pi)).toBe("qq · thread · read-only");
  await pi.send("/nvm");
  expect(fileText(pi)).not.toContain("SECRET");
  await pi.send("/sidekicks");
  expect(pi.notices.at(-1)).toContain("1 side answer to reopen");
});

test("/new in the middle of a question leaves nothing of it in the new session", async () => {
  const { pi, server } = await usePi({ script: sides(() => ({ until: forever })) });
  await pi.submit("/qq one");
  await expect.poll(() => server.requests).toHaveLength(1);
  await pi.runtime.newSession();
  await pi.send("hello");
  expect([texts(server.requests[1]), status(pi)]).toEqual([["hello"], undefined]);
});

test("however a thread ends, it leaves no hook behind", async () => {
  const { pi } = await usePi({ script: sides(inTurn({ status: 400 }, "SIDE-ANSWER")) });
  const hooks = () =>
    (pi.session.extensionRunner as any).extensions.flatMap(({ handlers }) => [...handlers.values()].flat()).length;
  await pi.send("hello");
  const before = hooks();
  for (const ending of ["/btw so?", "/nvm", "/merge", "next"]) {
    await pi.send("/qq one");
    await pi.send(ending);
    expect(hooks()).toBe(before);
  }
});
