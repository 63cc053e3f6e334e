import { visibleWidth } from "@earendil-works/pi-tui";
import { expect, test, vi } from "vitest";
import { createStore } from "../../../src/engine/store.ts";
import { GoalPanel } from "../../../src/ui/goal/goal-panel.tsx";
import { GoalWidget } from "../../../src/ui/goal/goal-widget.tsx";
import { bridgeView, HARD_TEXT, KEY, renderView } from "../../support/views.tsx";
import { samples, sampleStatus } from "./samples.tsx";

const paused = { kind: "paused", cause: "stalled", reason: "no progress in 3 runs in a row" };

function openPanel(status = sampleStatus("now")) {
  const onClose = vi.fn();
  return { onClose, ...renderView(<GoalPanel store={createStore(status)} onClose={onClose} />) };
}

test("the widget shows the state, the context with its handoff mark, and each budget, and follows the goal", async () => {
  const store = createStore(sampleStatus("now"));
  const { text } = renderView(<GoalWidget store={store} />);
  expect(text().split("\n")).toEqual([
    expect.stringMatching(/^● Goal active · Port the parser now +esc pause$/),
    "████████░░░░░░░░░│░░ 42% · 12/50 turns · 3m05s/2h · $1.25/$5 · 340k/2M tokens · session 2",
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

test("at 30 columns and 14 rows both views keep the essentials", () => {
  const store = createStore(sampleStatus("now", paused));
  expect(bridgeView(GoalWidget, { store }).text(30)).toMatch(
    /^‖ paused · no progress in 3 r…\n\S+ 42% 12t 3m05s \$1.25\/\$5$/,
  );
  const panel = bridgeView(GoalPanel, { store, onClose: () => {} }, { rows: 14 }).text(30);
  for (const part of ["paused · Port the parser", "no progress", "42%", "r resume", "c clear", "esc close"]) {
    expect(panel).toContain(part);
  }
  expect(panel.split("\n").length).toBeLessThanOrEqual(9);
});

test("the panel adds the checks, the sessions and the history of the context", () => {
  const screen = openPanel().text();
  for (const part of [
    "42%, handoff at 88%",
    "History   ▁▃▅█▁▄",
    "Cost      $1.25 of $5",
    "✓ passed: exited with code 0",
    "✗ failed: Nearly now",
    "- B is missing",
    "1 first now",
    "→ 2 second",
  ]) {
    expect(screen).toContain(part);
  }
});

test("the whole of a long objective can be scrolled to", () => {
  const status = sampleStatus("now");
  status.goal.objective = `${"a line\n".repeat(30)}THE END`;
  const { text, press } = openPanel(status);
  expect(text()).not.toContain("THE END");
  press("\x1b[6~");
  expect(text()).toContain("THE END");
});

test.each([
  [undefined, ["p"], [["pause"]]],
  [undefined, ["h"], [["handoff"]]],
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
