// The rules that hold after every step. Each returns what is wrong, or nothing.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { GoalStore } from "../../src/engine/goal/storage/goal-store.ts";
import { extendsRequest } from "../support/model-server.ts";
import { toolResults } from "../support/requests.ts";
import type { Sent, World } from "./world.ts";

const isMain = ({ kind }: Sent) => kind === "user" || kind === "goal" || kind === "escalate";
const head = ({ request }: Sent) => JSON.stringify([request.body.tools, request.system]);

export const RULES: Record<string, (world: World) => unknown> = {
  "dismissed text stays out of requests": ({ dismissed, sent }) =>
    dismissed.find(({ word, from }) =>
      sent
        .slice(from)
        .some(({ request, kind }) => request.raw.includes(word) && !(kind === "btw" && word.startsWith("BTW"))),
    ),

  "dismissed text leaves the file": (world) => {
    const { dismissed, workspace } = world;
    if (world.diskInDoubt()) return undefined;
    const stored = workspace
      .sessionFiles()
      .map((file) => readFileSync(file, "utf8"))
      .join("");
    return dismissed.find(({ word, mayStay }) => !mayStay && stored.includes(word));
  },

  "the file opens as the conversation that Pi has": (world) => {
    const { sessionFile, sessionManager } = world.pi.session;
    if (!world.atRest() || world.diskInDoubt() || !existsSync(sessionFile!)) return undefined;
    const lines = readFileSync(sessionFile!, "utf8").split("\n").slice(1, -1);
    const held = sessionManager.getEntries().map((entry) => JSON.stringify(entry));
    const idOf = (line = "") => (line.endsWith("}") ? JSON.parse(line).id : line);
    const at = [...Array(Math.max(lines.length, held.length)).keys()].find(
      (index) => idOf(lines[index]) !== idOf(held[index]),
    );
    return at !== undefined && `the file has ${lines[at]} where Pi has ${held[at]}`;
  },

  "a side turn changes no file": ({ workspace }) => existsSync(join(workspace.cwd, "side.txt")),

  "the oracle runs only when asked": ({ sent, permits, audits }) => {
    const left = new Map(permits);
    return sent.find(({ request, kind, failed }) => {
      if (kind !== "oracle") return false;
      const words: string[] = request.raw.match(/(?:GOAL|ESC|ORACLE)_\d+_/g) ?? [];
      if (words.some((word) => audits.has(word))) return false;
      const word = words.at(-1) ?? "";
      // A failed request may be sent again, or condensed into a new first one.
      const balance = (left.get(word) ?? 0) - (request.messages.length === 1 ? 1 : 0);
      left.set(word, balance + (failed || request.aborted ? 1 : 0));
      return balance < 0;
    })?.request.last.text;
  },

  "each request extends the last main one": ({ sent }) => {
    let last: Sent | undefined;
    for (const [index, next] of sent.entries()) {
      if (!isMain(next) && next.kind !== "side" && next.kind !== "btw") continue;
      // A /btw that has to ask again goes on from its own first request.
      if (next.kind === "btw" && toolResults(next.request).length > 0) continue;
      if (last?.sessionId === next.sessionId) {
        const sameHead = head(last) === head(next);
        if (!sameHead && !next.toggled) return `request ${index} has another system prompt or other tools`;
        if (sameHead && last.epoch === next.epoch && !extendsRequest(last.request, next.request)) {
          const at = last.request.transcript.findIndex((part, place) => part !== next.request.transcript[place]);
          return `request ${index} has ${next.request.transcript[at]} in place of ${last.request.transcript[at]}`;
        }
      }
      if (isMain(next)) last = next;
    }
    return undefined;
  },

  "user and assistant turns alternate": ({ sent }) => sent.find(({ request }) => request.misorder)?.request.misorder,

  // A run that was under way may finish its step, and may make way for a message that the user has queued.
  "a paused goal sends nothing": ({ sent }) =>
    sent.find(
      ({ request, kind, goalStatus, userWaiting }) =>
        kind === "goal" && goalStatus === "paused" && !userWaiting && toolResults(request).length === 0,
    )?.request.last.text,

  "a session that has ended sends nothing": ({ strays }) => strays.ended,

  "a second Pi does not run the first one's goal": ({ strays }) => strays.second,

  "what is typed during a handoff reaches the model": (world) => {
    const word = world.typedInHandoff;
    return (
      word &&
      world.atRest() &&
      !world.disk.away &&
      !world.sent.some((sent) => isMain(sent) && sent.request.raw.includes(word)) &&
      word
    );
  },

  "the user's words reach the goal's later sessions": ({ sent }) => {
    const heard = new Map<string, Sent>();
    for (const next of sent.filter(isMain)) {
      for (const word of next.request.raw.match(/TOLD_\d+_/g) ?? []) if (!heard.has(word)) heard.set(word, next);
      if (!next.request.raw.includes("now in session")) continue;
      for (const [word, { goal, goalStatus, kind, sessionId, treeMoves }] of heard) {
        const toldToGoal = kind === "user" && goalStatus === "active" && goal === next.goal;
        const later = sessionId !== next.sessionId && treeMoves === next.treeMoves;
        if (toldToGoal && later && !next.request.raw.includes(word)) return word;
      }
    }
    return undefined;
  },

  "a goal does not complete with a step open": (world) =>
    world.goalStatus() === "complete" && world.unfinished.has(world.goalWord()!),

  "an active goal is never silently idle": async (world) => {
    if (!world.atRest() || !world.goalStatus() || world.diskInDoubt()) return undefined;
    const state = await world.goalState();
    const explained = world.inThread()
      ? /^Goal (active|handing)/
      : /^Goal (active|handing|held|verifying|auditing|consulting|compacting)/;
    const awaitsOracle = /^Goal (held|auditing|consulting)/.test(state) && world.pi.clock.pending().length > 0;
    return world.atRest() && explained.test(state) && !awaitsOracle && state;
  },

  "Pi's cost is the server's bill": (world) => {
    if (!world.atRest() || world.diskInDoubt() || world.oracleAtWork()) return undefined;
    world.noteSession();
    const counted = [...world.sessions.values()].reduce(
      (sum, session) => sum + session.getSessionStats().cost,
      world.disk.refused.cost,
    );
    return Math.abs(counted - world.workspace.bill()) > 1e-9 && `counted ${counted}, billed ${world.workspace.bill()}`;
  },

  "a goal's record opens, and its cost never falls or passes the bill": ({ workspace, recordedCosts }) => {
    const store = new GoalStore(workspace.agentDir);
    const faults = store.ids().map((id) => {
      const [record, { cost }] = [store.folder(id).read(), store.folder(id).totals()];
      if (cost < (recordedCosts.get(id) ?? 0)) return `${id} is down to ${cost}`;
      recordedCosts.set(id, cost);
      return record && "problem" in record && record.problem;
    });
    const total = [...recordedCosts.values()].reduce((sum, cost) => sum + cost, 0);
    return faults.find(Boolean) ?? (total > workspace.bill() + 1e-9 && `recorded ${total}, billed ${workspace.bill()}`);
  },

  "no extension error is raised": ({ errors, pi, stopped }) =>
    errors
      .flat()
      // Pi reports a message of its own that the disk refused as an error of the extension that sent it.
      .filter((error) => !/^send_\w*message: .*(ENOTDIR|EEXIST)/.test(error))
      // Pi's own codemode throws when Pi quits just as a run is being prepared.
      .find((error) => !(stopped && error.startsWith("prepare_loadout: Error: This extension ctx is stale"))) ??
    pi.notices.find((notice) => notice.includes("hit a bug")),

  "no timer is left behind": (world) => {
    // A waiting goal, a queued question, an oracle that will retry and a failing disk each have a timer by right.
    const queued = /queued/.test(world.pi.statuses.get("sidekicks:qq") ?? "");
    const owed = /active|handoff/.test(world.goalStatus()) || queued || world.oracleAtWork() || world.diskInDoubt();
    return (world.stopped || (world.atRest() && !owed)) && (world.timers.live()[0] ?? world.pi.clock.pending()[0]);
  },

  "no listener is left behind": (world) => {
    if (!world.atRest() || world.inThread()) return undefined;
    const now = world.listeners();
    // The goal subscribes when it loads, at most five times to one hook.
    const allowed = (name) => (world.baseline[name] ?? 0) + (name.endsWith("suite.ts") ? 5 : 0);
    return Object.keys(now).find((name) => now[name] > allowed(name));
  },
};
