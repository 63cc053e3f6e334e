import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { usePi } from "../../support/harness.ts";
import { call, extendsRequest, forever, inTurn } from "../../support/model-server.ts";
import { CODEMODE, escalate, mainCalls, runEscalate, script, useOracle } from "./support.ts";

test("the oracle investigates with four tools, and only its report comes back", async () => {
  const { pi, server, workspace } = await useOracle({
    main: inTurn("hi", mainCalls(escalate({ question: "Is total right?", context: "HANDOFF" }))),
    oracle: inTurn(
      {
        text: "PRIVATE_REMARK",
        thinking: "PRIVATE_THOUGHT",
        tools: [
          { name: "ls", args: {} },
          { name: "find", args: { pattern: "*.ts" } },
          { name: "grep", args: { pattern: "total" } },
        ],
      },
      call("read", { path: "src/cart.ts" }),
      "REPORT on src/cart.ts:2",
    ),
  });
  await pi.send("EARLIER_TALK");
  await runEscalate(pi, "check the cart");

  const [first, , last] = server.to("oracle");
  expect(first.tools).toEqual(["read", "grep", "find", "ls"]);
  expect(first.messages.map(({ text }) => text)).toEqual([
    "<question>\nIs total right?\n</question>\n\n<context>\nHANDOFF\n</context>",
  ]);
  expect(first.raw).not.toContain("EARLIER_TALK");
  expect(last.messages.filter(({ role }) => role === "tool").map(({ text }) => text)).toEqual([
    "src/",
    "src/cart.ts",
    "src/cart.ts:2: export const total = 2;",
    "1: export const PRIVATE_EVIDENCE = 1;\n2: export const total = 2;",
  ]);

  await pi.send("thanks");
  const main = server.to("main");
  expect(main[1].last.text).toContain("check the cart");
  expect(main[2].last.text).toMatch(/REPORT on src\/cart.ts:2$/);
  expect(main[3].raw.match(/REPORT/g)).toHaveLength(1);
  expect(main.slice(1).every((request, index) => extendsRequest(main[index], request))).toBe(true);
  expect(readFileSync(pi.session.sessionFile!, "utf8")).not.toContain("PRIVATE_");
  expect(workspace.sessionFiles()).toHaveLength(1);
  expect(pi.session.model?.id).toBe("main");
  expect(pi.cost()).toBeCloseTo(workspace.bill(), 9);
  expect(pi.notices.slice(0, 2)).toEqual([
    "Oracle: investigating with scripted/oracle · thinking high",
    "REPORT on src/cart.ts:2",
  ]);
});

test("the script gets exactly { answer, truncated }, with the citation check as its last line", async () => {
  const { pi, server } = await useOracle({
    main: mainCalls(script('text(JSON.stringify(await tools.escalate({ question: "q" })))')),
    oracle: inTurn(call("read", { path: "src/cart.ts", limit: 1 }), "src/cart.ts:1, src/cart.ts:2, src/tax.ts:7"),
  });
  await runEscalate(pi, "check");
  expect(JSON.parse(server.requests.at(-1)!.last.text.split("Output:\n")[1])).toEqual({
    answer:
      "src/cart.ts:1, src/cart.ts:2, src/tax.ts:7\n\n[Citation check. Not seen by the oracle: `src/cart.ts:2`. No such file or line: `src/tax.ts:7`.]",
    truncated: false,
  });
});

