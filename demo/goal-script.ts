// How the demo's main model works through the three steps of its goal.
import { call, type Reply } from "../test/support/model-server.ts";

export const BUG = "return discounted(sum, coupon);";

const NEW_TEST = `import assert from "node:assert/strict";
import { test } from "node:test";
import { total } from "../src/cart.js";

test("without a coupon, the price is whole", () => {
  assert.equal(total([{ cents: 500, count: 2 }]), 1000);
});
`;

const edit = (path: string, oldText: string, newText: string): Reply =>
  call("edit", { path, edits: [{ oldText, newText }] });
const finish = (id: number, note: string, next?: number): Reply =>
  call("goal_plan", { steps: [{ id, status: "done", note }, ...(next ? [{ id: next, status: "doing" }] : [])] });

/** It stops short after the first step, so that the goal has to continue it. */
const FIRST_RUN: Reply[] = [
  { text: "I will start with the bug.", ...call("goal_plan", { steps: [{ id: 1, status: "doing" }] }) },
  edit("src/cart.js", BUG, "return sum;"),
  finish(1, "The coupon applies once, to each line.", 2),
  { text: "The cart is fixed. I stop here, and the goal will send me on to the other two steps." },
];

const SECOND_RUN: Reply[] = [
  { text: "Next comes the test.", ...call("write", { path: "test/no-coupon.js", content: NEW_TEST }) },
  finish(2, "It covers a cart with no coupon.", 3),
  edit("README.md", " with one bug in it", ""),
  finish(3, "It no longer speaks of a bug."),
  { text: "All three steps are done, so I claim the goal.", ...call("update_goal", { status: "complete" }) },
];

/** `calls` counts the tool calls since `prompt`. */
export function goalReply(prompt: string, calls: number): Reply | string {
  return (prompt.startsWith("Work") ? FIRST_RUN : SECOND_RUN)[calls] ?? "The coupon now applies once.";
}
