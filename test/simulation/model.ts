// Models that misbehave at random, behind a provider that fails at random.
import { call, type ModelRequest, type Reply } from "../support/model-server.ts";
import { lastPrompt, toolResults } from "../support/requests.ts";
import type { World } from "./world.ts";

export type Kind = "user" | "goal" | "escalate" | "side" | "btw" | "summary" | "oracle" | "scout";

const FAULTS: Record<string, Reply> = {
  "500": { status: 500 },
  "429": { status: 429 },
  cut: { text: "Half an", fault: "cut" },
  malformed: { fault: "malformed" },
  "billed error": { text: "Refused", stop: "error" },
};

const escalate = (question) =>
  call("codemode", { code: `text((await tools.escalate({ question: "${question}" })).answer)` });

function kindOf(request: ModelRequest): Kind {
  if (request.model !== "main") return request.model === "oracle" ? "oracle" : "scout";
  const prompt = lastPrompt(request);
  if (prompt.startsWith("btw: ")) return "btw";
  if (request.tools.length === 0) return "summary";
  if (/^qq(ro)?: /.test(prompt)) return "side";
  if (prompt.includes("tools.escalate")) return "escalate";
  return /^(Work on this|Continue the) goal|goal_handoff/.test(prompt) ? "goal" : "user";
}

export function answer(world: World, request: ModelRequest): Reply {
  const kind = kindOf(request);
  world.record(request, kind);
  if (kind === "summary") world.log.push("  summary request");
  // Pi itself drops the cost of a compaction that fails half way.
  if (kind === "summary" || world.calm) return { text: "Some text." };
  const reply = behave(world, request, kind);
  const fate = world.pick({ answer: 72, hang: 16, fault: 12 });
  if (fate === "fault") {
    const fault = Object.keys(FAULTS)[Math.floor(world.random() * 5)];
    world.count(`fault: ${fault}`);
    world.log.push(`  ${kind} request: ${fault}`);
    return FAULTS[fault];
  }
  world.log.push(`  ${kind} request: ${reply.tools?.[0].name ?? "text"}${fate === "hang" ? ", held" : ""}`);
  if (fate === "answer") return reply;
  world.count("fault: hang");
  return { ...reply, until: new Promise<void>((release) => world.held.set(request, release)) };
}

function behave(world: World, request: ModelRequest, kind: Kind): Reply {
  const prompt = lastPrompt(request);
  const first = toolResults(request).length === 0;
  const complete = call("update_goal", { status: "complete" });
  const choose = (options: Record<string, [number, Reply]>) =>
    options[world.pick(Object.fromEntries(Object.entries(options).map(([name, [weight]]) => [name, weight])))][1];

  if (kind === "scout") {
    const picks = JSON.stringify({ skills: [`skill-${Math.floor(world.random() * 35)}`], role: null, reasoning: "" });
    return choose({ picks: [5, { text: picks }], garbage: [1, { text: "Sure!" }] });
  }
  if (kind === "oracle") {
    if (first && world.random() < 0.4) return call("read", { path: "notes.txt" });
    const met = world.random() < 0.5;
    return { text: JSON.stringify({ met, missing: met ? [] : ["more"], summary: "Checked." }) };
  }
  if (kind === "side" || kind === "btw") {
    const text = { text: `About ${/[A-Z]+_\d+_/.exec(prompt)?.[0]}` };
    if (!first) return text;
    return choose({
      text: [10, text],
      read: [1, call("read", { path: "notes.txt" })],
      write: [2, call("write", { path: "side.txt", content: "x" })],
      script: [1, call("codemode", { code: 'await tools.write({ path: "side.txt", content: "x" })' })],
      complete: [1, complete],
    });
  }
  if (kind === "escalate") return first ? escalate(/ESC_\d+_/.exec(prompt)![0]) : { text: "ok" };
  if (first && prompt.includes("call goal_handoff")) {
    return choose({ obey: [3, call("goal_handoff", { prompt: "Notes." })], ignore: [1, { text: "No." }] });
  }
  const goal = kind === "goal" ? 1 : 0;
  return choose({
    text: [12, { text: "Done for now.", thinking: "Hm." }],
    work: [6, call("write", { path: "work.txt", content: world.word("WORK") })],
    rogue: [1, escalate("ROGUE")],
    complete: [2 * goal, complete],
    blocked: [goal, call("goal_pause", { reason: "Blocked." })],
    wait: [2 * goal, call("goal_pause", { reason: "Waiting.", waitSeconds: 600 })],
  });
}
