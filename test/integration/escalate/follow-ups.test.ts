import { SessionManager } from "@earendil-works/pi-coding-agent";
import { expect, test } from "vitest";
import { useWorkspace } from "../../support/harness.ts";
import { byModel, call, extendsRequest, forever, inTurn } from "../../support/model-server.ts";
import { runPi } from "../../support/pi-process.ts";
import { askOracle, DIME, oracleOptions, runEscalate, storedReports, useOracle } from "./support.ts";

const readCart = call("read", { path: "src/cart.ts" });
const MODELS = { b: {}, c: {} };

test("a follow-up extends the last request, cites what was read then, and has fresh limits", async () => {
  const { pi, server } = await useOracle({
    provider: { api: "anthropic-messages" },
    oracle: inTurn({ thinking: "hm", tools: Array(24).fill(readCart.tools![0]) }, "FIRST", call("ls"), "src/cart.ts:2"),
  });
  expect(await askOracle(pi, "--continue more")).toContain("no investigation to continue");
  expect(await askOracle(pi)).toContain("limit of 24 tool calls");
  expect(await askOracle(pi, "--continue expand on point 3")).toBe("src/cart.ts:2");
  const { requests } = server;
  expect(requests.slice(1).every((request, index) => extendsRequest(requests[index], request))).toBe(true);
  expect(requests[2].raw).toContain("cache_control");
  expect(requests[2].last.text).toContain("<question>\nexpand on point 3\n</question>");
  expect(requests[3].last.text).toBe("src/");
  expect(storedReports(pi)[1].work).toMatchObject({ citations: 1, citationsHeld: 1 });
  expect(JSON.stringify(pi.branch())).not.toContain("PRIVATE_EVIDENCE");
  expect(await askOracle(pi, "--continue")).toContain("Say what to follow up on");
});

test("an investigation from /escalate can be followed up, and repeated with its context", async () => {
  const { pi, server } = await useOracle({ oracle: inTurn(readCart, "REPORT", "MORE") });
  await runEscalate(pi, "check");
  expect(await askOracle(pi, "--continue and?")).toBe("MORE");
  expect(extendsRequest(server.to("oracle")[1], server.to("oracle")[2])).toBe(true);
  await runEscalate(pi, "check again");
  await askOracle(pi, "--model small");
  expect(server.to("small")[0].last.text).toBe(server.to("oracle")[3].last.text);
  expect(storedReports(pi).at(-1)).toMatchObject({ model: "scripted/small", question: "check again" });
});

test("a session that holds only /oracle survives a quit, and its report then stands in for the transcript", async () => {
  const { pi, server, restart, workspace } = await useOracle({
    main: () => "hi",
    oracle: inTurn(readCart, "FIRST", "NEXT"),
  });
  await askOracle(pi, "why?");
  const again = await restart();
  expect(storedReports(again)).toMatchObject([{ question: "why?", answer: "FIRST" }]);
  expect(await SessionManager.list(workspace.cwd)).toMatchObject([{ name: "oracle: why?" }]);
  expect(await askOracle(again, "--continue and?")).toContain("no longer in memory");
  await expect.poll(() => again.notices.at(-1)).toBe("NEXT");
  expect(server.requests[2].messages).toHaveLength(1);
  expect(server.requests[2].last.text).toMatch(/why\?.*<earlier_report>\nFIRST.*<question>\nand\?/s);
  await again.send("thanks");
  expect(server.requests[3].system).toContain("coding");
  expect((await restart()).cost()).toBeCloseTo(workspace.bill(), 9);
  expect(workspace.sessionFiles()).toHaveLength(1);
});

test("a transcript that no longer fits gives way to its report, and the user is told", async () => {
  const { pi, server } = await useOracle({
    oracle: inTurn(readCart, { text: "FIRST", usage: { input: 300_000, output: 1 } }, "NEXT"),
  });
  await askOracle(pi);
  expect(await askOracle(pi, "--continue and?")).toContain("no longer fits the context of scripted/oracle");
  await expect.poll(() => pi.notices.at(-1)).toBe("NEXT");
  expect(server.requests[2].raw).not.toContain("PRIVATE_EVIDENCE");
  expect(server.requests[2].raw).toContain("FIRST");
});

