import { visibleWidth } from "@earendil-works/pi-tui";
import { expect, test, vi } from "vitest";
import { createStore } from "../../../src/base/store.ts";
import { GoalPanel } from "../../../src/ui/goal/goal-panel.tsx";
import { GoalWidget } from "../../../src/ui/goal/goal-widget.tsx";
import { GoalReport } from "../../../src/ui/goal/report-panel.tsx";
import { GoalSessions } from "../../../src/ui/goal/sessions-panel.tsx";
import { GoalSteps } from "../../../src/ui/goal/steps-panel.tsx";
import { bridgeView, HARD_TEXT, KEY, renderView } from "../../support/views.tsx";
import { flagged, samples, sampleStatus, spent } from "./samples.tsx";

const paused = { kind: "paused", cause: "stalled", reason: "no progress in 3 runs in a row" };

function openPanel(status = sampleStatus("now")) {
  const onClose = vi.fn();
  return { onClose, ...renderView(<GoalPanel store={createStore(status)} onClose={onClose} />) };
}

test("the widget shows the state, the plan, and each budget, and follows the goal", async () => {
  const store = createStore(sampleStatus("now"));
  const { text } = renderView(<GoalWidget store={store} />);
  expect(text().split("\n")).toEqual([
    expect.stringMatching(/^● Goal active · Port the parser now +esc pause$/),
    "█████░░░░░ 2/4 · now: docs now · 12/50 turns · 3m05s/2h · $1.25/$5 · 340k/2M tokens · session 2",
  ]);
  store.set(sampleStatus("now", paused));
  await expect.poll(text).toMatch(/^‖ Goal paused · no progress in 3 runs in a row +\/goal resume\n/);
});

test("the widget's clock and a wait's countdown run by themselves", async () => {
  const now = Date.now();
  const waiting = { kind: "waiting", cause: "model", reason: "CI", until: now + 600_000 };
  const { text } = renderView(<GoalWidget store={createStore(sampleStatus("", waiting, { tickingSince: now }))} />);
  await expect.poll(text).toMatch(/waiting 9m\d\ds · CI.*\n.* 3m(?!05s)\d\ds\/2h/);
});

test("at 40 columns and 20 rows the views keep the plan, the way to go on and the way out", () => {
  const store = createStore(spent("now"));
  expect(bridgeView(GoalWidget, { store }).text(40).split("\n")).toEqual([
    "‖ paused · the budget of $5.00 is spent",
    "██░░ 2/4      /goal resume --max-cost 10",
  ]);
  expect(bridgeView(GoalWidget, { store: createStore(sampleStatus("now")) }).text(40)).toMatch(
    /\n.*now: docs now +esc pause$/,
  );
  const panel = bridgeView(GoalPanel, { store, onClose: () => {} }, { rows: 20 }).text(40);
  for (const part of ["paused 2/4", "is spent", "✓ 1. lexer", "r resume --max-cost 10", "c clear", "esc close"]) {
    expect(panel).toContain(part);
  }
});

test("the panel leads with the plan, and adds the budgets and the checks", () => {
  expect(openPanel().text()).toMatch(
    /active █+░+ 2\/4 · now: docs now\n ✓ 1. lexer\n +All tokens now.*✓ passed.*✗ failed: Nearly now\n +- B is missing.*\$1.25 of \$5.*42%, handoff at 88%/s,
  );
});

test("a completion that was flagged does not look like a clean one", () => {
  expect(bridgeView(GoalWidget, { store: createStore(flagged("")) }).text(80)).toContain(
    "! Goal complete, with warnings",
  );
  expect(openPanel(flagged("")).text()).toContain("test/lexer.test.ts was deleted");
});

test.each([
  [[KEY.down, KEY.enter], [], [[2]]],
  [[KEY.up, "d", "d"], [[4]], []],
  [["d", KEY.escape, "d", KEY.down, "d"], [], []],
  [[KEY.escape], [], [[]]],
])("among the steps, %j drops %j and closes with %j", (keys, dropped, closed) => {
  const [onToggle, onClose] = [vi.fn(), vi.fn()];
  renderView(<GoalSteps store={createStore(sampleStatus("now"))} {...{ onToggle, onClose }} />).press(...keys);
  expect([onToggle.mock.calls, onClose.mock.calls]).toEqual([dropped, closed]);
});

test("a session is chosen by its number, cost and notes", () => {
  const onClose = vi.fn();
  const sessions = [1, 2].map((index) => ({ index, file: `/s/uuid-${index}`, spent: "$1.00", notes: "Half done" }));
  const { text, press } = renderView(<GoalSessions sessions={sessions} onClose={onClose} />);
  expect(text()).toContain("  Session 1  $1.00\n     Half done\n → Session 2");
  press(KEY.up, KEY.enter);
  expect(onClose.mock.calls).toEqual([["/s/uuid-1"]]);
});

test("the report pages, and says whether it was copied", async () => {
  const onCopy = vi.fn().mockRejectedValueOnce(new Error("no clipboard")).mockResolvedValue(undefined);
  const { text, press } = renderView(
    <GoalReport report={`${"- a\n".repeat(30)}- THE END`} onCopy={onCopy} onClose={() => {}} />,
  );
  press(KEY.pageDown, "c");
  await expect.poll(text).toMatch(/not copied: no clipboard.*THE END/s);
  press("c");
  await expect.poll(text).toContain("Goal report, copied");
});

test("the whole of a long objective can be scrolled to", () => {
  const status = sampleStatus("now");
  status.goal.objective = `${"a line\n".repeat(30)}THE END`;
  const { text, press } = openPanel(status);
  expect(text()).not.toContain("THE END");
  press(KEY.pageDown, KEY.pageDown);
  expect(text()).toContain("THE END");
});

test.each([
  [undefined, ["p"], [["pause"]]],
  [undefined, ["h"], [["handoff"]]],
  [undefined, ["l"], [["log"]]],
  [undefined, ["s"], [["steps"]]],
  [undefined, ["o"], [["sessions"]]],
  [{ kind: "complete" }, ["s"], []],
  [undefined, ["r"], []],
  [paused, ["\x1b[114u"], [["resume"]]],
  [undefined, ["c"], []],
  [undefined, ["c", "c"], [["clear"]]],
  [undefined, ["c", KEY.escape, "c"], []],
  [undefined, [KEY.escape], [[undefined]]],
])("in phase %j the keys %j choose %j", (phase, keys, calls) => {
  const { press, onClose } = openPanel(sampleStatus("now", phase));
  press(...keys);
  expect(onClose.mock.calls).toEqual(calls);
});

test.each(samples(`${HARD_TEXT}\x1b[2J\n${HARD_TEXT}`))("%s fits, with no foreign escape", (name, View, props) => {
  const view = bridgeView(View, props);
  for (const width of [1, 7, 30, 41, 93]) {
    const lines = view.lines(width);
    expect(Math.max(...lines.map(visibleWidth))).toBeLessThanOrEqual(width);
    expect(lines.join("")).not.toMatch(/\x1b\[2J|could not draw/);
    expect(lines.length).toBeLessThanOrEqual(name.includes("widget") ? 2 : 25);
  }
});
