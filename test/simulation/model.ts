// Models that misbehave at random, behind a provider that fails at random.
import { call, type ModelRequest, type Reply } from "../support/model-server.ts";
import { ERRORS } from "../support/provider-errors.ts";
import { lastPrompt, toolResults } from "../support/requests.ts";
import type { World } from "./world.ts";

export type Kind = "user" | "goal" | "escalate" | "side" | "btw" | "summary" | "oracle" | "scout";

const FAULTS: Record<string, Reply> = {
  "500": { status: 500 },
  "429": { status: 429 },
  cut: { text: "Half an", fault: "cut" },
  malformed: { fault: "malformed" },
  "usage limit": ERRORS.anthropicWindow,
  "no credit": ERRORS.anthropicNoCredit,
  overflow: ERRORS.anthropicOverflow,
  "billed error": { text: "Refused", stop: "error" },
};

const escalate = (question) =>
  call("codemode", { code: `text((await tools.escalate({ question: "${question}" })).answer)` });

function kindOf(request: ModelRequest): Kind {
  if (request.model !== "main") return request.model.startsWith("oracle") ? "oracle" : "scout";
  const prompt = lastPrompt(request);
  if (prompt.startsWith("btw: ")) return "btw";
  if (request.tools.length === 0) return "summary";
  if (/^qq(ro)?: /.test(prompt)) return "side";
  if (prompt.includes("tools.escalate")) return "escalate";
  return /^(Work on this|Continue the) goal|goal_handoff|^Your last responses/.test(prompt) ? "goal" : "user";
}

export function answer(world: World, request: ModelRequest): Reply {
  const kind = kindOf(request);
  const sent = world.record(request, kind);
  if (world.calm) return { text: "Some text." };
  // Pi itself drops the cost of a compaction that fails half way, so a summary is free.
  const price = kind === "summary" ? { usage: { input: 0, output: 0 } } : {};
  const reply = { ...behave(world, request, kind), ...price };
  const fate = world.pick({ answer: 72, hang: 14, fault: kind === "summary" ? 30 : 12 });
  if (fate === "fault") {
    const fault = world.oneOf(Object.keys(FAULTS));
    sent.failed = true;
    world.count(kind === "summary" ? "fault: in a compaction" : `fault: ${fault}`);
    world.log.push(`  ${kind} request: ${fault}`);
    return { ...FAULTS[fault], ...price };
  }
  world.log.push(
    `  ${kind} request: ${reply.tools?.[0].name ?? (reply.usage?.input ? "full context" : "text")}${fate === "hang" ? ", held" : ""}`,
  );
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

  if (kind === "summary") return { text: "A summary." };
  if (kind === "scout") {
    const picks = JSON.stringify({ skills: [`skill-${Math.floor(world.random() * 35)}`], role: null, reasoning: "" });
    return choose({ picks: [5, { text: picks }], garbage: [1, { text: "Sure!" }] });
  }
  if (kind === "oracle") {
    if (first && world.random() < 0.4) return call("read", { path: "notes.txt" });
    const met = world.random() < 0.5;
    const verdict = JSON.stringify({ met, missing: met ? [] : ["more"], summary: "Checked." });
    return choose({
      verdict: [8, { text: verdict }],
      wrapped: [2, { text: `<think></think>Here it is: ${verdict}` }],
      prose: [1, { text: "It looks fine." }],
      empty: [1, { thinking: "Hm." }],
      forbidden: [1, call("bash", { command: "touch side.txt" })],
    });
  }
  if (kind === "side" || kind === "btw") {
    const text = { text: `About ${/[A-Z]+_\d+_/.exec(prompt)?.[0]}` };
    if (!first) return text;
    return choose({
      text: [10, text],
      read: [3, call("read", { path: world.oneOf(["notes.txt", "."]) })],
      write: [2, call("write", { path: "side.txt", content: "x" })],
      script: [1, call("codemode", { code: 'await tools.write({ path: "side.txt", content: "x" })' })],
      complete: [1, complete],
    });
  }
  if (kind === "escalate") {
    world.escalation = /ESC_\d+_/.exec(prompt)![0];
    return first ? escalate(world.escalation) : { text: "ok" };
  }
  if (first && prompt.includes("call goal_handoff")) {
    return choose({ obey: [3, call("goal_handoff", { prompt: "Notes." })], ignore: [1, { text: "No." }] });
  }
  const goal = kind === "goal" ? 1 : 0;
  const finish = call("goal_plan", { steps: [1, 2].map((id) => ({ id, status: "done", note: "Did it." })) });
  const reply = choose({
    text: [12, { text: "Done for now.", thinking: "Hm." }],
    work: [6, call("write", { path: "work.txt", content: world.word("WORK") })],
    rogue: [1, escalate(world.escalation ?? "ROGUE")],
    complete: [2 * goal, complete],
    blocked: [goal, call("goal_pause", { reason: "Blocked." })],
    wait: [2 * goal, call("goal_pause", { reason: "Waiting.", waitSeconds: 600 })],
    plan: [goal, call("goal_plan", { steps: [{ text: "One more step" }] })],
    finish: [2 * goal, finish],
    // Past the marks at which the goal hands off and Pi compacts.
    full: [1, { text: "That was long.", usage: { input: 190_000, output: 10 } }],
  });
  if (reply === finish) world.unfinished.delete(world.goalWord()!);
  return reply;
}
