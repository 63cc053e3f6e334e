// The four main flows in one conversation with a Pi process. `npm run test:hosts` runs this file on older hosts too.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { LINES } from "../../demo/lines.ts";
import { createDemoWorkspace } from "../../demo/workspace.ts";
import { byModel, call, extendsRequest, forever, inTurn } from "../support/model-server.ts";
import { runPi, startRpc } from "../support/pi-process.ts";
import { lastPrompt } from "../support/requests.ts";
import { until } from "../support/until.ts";
import { ROOT, type WorkspaceOptions, writeFiles } from "../support/workspace.ts";

async function useDemo(provider = "scripted", options: WorkspaceOptions = {}) {
  const settings = { defaultProvider: provider, modelRoles: { roles: { utility: { model: `${provider}/small` } } } };
  const workspace = await createDemoWorkspace({ ...options, settings: { ...settings, ...options.settings } }, 0);
  onTestFinished(() => workspace.close());
  writeFiles(workspace.agentDir, { "pi-escalate.json": JSON.stringify({ model: `${provider}/oracle` }) });
  return workspace;
}

const affinity = { compat: { sendSessionAffinityHeaders: true } };

test.each([
  ["openai-completions", "scripted", { api: "openai-completions", ...affinity }, "x-session-affinity"],
  ["anthropic-messages", "scripted", { api: "anthropic-messages", ...affinity }, "x-session-affinity"],
  ["openai-responses", "scripted", { api: "openai-responses" }, "x-client-request-id"],
  ["a provider that an extension registers", "gateway", {}, "x-gateway-session"],
])("the four flows keep the cache, the session header and the bill on %s", async (_api, name, provider, header) => {
  const workspace = await useDemo(name, { provider });
  const { server } = workspace;
  const pi = await startRpc(
    workspace,
    name === "gateway" ? ["-e", join(ROOT, "test/support/gateway-provider.ts")] : [],
  );
  const stored = () => readFileSync(workspace.sessionFiles()[0], "utf8");
  const lastMain = () => server.to("main").at(-1)!.raw;

  await pi.run(LINES.scout);
  expect(lastMain()).toContain("money-arithmetic/SKILL.md");
  expect(lastMain()).not.toContain("docker-image/SKILL.md");

  await pi.run(LINES.escalate);
  expect(server.to("oracle").at(-1)!.raw).toContain("items.map");
  expect(lastMain()).toContain("The coupon is applied twice.");
  expect(lastMain()).not.toContain("items.map");

  await pi.run(LINES.qq);
  expect(stored()).toContain("Whole cents are exact");
  await pi.prompt("/nvm");
  await expect.poll(stored).not.toContain("Whole cents are exact");
  await pi.prompt("/btw And for yen?");
  await expect.poll(pi.notices).toContainEqual(expect.stringContaining("count whole yen"));

  await pi.run('/goal --verify "node --test" --audit Fix the coupon bug', 2);
  await expect.poll(pi.notices).toContainEqual(expect.stringContaining("Goal complete"));
  expect(server.to("oracle").at(-1)!.system).toContain("auditor");
  expect(lastMain()).not.toMatch(/Whole cents are exact|yen/);

  let previous = server.to("main")[0];
  for (const request of server.to("main")) {
    expect(extendsRequest(previous, request), lastPrompt(request)).toBe(true);
    if (!/^(qq|btw): /.test(lastPrompt(request))) previous = request;
  }
  const { data: stats } = await pi.request({ type: "get_session_stats" });
  // A header from another extension's hook is known only from the first main request on, which follows scout's.
  const headed = server.requests.slice(name === "gateway" ? 1 : 0);
  expect(new Set(headed.map(({ headers }) => headers[header]))).toEqual(new Set([stats.sessionId]));
  expect(server.requests.every(({ headers }) => "x-through" in headers)).toBe(name === "gateway");
  expect(stats.cost).toBeCloseTo(workspace.bill(), 9);
  expect(pi.errors()).toEqual([]);
});

test("a goal that opens a headless session has Pi's system prompt on every request, and exits 0", async () => {
  const workspace = await useDemo();
  const { code, stderr } = await runPi(workspace, ["-p", LINES.goal]);
  expect(code, stderr).toBe(0);
  const prompts = new Set(workspace.server.to("main").map(({ system }) => system));
  expect([...prompts]).toEqual([expect.stringContaining("find_skills")]);
});

test("an abort during a tool pauses the goal as the user's doing, and a handoff then carries it on", async () => {
  const workspace = await useDemo();
  const { server } = workspace;
  const replies = [
    call("bash", { command: "touch started; sleep 60" }),
    call("goal_handoff", { prompt: "Carry on from here." }),
    call("update_goal", { status: "complete" }),
    "Done.",
  ];
  server.script = byModel({ main: inTurn(...replies) });
  const pi = await startRpc(workspace);
  await pi.prompt("/goal Tidy up");
  await until(() => existsSync(join(workspace.cwd, "started")));
  await pi.request({ type: "abort" });
  await pi.prompt("/goal status");
  expect(pi.notices().at(-1)).toMatch(/^Goal paused: .*you/);
  expect(server.to("main")).toHaveLength(1);

  await pi.prompt("/goal handoff");
  await expect.poll(pi.notices).toContainEqual(expect.stringContaining("Goal complete"));
  expect(lastPrompt(server.to("main")[2])).toContain("Carry on from here.");
  expect([workspace.sessionFiles().length, pi.errors()]).toEqual([2, []]);
});

test("an RPC abort also stops what runs while Pi is idle: a goal's wait and an investigation", async () => {
  const workspace = await useDemo();
  const { server } = workspace;
  server.script = byModel({
    main: () => call("goal_pause", { reason: "The build runs.", waitSeconds: 600 }),
    oracle: () => ({ until: forever }),
  });
  const pi = await startRpc(workspace);
  await pi.run("/goal Tidy up");
  await pi.prompt('/oracle What does {"type":"abort"} mean?');
  await until(() => server.to("oracle")[0]);
  await pi.prompt("/goal status");
  expect(pi.notices().at(-1)).toMatch(/^Goal waiting/);
  await pi.request({ type: "abort" });
  await pi.prompt("/goal status");
  expect(pi.notices()).toContainEqual(expect.stringMatching(/^Goal paused: you stopped it/));
  await expect.poll(() => server.to("oracle")[0].aborted).toBe(true);
  expect(server.to("main")).toHaveLength(1);
});

test("an RPC abort ends scout's wait at once", async () => {
  const workspace = await useDemo("scripted", { settings: { scout: { timeoutMs: 600_000 } } });
  workspace.server.script = byModel({ small: () => ({ until: forever }) });
  const pi = await startRpc(workspace);
  const run = pi.run("Round the prices");
  await until(() => workspace.server.to("small")[0]);
  await pi.request({ type: "abort" });
  await run;
  expect([workspace.server.to("main"), pi.errors()]).toEqual([[], []]);
});

test("an abort between Pi's retries stops a goal, even one that retries by itself", async () => {
  const workspace = await useDemo("scripted", { settings: { retry: { enabled: true, baseDelayMs: 60_000 } } });
  workspace.server.script = byModel({ main: () => ({ status: 500 }) });
  const pi = await startRpc(workspace);
  const run = pi.run("/goal --retry Tidy up");
  await until(() => pi.events.some(({ type }) => type === "auto_retry_start"));
  await pi.request({ type: "abort" });
  await run;
  await pi.prompt("/goal status");
  expect(pi.notices().at(-1)).toMatch(/^Goal paused: you stopped it/);
});
