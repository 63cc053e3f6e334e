// The rules that hold after every step. Each returns what is wrong, or nothing.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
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

  "dismissed text leaves the file": ({ dismissed, workspace }) => {
    const stored = workspace
      .sessionFiles()
      .map((file) => readFileSync(file, "utf8"))
      .join("");
    return dismissed.find(({ word }) => stored.includes(word));
  },

  "a side turn changes no file": ({ workspace }) => existsSync(join(workspace.cwd, "side.txt")),

  "the oracle runs only when asked": ({ sent, permits, audits }) => {
    const unused = new Set(permits);
    return sent.find(({ request, kind }) => {
      if (kind !== "oracle" || request.messages.length > 1) return false;
      const word = /[A-Z]+_\d+_/.exec(request.last.text)?.[0] ?? "";
      return !audits.has(word) && !unused.delete(word);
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

  "an active goal is never silently idle": async (world) => {
    if (!world.atRest() || !world.goalStatus()) return undefined;
    await world.pi.submit("/goal status");
    const state = world.pi.notices.at(-1)!.split("\n")[0];
    const explained = world.inThread() ? /^Goal (active|handing)/ : /^Goal (active|handing|held|verifying|auditing)/;
    return world.atRest() && explained.test(state) && state;
  },

  "Pi's cost is the server's bill": (world) => {
    if (!world.atRest()) return undefined;
    world.noteSession();
    const counted = [...world.sessions.values()].reduce((sum, session) => sum + session.getSessionStats().cost, 0);
    return Math.abs(counted - world.workspace.bill()) > 1e-9 && `counted ${counted}, billed ${world.workspace.bill()}`;
  },

  "no extension error is raised": ({ errors, pi }) =>
    errors.flat()[0] ?? pi.notices.find((notice) => notice.includes("hit a bug")),

  "no timer is left behind": (world) => {
    // A waiting goal and a queued question each have a timer by right.
    const owed = world.goalStatus() === "active" || /queued/.test(world.pi.statuses.get("sidekicks:qq") ?? "");
    return (world.stopped || (world.atRest() && !owed)) && world.timers.live()[0];
  },

  "no listener is left behind": (world) => {
    if (!world.atRest() || world.inThread()) return undefined;
    const now = world.listeners();
    // The goal subscribes to its hooks once, when it loads.
    const allowed = (name) => (world.baseline[name] ?? 0) + (name.endsWith("suite.ts") ? 1 : 0);
    return Object.keys(now).find((name) => now[name] > allowed(name));
  },
};
