// The demo's three scripted models. They recognise the tour's lines, and say so when they meet any other.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { byModel, call, type ModelRequest, type Reply, type Script } from "../test/support/model-server.ts";
import { lastPrompt, toolResults } from "../test/support/requests.ts";
import { BUG, goalReply } from "./goal-script.ts";

const REPORT = `**The coupon is applied twice.**

- \`src/cart.js:5\` discounts each line.
- \`src/cart.js:7\` discounts their sum again, so 10% off takes 19%.

Return the sum as it is.`;
const FOLLOW_UP = `**Drop the second, at \`src/cart.js:7\`.** Each line on a receipt then shows its own discount.`;
const REVIEW = `**The fix is right.** \`src/cart.js:7\` now returns the sum as it is.

1. [medium] \`src/cart.js:5\` A coupon on several lines has no test.
2. [low] \`src/cart.js:7\` The name \`sum\` is no longer needed.`;
const recheck = (
  isTested: boolean,
): string => `1. ${isTested ? "Fixed. A test covers it now." : "Open. It has no test yet."}
2. Open. \`src/cart.js:7\` is as it was.`;
const UNSCRIPTED = "I am a scripted model, and know only the lines in the demo's list. Try one of those.";

export function demoScript(cwd: () => string, wordMs: number): Script {
  const isFixed = (): boolean => !readFileSync(join(cwd(), "src/cart.js"), "utf8").includes(BUG);
  const script = byModel({
    small: scout,
    oracle: (request) => oracle(request, isFixed()),
    main,
  });
  return async (request) => {
    const reply = await script(request);
    return { wordMs: request.model === "small" ? 0 : wordMs, ...(typeof reply === "string" ? { text: reply } : reply) };
  };
}

function scout({ last }: ModelRequest): string {
  const skills = /coupon|price|total|round/i.test(last.text) ? ["money-arithmetic"] : [];
  return JSON.stringify({ skills, role: null, reasoning: skills.length > 0 ? "It is about prices." : "None fits." });
}

function oracle(request: ModelRequest, fixed: boolean): Reply | string {
  const step = toolResults(request).length;
  const question = lastPrompt(request);
  if (question.includes("<findings>")) return recheck(question.includes("test/several-lines.js"));
  if (question.includes("The user follows up")) return /which of/i.test(question) ? FOLLOW_UP : UNSCRIPTED;
  if (question.includes("Review these changes")) return fixed ? REVIEW : UNSCRIPTED;
  if (step === 0) return { text: "I will find where the coupon is used.", ...call("grep", { pattern: "discounted" }) };
  if (step === 1)
    return { text: "The cart calls it, so I will read the cart.", ...call("read", { path: "src/cart.js" }) };
  if (request.system.includes("auditor")) {
    const missing = fixed ? [] : ["src/cart.js still applies the coupon twice."];
    return JSON.stringify({ met: fixed, missing, summary: "Read src/cart.js." });
  }
  return fixed ? "The coupon is applied once, at `src/cart.js:5`. I found no fault." : REPORT;
}

function main(request: ModelRequest): Reply | string {
  const prompt = lastPrompt(request);
  const results = toolResults(request);
  if (/^(qq|qqro|btw): /.test(prompt)) {
    if (/cent/i.test(prompt)) return "Whole cents are exact, while `0.1 + 0.2` is not `0.3` in floating point.";
    return /yen/i.test(prompt) ? "The yen has no smaller unit, so count whole yen." : UNSCRIPTED;
  }
  if (prompt.includes("tools.escalate")) {
    if (results.length > 0) return "The oracle's report is above. I have changed nothing.";
    const input = { question: "Why is the total too low with a coupon?", context: "A 10% coupon takes 1000 to 810." };
    return call("codemode", { code: `text((await tools.escalate(${JSON.stringify(input)})).answer);` });
  }
  if (/^(Work on this|Continue the) goal/.test(prompt)) return goalReply(prompt, results.length);
  const offered = /money-arithmetic \((.+?)\)/.exec(request.raw)?.[1];
  if (!offered || !/coupon|round|price/i.test(prompt)) return UNSCRIPTED;
  if (results.length === 0) return call("read", { path: offered });
  return "Scout offered me one skill of twenty. Following it: round once, to whole cents.";
}
