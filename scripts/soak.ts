// npm run soak -- [seconds] [seed]: ten background goals under random kills, stops and messages, and what that lost.
import { setTimeout as sleep } from "node:timers/promises";
import { Inbox } from "../src/engine/goal/background/inbox.ts";
import { backgroundGoals, goalSettings, isAlive } from "../test/support/background.ts";
import { commitAll } from "../test/support/git.ts";
import { call, type ModelRequest } from "../test/support/model-server.ts";
import { startRpc } from "../test/support/pi-process.ts";
import { createWorkspace } from "../test/support/workspace.ts";

const GOALS = 10;
const MOST_RUNNING = 3;
const FILES = 8;
const LAST_ROUNDS = 3;
const [seconds = 120, seed = 1] = process.argv.slice(2).map(Number);

let state = seed;
const below = (limit: number) => (state = (state * 48_271) % 2_147_483_647) % limit;

/** It knows only what its last command printed, and so goes on from wherever the goal was cut off. */
function model({ last, raw }: ModelRequest) {
  const count = last.role === "tool" ? Number(/^files: *(\d+)/.exec(last.text)?.[1] ?? NaN) : 0;
  if (count >= FILES) return call("update_goal", { status: "complete" });
  if (count === FILES / 2 && !raw.includes("now in session")) return call("goal_handoff", { prompt: "Go on." });
  if (Number.isNaN(count) && /complete/i.test(last.text)) return "Done.";
  return call("bash", {
    command: `sleep 1; mkdir -p out; echo done > out/$(ls out | wc -l | tr -d ' '); echo files: $(ls out | wc -l)`,
  });
}

const workspace = await createWorkspace({
  script: model,
  files: { "a.txt": "a" },
  settings: goalSettings({ maxRunning: MOST_RUNNING }),
});
try {
  const goals = backgroundGoals(workspace);
  const git = commitAll(workspace.cwd);
  git("config", "user.name", "Test");
  git("config", "user.email", "test@example.com");
  const pi = await startRpc(workspace);
  for (let job = 0; job < GOALS; job++) await pi.prompt(`/goal --background job ${job}`);
  const ids = goals.ids();
  const unfinished = () => ids.filter((id) => goals.status(id).state !== "complete");
  const [done, messages, pids] = [
    { kill: 0, stop: 0, say: 0, resume: 0 },
    new Map<string, string>(),
    new Set<number>(),
  ];
  let mostAtOnce = 0;
  const sampling = setInterval(() => {
    mostAtOnce = Math.max(mostAtOnce, ids.filter((id) => goals.folder(id).owner()).length);
    for (const id of ids) pids.add(goals.pid(id) ?? pi.child.pid!);
  }, 200).unref();

  for (
    const end = Date.now() + seconds * 1000;
    Date.now() < end && unfinished().length > 0;
    await sleep(500 + below(3000))
  ) {
    const working = ids.filter((id) => goals.folder(id).owner());
    const pool = working.length > 0 && below(3) > 0 ? working : unfinished();
    const id = pool[below(pool.length)];
    if (!id) break;
    const pid = goals.pid(id);
    const action = pid ? (["kill", "stop", "say", "say"] as const)[below(4)] : "resume";
    const text = action === "say" ? `<note ${done.say}>` : "";
    done[action]++;
    const told = pi.notices().length;
    if (action === "kill") process.kill(pid!, "SIGKILL");
    else await pi.prompt(`/goals ${action} ${id} ${text}`);
    if (text && /gets your|goes on/.test(pi.notices().slice(told).join())) messages.set(text, id);
  }
  for (let round = 0; round < LAST_ROUNDS; round++) {
    for (const id of unfinished()) if (!goals.pid(id)) await pi.prompt(`/goals resume ${id}`);
    await goals.run("/goals wait all");
  }
  clearInterval(sampling);

  const mostIn = (text: string) => Math.max(...workspace.server.requests.map(({ raw }) => raw.split(text).length - 1));
  const unread = ids
    .map((id) => new Inbox(goals.folder(id)))
    .flatMap((inbox) => inbox.unread().map((name) => inbox.read(name)));
  const lost = [...messages].filter(([text]) => mostIn(text) === 0 && !unread.includes(text));
  const committed = (id: string) =>
    git("ls-tree", "-r", "--name-only", goals.status(id).goal.worktree.branch, "out").split("\n").length - 1;
  const losses = {
    "Goals that did not complete": unfinished().length,
    "Branches that lack work": ids.filter((id) => committed(id) < FILES).length,
    "Messages lost without a word": lost.length,
    "Messages heard twice": [...messages.keys()].filter((text) => mostIn(text) > 1).length,
    "Changes in the checkout": git("status", "--porcelain").split("\n").length - 1,
    "Goals at work beyond the limit": Math.max(0, mostAtOnce - MOST_RUNNING),
    "Workers left running": [...pids].filter((pid) => pid !== pi.child.pid && isAlive(pid)).length,
  };
  const counted = ids.reduce((sum, id) => sum + goals.status(id).totals.cost, 0);
  console.log(
    `Seed ${seed}: ${JSON.stringify(done)}. Messages that came after a claim, and are flagged: ${unread.length}.`,
  );
  console.log(`The goals counted $${counted.toFixed(4)} of the server's $${workspace.bill().toFixed(4)}.`);
  console.table(losses);
  for (const id of unfinished()) console.log(`${id}: ${goals.status(id).state}: ${goals.status(id).reason}`);
  for (const [text, id] of lost) console.log(`${id} never heard ${text}`);
  process.exitCode = Object.values(losses).some(Boolean) ? 1 : 0;
} finally {
  await workspace.close();
}
