// What a goal continuation costs, after 100 and after 1,000 of them, in the real Pi against a scripted model.
import { readFileSync } from "node:fs";
import { call, inTurn } from "../test/support/model-server.ts";
import { startSession } from "../test/support/pi-session.ts";
import { until } from "../test/support/until.ts";
import { createWorkspace } from "../test/support/workspace.ts";
import { median, printTable } from "./support/figures.ts";

/** Times are medians over this many continuations at the end of a run, where the session is longest. */
const SAMPLE = 50;
const OBJECTIVE = "Keep every promise. ".repeat(200);

/** The least that an extension can do to keep Pi going. */
const bareLoop = (runs: number) => (pi) => {
  let left = runs;
  pi.on("agent_settled", () => {
    if (left-- > 0) pi.sendMessage({ customType: "loop", content: "Go on.", display: false }, { triggerTurn: true });
  });
};

/** Adds up the time spent in the hooks of every loaded extension. */
function timeHooks(session, onTime: (ms: number) => void) {
  for (const { handlers } of session.resourceLoader.getExtensions().extensions) {
    const timed = (handler) => async (event, ctx) => {
      const start = performance.now();
      const result = await handler(event, ctx);
      onTime(performance.now() - start);
      return result;
    };
    for (const [event, list] of handlers) handlers.set(event, list.map(timed));
  }
}

async function measure(continuations: number, bare: boolean) {
  const usage = { input: 9, output: 1 };
  const starts: number[] = [];
  const hookMs: number[] = [];
  let contextBytes = 0;
  const workspace = await createWorkspace({
    script: ({ last, transcript }) => {
      // The server keeps each request, which over a long session is far more memory than Pi itself uses.
      workspace.server.requests.length = 0;
      if (last.role === "tool") return { text: "More to do.", usage };
      starts.push(performance.now());
      hookMs.push(0);
      contextBytes = Buffer.byteLength(transcript.at(-1)!);
      return { ...call("write", { path: "work.txt", content: `step ${starts.length}` }), usage };
    },
  });
  try {
    const pi = await startSession(workspace, { bare, extensions: bare ? [bareLoop(continuations)] : [] });
    // Loads the goal, so that its hooks exist to be timed.
    if (!bare) await pi.submit("/goal status");
    timeHooks(pi.session, (ms) => hookMs.length > 0 && (hookMs[hookMs.length - 1] += ms));
    void pi.submit(bare ? OBJECTIVE : `/goal --max-turns ${2 * (continuations + 1)} ${OBJECTIVE}`);
    await until(() => starts.length > continuations && pi.session.isIdle, undefined, 3_600_000);

    const ours = readFileSync(pi.session.sessionFile!, "utf8")
      .split("\n")
      .filter((line) => line.includes('"customType":"pi-goal:') && !line.includes('"event":"created"'));
    const gaps = starts.slice(1).map((start, index) => start - starts[index]);
    return {
      cycleMs: median(gaps.slice(-SAMPLE)),
      hookMs: median(hookMs.slice(-SAMPLE - 1, -1)),
      fileBytes: Buffer.byteLength(ours.join("\n")) / continuations,
      contextBytes,
    };
  } finally {
    await workspace.close();
  }
}

/** The bytes of the goal's tools in a request, and of the entry that one step's update stores in a plan of `steps`. */
async function measurePlan(steps: number) {
  const finish = call("goal_plan", { steps: [{ id: 1, status: "done", note: "The parser passes its tests." }] });
  const workspace = await createWorkspace({ script: inTurn(finish, call("goal_pause", { reason: "measured" })) });
  try {
    const pi = await startSession(workspace);
    await pi.submit(`/goal ${Array.from({ length: steps }, (_, index) => `${index + 1}. Port one module`).join("\n")}`);
    await until(() => pi.notices.some((notice) => notice.includes("measured")) && pi.session.isIdle);
    const tools = workspace.server.requests[0].body.tools.filter((tool) => tool.function.name.includes("goal"));
    const update = pi.branch().findLast(({ data }) => data?.sidekicks?.steps);
    return [steps, ...[tools, update].map((part) => `${Buffer.byteLength(JSON.stringify(part))} B`)];
  } finally {
    await workspace.close();
  }
}

export async function run(): Promise<void> {
  printTable(
    ["Steps", "The goal's tools", "Stored for a step's update"],
    [await measurePlan(2), await measurePlan(50)],
  );
  await measure(SAMPLE, false);
  const rows = [];
  for (const continuations of [100, 1000]) {
    const bare = await measure(continuations, true);
    const { hookMs, cycleMs, fileBytes, contextBytes } = await measure(continuations, false);
    const times = [`${hookMs.toFixed(2)} ms`, `${cycleMs.toFixed(1)} ms`, `${(cycleMs / bare.cycleMs).toFixed(2)}x`];
    rows.push([continuations, ...times, `${Math.round(fileBytes)} B`, `${contextBytes} B`]);
  }
  printTable(
    ["Continuations", "Our hooks", "Whole cycle", "Against bare Pi", "Our entries", "Added to the context"],
    rows,
  );
}