test("three models work at once and apart, each has its card and cost, and one's failure spares the others", async () => {
  const gate = Promise.withResolvers<void>();
  const { pi, server } = await useOracle({ models: MODELS });
  await askOracle(pi, "why?");
  server.script = byModel({
    b: inTurn({ ...readCart, usage: DIME, until: gate.promise }, { text: "FROM B", usage: DIME }),
    c: () => ({ status: 401 }),
    small: () => ({ text: "FROM SMALL", usage: DIME, until: gate.promise }),
  });
  expect(await askOracle(pi, "--model scripted/b:low,C,small")).toMatch(/^scripted\/c: .*credentials/);
  await expect.poll(() => server.requests).toHaveLength(4);
  expect(pi.statuses.get("sidekicks:oracle")).toMatch(/^Oracle scripted\/b .* \| Oracle scripted\/small /);
  gate.resolve();
  await expect.poll(() => storedReports(pi)).toHaveLength(3);
  expect(storedReports(pi).slice(1)).toMatchObject([
    { model: "scripted/small", question: "why?", answer: "FROM SMALL", work: { cost: expect.closeTo(0.00225, 9) } },
    { model: "scripted/b", question: "why?", answer: "FROM B", work: { cost: expect.closeTo(0.06, 9), filesRead: 1 } },
  ]);
  expect(server.to("b")[0].messages).toEqual(server.requests[0].messages);
  expect(server.to("b")[0].body.reasoning_effort).toBe("low");
  await askOracle(pi, "--continue --model small and?");
  expect(extendsRequest(server.to("small")[0], server.to("small")[1])).toBe(true);
});

test("a second opinion on a follow-up gets what came before, and not the answer that it is to check", async () => {
  const { pi, server } = await useOracle({ oracle: inTurn("FIRST", "SECOND") });
  await askOracle(pi, "why?");
  await askOracle(pi, "--continue point 3?");
  await askOracle(pi, "--model small");
  expect(server.to("small")[0].last.text).toMatch(/why\?.*FIRST.*point 3\?/s);
  expect(server.to("small")[0].raw).not.toContain("SECOND");
});

test("one cancellation stops every model, and needs no saved oracle", async () => {
  const { pi, server } = await useOracle({ models: MODELS, agentFiles: {}, script: () => ({ until: forever }) });
  await pi.submit("/oracle --model b,c why?");
  await expect.poll(() => server.requests).toHaveLength(2);
  expect(await askOracle(pi, "cancel")).toBe("The investigation was cancelled.");
  await expect.poll(() => server.requests.map(({ aborted }) => aborted)).toEqual([true, true]);
});

test("a line that cannot be meant is refused before any request, and an unknown flag is text", async () => {
  const { pi, server } = await useOracle();
  for (const [line, refusal] of [
    ["--model small", "no earlier question"],
    ["--model gone why?", 'Pi has no model "gone"'],
    ["--model small:high why?", 'no thinking level "high"'],
    ["--model a,b,c,d why?", "at most 3"],
    ["--model small, main why?", "no space after a comma"],
    ["--max-cost much why?", "an amount in dollars"],
    ["--max-cost 0 why?", "an amount in dollars"],
    ["--read nowhere why?", "nowhere does not exist"],
    ["--read src", "Say what to investigate"],
    ["--diff", "needs a git repository"],
    ["help", "--continue"],
  ]) {
    expect(await askOracle(pi, line)).toContain(refusal);
  }
  await pi.send("/escalate help");
  expect(pi.notices.at(-1)).toContain("/escalate min <request>");
  expect(server.requests).toEqual([]);
  expect(await askOracle(pi, "--no-ff means what?")).toContain("--no-ff is taken as part of the question");
  await expect.poll(() => pi.notices.at(-1)).toBe("REPORT");
  await askOracle(pi, "-- cancel");
  expect(server.requests.map(({ last }) => last.text.split("\n")[1])).toEqual(["--no-ff means what?", "cancel"]);
});

test("/escalate says that a flag of /oracle is only text to it", async () => {
  const { pi } = await useOracle();
  await runEscalate(pi, "--diff");
  expect(pi.notices[0]).toContain("--diff is a flag of /oracle");
});

test("flags and the names of models complete", async () => {
  const { pi } = await useOracle();
  const offers = async (typed) =>
    (await pi.session.extensionRunner.getCommand("oracle")!.getArgumentCompletions!(typed))?.map(({ value }) => value);
  expect(await offers("--co")).toEqual(["--continue "]);
  expect(await offers("--diff --model scripted/main,sm")).toEqual(["--diff --model scripted/main,scripted/small"]);
  for (const typed of ["--diff", "--model small", "--diff why is --model s"])
    expect(await offers(typed)).toBeUndefined();
});

test("pi -p prints each model's report under its name, and pi -c finds the session", async () => {
  const workspace = await useWorkspace(oracleOptions());
  expect(await runPi(workspace, ["-p", "/oracle --model oracle,small why?"])).toEqual({
    code: 0,
    stdout: "# scripted/oracle\n\nREPORT\n\n# scripted/small\n\nok\n",
    stderr: "",
  });
  expect((await runPi(workspace, ["-c", "-p", "/oracle --continue and?"])).code).toBe(0);
  expect(workspace.server.requests[2].last.text).toContain("<earlier_question>\nwhy?");
});
