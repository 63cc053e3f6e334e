// How the demo's main model works through the steps of its goals.
import { call, type Reply } from "../test/support/model-server.ts";

export const BUG = "return discounted(sum, coupon);";

const newTest = (name: string, title: string, cart: string, cents: number): Reply =>
  call("write", {
    path: `test/${name}.js`,
    content: `import assert from "node:assert/strict";
import { test } from "node:test";
import { total } from "../src/cart.js";

test("${title}", () => {
  assert.equal(total(${cart}), ${cents});
});
`,
  });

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
  {
    text: "Next comes the test.",
    ...newTest("no-coupon", "without a coupon, the price is whole", "[{ cents: 500, count: 2 }]", 1000),
  },
  finish(2, "It covers a cart with no coupon.", 3),
  edit("README.md", " with one bug in it", ""),
  finish(3, "It no longer speaks of a bug."),
  { text: "All three steps are done, so I claim the goal.", ...call("update_goal", { status: "complete" }) },
];

const FIX_RUN: Reply[] = [
  newTest(
    "several-lines",
    "each line is rounded by itself",
    "[{ cents: 14, count: 1 }, { cents: 14, count: 1 }], { percent: 10 }",
    26,
  ),
  finish(1, "It covers two lines with one coupon."),
  call("update_goal", { status: "complete" }),
];

const TASKS_RUN: Reply[] = [
  newTest("empty", "an empty cart is free", "[]", 0),
  finish(1, "It costs nothing.", 2),
  edit("README.md", "Run its tests", "A coupon is rounded on each line. Run its tests"),
  finish(2, "One sentence says it."),
  call("update_goal", { status: "complete" }),
];

const BACKGROUND_RUN: Reply[] = [
  call("bash", { command: "git status --short" }),
  {
    text: "This worktree has the uncommitted work too, so I can see what has changed, and will write it down.",
    ...call("write", { path: "CHANGELOG.md", content: "# Changelog\n\n- A coupon applies once.\n" }),
  },
  { text: "The changelog is there, so I claim the goal.", ...call("update_goal", { status: "complete" }) },
];

/** `calls` counts the tool calls since `prompt`. */
export function goalReply(prompt: string, calls: number): Reply | string {
  if (prompt.includes("<worktree>")) return BACKGROUND_RUN[calls] ?? "The changelog is written.";
  if (prompt.includes("Finding 1:")) return FIX_RUN[calls] ?? "The first finding has its test.";
  if (prompt.includes("open tasks in TODO.md")) return TASKS_RUN[calls] ?? "Both tasks are done.";
  return (prompt.startsWith("Work") ? FIRST_RUN : SECOND_RUN)[calls] ?? "The coupon now applies once.";
}
