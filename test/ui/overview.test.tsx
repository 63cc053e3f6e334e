import { expect, test, vi } from "vitest";
import { HelpPanel } from "../../src/ui/overview/help-panel.tsx";
import { OverviewPanel } from "../../src/ui/overview/overview-panel.tsx";
import { bridgeView, KEY } from "../support/views.tsx";

const system = (name, more = {}) => ({
  name,
  enabled: true,
  state: "paused: the budget of $5.00 is spent, and the last check failed",
  spent: { tokens: 12_000, cost: 1.5 },
  spentIn: "this session",
  commands: [`/${name}`],
  opens: "open",
  ...more,
});
const overview = {
  systems: [
    system("goal", { spentIn: "this goal" }),
    system("qq"),
    system("toy", { enabled: false, opens: undefined }),
  ],
  findings: [
    { problem: "No oracle.", fix: "By hand.", action: { label: "choose it", change: "This writes a file." } },
    { problem: "rg is missing.", fix: "Install ripgrep." },
  ],
};

function open(rows = 30) {
  const onDone = vi.fn();
  return { onDone, ...bridgeView(OverviewPanel, { overview, onDone }, { rows }) };
}

test.each([120, 80, 40])(
  "at %i columns, a system shows its whole state, its commands and whose spend it is",
  (width) => {
    const screen = open().text(width);
    for (const part of ["$1.50 this goal", "$1.50 this session", "/goal", "failed", "esc close"]) {
      expect(screen).toContain(part);
    }
    expect(screen).not.toContain("…");
  },
);

test("Enter opens a system's view, and does nothing on one that is switched off", () => {
  const { press, onDone } = open();
  press(KEY.down, KEY.down, KEY.enter, KEY.up, KEY.enter);
  expect(onDone.mock.calls).toEqual([[1]]);
});

test("a fix says what it will change, and is applied only by a second Enter", () => {
  const { press, text, onDone } = open();
  press(KEY.up, KEY.up, KEY.enter);
  expect(text(80)).toContain("This writes a file.");
  press(KEY.escape);
  expect(text(80)).toContain("→ ! No oracle.");
  expect(onDone).not.toHaveBeenCalled();
  press(KEY.enter, KEY.enter);
  expect(onDone.mock.calls).toEqual([[3]]);
});

test("in a small terminal the selected row stays in view, and a page stops at the end", () => {
  const { press, text } = open(14);
  expect(text(40)).not.toContain("rg is missing");
  expect(text(40)).toContain("2 problems");
  press(KEY.pageDown, KEY.pageDown, KEY.pageDown);
  expect(text(40)).toMatch(/→ ! rg is missing\.\s+Install ripgrep\.[^]*esc close/);
});

test("help puts a meaning beside its form, or under it where that is too narrow", () => {
  const rows = [["/goal <objective>", "Work on the objective until it is done."]];
  const { text } = bridgeView(HelpPanel, { title: "/goal", sections: [{ heading: "", rows }], onClose: () => {} });
  expect(text(80)).toContain("/goal <objective>  Work on the objective until it is done.");
  expect(text(40)).toMatch(/\/goal <objective> *\n {3}Work on the objective until it is *\n {3}done\./);
});