test("the user's line is the prompt, and a report that the script does not print still reaches the main model", async () => {
  const { pi, server } = await useOracle({ main: mainCalls(script('await tools.escalate({ question: "q" });')) });
  await runEscalate(pi, "check the cart");
  const shown = pi.session.messages.filter((message: any) => message.role === "user" || message.display);
  expect(shown).toMatchObject([{ content: [{ text: "/escalate check the cart" }] }]);
  expect(server.requests[0].last.text).toContain("no options line and no timeout");
  expect(server.requests.at(-1)!.last.text).toMatch(/The oracle's report:\nREPORT$/);
});

test("signed thinking, a compaction, project instructions and skills all stay away from the oracle", async () => {
  const { pi, server } = await useOracle({
    provider: { api: "anthropic-messages" },
    settings: { compaction: { keepRecentTokens: 1 }, sidekicks: { scout: false } },
    files: { "AGENTS.md": "INHERITED rules" },
    skills: { deploy: "INHERITED skill" },
    main: () => ({ thinking: "INHERITED thought", text: "INHERITED answer" }),
    oracle: ({ raw }) => (/"signature"|INHERITED/.test(raw) ? { status: 400 } : "REPORT"),
  });
  await pi.send("one");
  await pi.send("two");
  await pi.session.compact();
  await pi.send("three");
  const earlier = server.script;
  server.script = (request) => (request.model === "main" ? mainCalls()(request) : earlier(request));
  await runEscalate(pi, "check");
  expect(server.requests.at(-1)!.raw).toContain('"signature"');
  expect(server.requests.at(-1)!.last.text).toMatch(/REPORT$/);
});

test("min pins the question to the user's words, whatever the model passes", async () => {
  const context = `${"한".repeat(166)}ab`;
  const { pi, server } = await useOracle({
    main: mainCalls(escalate({ question: "SMUGGLED", context, mode: "handoff" })),
  });
  await runEscalate(pi, "min  is the race\nreal? ");
  expect(server.requests[0].last.text).toContain("500 UTF-8 bytes");
  expect(server.to("oracle")[0].last.text).toBe(
    `<question>\nis the race\nreal?\n</question>\n\n<context>\n${context}\n</context>`,
  );
});

test("an oversized min context fails before any request or notice, and spends the permit", async () => {
  const { pi, server } = await useOracle({
    main: mainCalls(
      script(`for (const context of ["한".repeat(167), ""])
        await tools.escalate({ question: "q", context }).catch((error) => text(error.message));`),
    ),
  });
  await runEscalate(pi, "min check");
  expect(server.requests.at(-1)!.last.text).toMatch(/501 UTF-8 bytes.*has had its one investigation/s);
  expect(server.to("oracle")).toEqual([]);
  expect(pi.notices).toEqual([]);
});

test("only the exact words set and min are subcommands", async () => {
  const { pi, server } = await useOracle();
  await runEscalate(pi, "minimal settings");
  expect(server.requests[0].last.text).toContain("<request>\nminimal settings\n</request>");
  expect(server.to("oracle")[0].last.text).toContain("Why?");
});

test("completion offers set and min, and nothing once one is typed", async () => {
  const { pi } = await useOracle();
  const offers = (command, typed) =>
    (pi.session.extensionRunner.getCommand(command)!.getArgumentCompletions!(typed) as any)?.map(({ value }) => value);
  expect(["", "s", "m", "set", "min", "min ", "min x", "why"].map((typed) => offers("escalate", typed))).toEqual([
    ["set", "min "],
    ["set"],
    ["min "],
    ...Array(5).fill(undefined),
  ]);
  expect(["", "ca", "cancel"].map((typed) => offers("oracle", typed))).toEqual([undefined, ["cancel"], undefined]);
});

test("one command permits one call, even among parallel calls, and no later run", async () => {
  const { pi, server } = await useOracle({
    main: mainCalls(
      script(`const calls = [1, 2].map(() => tools.escalate({ question: "q" }).then((r) => r.answer, (e) => e.message));
        text((await Promise.all(calls)).join("|"));`),
    ),
  });
  const result = () => server.requests.at(-1)!.last.text;
  await pi.send("please escalate this");
  expect(result()).toMatch(/No investigation is permitted.*\|No investigation is permitted/);
  await runEscalate(pi, "check");
  expect(result()).toMatch(/REPORT\|This \/escalate has had its one investigation/);
  await pi.send(server.to("main")[2].last.text);
  expect(result()).toMatch(/No investigation is permitted.*\|No investigation is permitted/);
  expect(server.to("oracle")).toHaveLength(1);
});

test("an unused permit ends with its run, and the user is told", async () => {
  const { pi, server } = await useOracle({ main: inTurn("Which cart?", mainCalls()) });
  await runEscalate(pi, "check");
  expect(pi.notices).toEqual([expect.stringMatching(/^The oracle was not consulted.*: \/escalate check$/)]);
  await pi.send("the red one");
  expect(server.requests.at(-1)!.last.text).toContain("No investigation is permitted");
});

test.each(["steer", "followUp"])("%s input during the run withdraws the permit", async (streamingBehavior) => {
  const gate = Promise.withResolvers<void>();
  const { pi, server } = await useOracle({ main: inTurn({ ...escalate(), until: gate.promise }, "ok") });
  await pi.submit("/escalate check");
  await expect.poll(() => server.requests).toHaveLength(1);
  await pi.submit("never mind", { streamingBehavior });
  gate.resolve();
  await pi.idle();
  expect(server.requests[1].raw).toContain("New input withdrew the permission");
  expect(server.to("oracle")).toEqual([]);
});

test("the permit survives Pi's automatic retry of the main request", async () => {
  const { pi, server } = await useOracle({
    settings: { retry: { enabled: true, baseDelayMs: 1, provider: { maxRetries: 0 } } },
    main: inTurn({ status: 500 }, mainCalls()),
  });
  await runEscalate(pi, "check");
  expect(pi.events.some(({ type }) => type === "auto_retry_start")).toBe(true);
  expect(server.requests.at(-1)!.last.text).toMatch(/REPORT$/);
});

test("refuses an empty request, a busy session and queued messages, and sends nothing for them", async () => {
  const { pi, server } = await useOracle({ main: () => ({ until: forever }) });
  const refusal = async (line) => (await pi.submit(line), pi.notices.at(-1));
  expect(await refusal("/escalate")).toContain("Say what to investigate");
  expect(await refusal("/escalate min ")).toContain("Say what to investigate");
  expect(await refusal("/escalate set now")).toContain("takes no arguments");
  expect(await refusal("/escalate set")).toMatch(/needs Pi's terminal UI.*pi-escalate\.json/);
  void pi.submit("work");
  await expect.poll(() => server.requests).toHaveLength(1);
  expect(await refusal("/escalate check")).toMatch(/Pi is busy.*\/oracle/);
  await pi.submit("more", { streamingBehavior: "followUp" });
  expect(await refusal("/escalate check")).toContain("Messages are queued");
  expect(server.requests).toHaveLength(1);
});

test("without codemode it gives the exact fix, and activates nothing", async () => {
  const { pi, server, workspace } = await useOracle({ settings: { defaultTools: undefined } });
  await pi.send("/escalate check");
  for (const part of ['"+codemode" to "defaultTools"', workspace.agentDir, "--tools +codemode", "/oracle"]) {
    expect(pi.notices[0]).toContain(part);
  }
  expect(pi.session.getActiveToolNames()).not.toContain("codemode");
  expect(server.requests).toEqual([]);
});

test("the saved settings are read on every use, and a fault costs no request", async () => {
  const { pi, server, workspace } = await useOracle({ agentFiles: {} });
  const file = join(workspace.agentDir, "pi-escalate.json");
  await pi.send("/escalate check");
  expect(pi.notices.at(-1)).toContain("No oracle model is set");
  for (const [content, cause] of [
    ["{", "not valid UTF-8 JSON"],
    ['{"model": "scripted/oracle", "level": "low"}', '"level" is unknown'],
    ['{"model": "scripted/gone"}', 'no model "scripted/gone"'],
    ['{"model": "scripted/oracle", "reasoningLevel": "xhigh"}', 'no thinking level "xhigh"'],
  ]) {
    writeFileSync(file, content);
    await pi.send("/escalate check");
    expect(pi.notices.at(-1)).toMatch(new RegExp(`^${file}: .*${cause}.*$`));
  }
  expect(server.requests).toEqual([]);
  writeFileSync(file, '\ufeff{"model": "scripted/oracle",\r\n"reasoningLevel": "Low"}');
  await runEscalate(pi, "check");
  expect(server.to("oracle")[0].body.reasoning_effort).toBe("low");
  expect(server.to("main")[0].body.reasoning_effort).toBe("medium");
});

test("unused, the system adds at most 100 bytes to a request", async () => {
  const size = async (escalateOn) => {
    const { pi, server } = await usePi({ settings: { ...CODEMODE, sidekicks: { escalate: escalateOn } } });
    await pi.send("hello");
    await pi.stop();
    expect(server.requests[0].tools).not.toContain("escalate");
    return Buffer.byteLength(server.requests[0].raw);
  };
  const added = (await size(true)) - (await size(false));
  expect(added).toBeGreaterThan(0);
  expect(added).toBeLessThanOrEqual(100);
});

test("a message that is typed while /escalate starts goes back to the editor, and the escalation runs", async () => {
  const { pi, server } = await useOracle({ main: mainCalls(escalate({ question: "Why?" })) });
  // The terminal UI keeps such a message until the command returns, and then submits it as to an idle Pi.
  await pi.submit("/escalate min why");
  await pi.submit("TOO-EARLY", { source: "interactive" });
  await expect.poll(() => server.to("oracle")).toHaveLength(1);
  await pi.idle();
  expect(pi.notices).toContainEqual(expect.stringContaining("Your message is back in the editor"));
  expect(server.requests.filter(({ raw }) => raw.includes("TOO-EARLY"))).toEqual([]);
});
