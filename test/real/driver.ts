// One Pi process on a target, in a temporary project, driven over RPC as a user would type.
import { cpSync, globSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { SKILLS } from "../../demo/skills.ts";
import { commitAll } from "../support/git.ts";
import { startRpc } from "../support/pi-process.ts";
import { createWorkspace, readEntries, ROOT, writeFiles } from "../support/workspace.ts";
import type { Exchange, Target } from "./target.ts";

/** The most that a run may spend on a user's own model, in dollars. The request under way can overshoot it. */
export const COST_LIMIT = 2;

/** Nothing that the suite starts may stay this long without an event or a request. */
const LONGEST_SILENCE_MS = 600_000;

/** Pi puts no bound on the tool loop of an ordinary prompt, so it is stopped here, as a user would. */
const PATIENCE = 3;

export class Unbounded extends Error {}

export type Driver = Awaited<ReturnType<typeof startDriver>>;

/** What each session of the whole run has cost, in dollars. */
const spending = new Map<string, number>();

/** With `sample`, Pi gets the sample project, its skills and codemode. With `bare`, it does not get the suite. */
export async function startDriver(target: Target, { sample = false, bare = false }) {
  const { main, oracle, side } = target.models;
  const [provider, ...id] = main.split("/");
  const workspace = await createWorkspace({
    skills: sample ? SKILLS : {},
    agentFiles: { "SYSTEM.md": "You are a coding assistant. Use the tools to do what the user asks." },
    settings: {
      defaultProvider: provider,
      defaultModel: id.join("/"),
      // No shell: nobody reviews what this model would run.
      defaultTools: ["read", "write", "edit", ...(sample ? ["codemode"] : [])],
      retry: { enabled: !target.relayed },
      // A processor can take minutes to read a first prompt.
      httpIdleTimeoutMs: LONGEST_SILENCE_MS,
      modelRoles: { roles: { utility: { model: side } } },
      scout: { timeoutMs: LONGEST_SILENCE_MS, modules: { localGate: false } },
    },
  });
  process.once("exit", () => {
    void workspace.close();
    rmSync(workspace.home, { recursive: true, force: true, maxRetries: 5 });
  });
  target.install(workspace.agentDir);
  if (sample) cpSync(join(ROOT, "demo/project"), workspace.cwd, { recursive: true });
  const git = commitAll(workspace.cwd);
  const firstCommit = git("rev-parse", "HEAD").trim();
  const pi = await startRpc(workspace, ["-e", join(import.meta.dirname, "stay-in-project.ts")], {
    env: target.env,
    bare,
  });
  const ask = async (type: string) => (await pi.request({ type })).data;

  const { models } = await ask("get_available_models");
  const model = models.find((other) => `${other.provider}/${other.id}` === main);
  if (!model) {
    await workspace.close();
    throw new Error(`Pi has no model ${main} with credentials. "pi --list-models" shows those that it has.`);
  }
  const reasoningLevel = (await ask("get_available_thinking_levels")).levels[0];
  writeFiles(workspace.agentDir, { "pi-escalate.json": JSON.stringify({ model: oracle, reasoningLevel }) });

  let start = { events: 0, exchanges: 0 };
  const events = (type: string) => pi.events.slice(start.events).filter((event) => event.type === type);
  const responses = () => events("message_end").flatMap(({ message }) => (wasRequested(message) ? message : []));
  const sessionCosts = new Map<string, number>();

  const driver = {
    model,
    workspace,
    events,
    responses,
    errors: () => [
      ...events("extension_error").map(({ error }) => error),
      ...driver.notices().filter((notice) => notice.includes("hit a bug")),
    ],
    notices: (): string[] => events("extension_ui_request").flatMap((e) => (e.method === "notify" ? e.message : [])),
    status: (key: string) => events("extension_ui_request").findLast((e) => e.statusKey === key)?.statusText ?? "",
    /** The results of the main model's calls of a tool. */
    calls: (name: string) => events("tool_execution_end").filter(({ toolName }) => toolName === name),
    exchanges: (): Exchange[] => target.relayed?.slice(start.exchanges) ?? responses().map(asExchange),
    /** Requests that only the relay sees. */
    requestsTo: (name: string) => target.relayed?.slice(start.exchanges).filter((item) => item.model === name).length,
    entries: async (): Promise<any[]> => (await ask("get_entries")).entries,
    stored: async () => readFileSync((await ask("get_state")).sessionFile, "utf8"),
    changedFiles: () => git("status", "--porcelain") + git("diff"),
    commit(files: Record<string, string>) {
      writeFiles(workspace.cwd, files);
      git("add", "--all");
      git("commit", "--allow-empty", "--message=Add the job's files");
    },
    type: (line: string) => pi.prompt(line),

    /** What Pi counts for the sessions of this flow, in dollars. */
    async cost() {
      const { sessionId, cost } = await ask("get_session_stats");
      sessionCosts.set(sessionId, cost);
      for (const file of globSync(join(workspace.agentDir, "sessions/*/*.jsonl"))) {
        const [header, ...entries] = readEntries(file);
        if (header.id === sessionId || !sessionCosts.has(header.id)) continue;
        sessionCosts.set(header.id, sum(entries.map((entry) => (entry.message ?? entry).usage?.cost.total ?? 0)));
      }
      for (const [session, dollars] of sessionCosts) spending.set(session, dollars);
      return sum([...sessionCosts.values()]);
    },

    /** Waits for `done`. It fails when more than `most` further requests are made first, or nothing happens at all. */
    async waitFor(what: string, most: number, done: () => unknown) {
      const before = driver.exchanges().length;
      let seen = { activity: 0, at: 0 };
      while (!(await done())) {
        if (driver.exchanges().length - before > most) throw new Unbounded(`${what} took over ${most} requests`);
        if (!target.relayed) await driver.cost();
        if (!target.relayed && sum([...spending.values()]) > COST_LIMIT) {
          throw new Error(`Stopped at the cost limit of $${COST_LIMIT}.`);
        }
        const activity = pi.events.findLastIndex(({ type }) => type !== "response") + driver.exchanges().length;
        if (activity !== seen.activity || !seen.at) seen = { activity, at: Date.now() };
        if (Date.now() - seen.at > LONGEST_SILENCE_MS) throw new Unbounded(`${what} hung`);
        await sleep(100);
      }
    },

    /** Types a line that starts a run, and waits for its end. Returns the run's responses. */
    async run(line: string, most: number, { stopAfter = Infinity, meanwhile = async () => {} } = {}) {
      const before = { settled: events("agent_settled").length, turns: events("turn_start").length };
      const responded = responses().length;
      const settled = () => events("agent_settled").length > before.settled;
      const answer = await pi.prompt(line);
      if (!answer.success) throw new Error(`Pi refused "${line}": ${answer.error}`);
      await driver.waitFor(line, most, () => events("turn_start").length > before.turns);
      await meanwhile();
      await driver.waitFor(line, most, () => settled() || events("turn_start").length - before.turns > stopAfter);
      if (!settled()) await pi.request({ type: "abort" });
      await driver.waitFor(line, most, settled);
      return responses().slice(responded);
    },
    prompt: (line: string, meanwhile?: () => Promise<void>) =>
      driver.run(line, Infinity, { stopAfter: PATIENCE, meanwhile }),

    /** Types a line, and waits for a notice that matches. */
    async notice(line: string, most: number, pattern: RegExp) {
      const before = driver.notices().length;
      const found = () => driver.notices().find((text, index) => index >= before && pattern.test(text));
      await pi.prompt(line);
      await driver.waitFor(line, most, found);
      return found()!;
    },
    idle: (most: number) => driver.waitFor("The last run", most, async () => !(await ask("get_state")).isStreaming),

    /** Begins a flow, in a new session and on the project as it was first committed. */
    async reset() {
      await pi.request({ type: "abort" });
      await pi.request({ type: "new_session" });
      git("reset", "--hard", firstCommit);
      git("clean", "-d", "-x", "--force");
      sessionCosts.clear();
      start = { events: pi.events.length, exchanges: target.relayed?.length ?? 0 };
      await driver.cost();
    },
  };
  return driver;
}

export const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);

/** A goal that stops inside a tool loop ends the run with an empty message, for which no request is made. */
const wasRequested = ({ role, content, stopReason, usage }) =>
  role === "assistant" && (content.length > 0 || stopReason !== "stop" || usage.totalTokens > 0);

function asExchange({ stopReason, errorMessage, usage, content }): Exchange {
  const tokens = { cached: usage.cacheRead, fresh: usage.input + usage.cacheWrite, output: usage.output };
  const parts = content.map(
    (part) => part.text ?? (part.name ? `→ ${part.name} ${JSON.stringify(part.arguments)}` : ""),
  );
  // The suite and the driver both end some runs by aborting them, which Pi can report as an error.
  const rejected = stopReason === "error" && !/abort/i.test(errorMessage);
  return { model: "main", reply: parts.join("\n"), tokens, rejection: rejected ? errorMessage : undefined };
}
