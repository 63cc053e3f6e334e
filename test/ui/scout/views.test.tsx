import { visibleWidth } from "@earendil-works/pi-tui";
import { expect, test, vi } from "vitest";
import { createStore } from "../../../src/base/store.ts";
import { RolesPanel } from "../../../src/ui/scout/roles-panel.tsx";
import { ScoutPanel } from "../../../src/ui/scout/scout-panel.tsx";
import { bridgeView, HARD_TEXT, KEY, renderView } from "../../support/views.tsx";
import { reportOf, rolesOf, samples } from "./samples.tsx";

test("the scout panel shows the saving, and each pick with its reason and whether it was read", () => {
  const screen = bridgeView(ScoutPanel, { report: createStore(reportOf("TEXT")) }, { rows: 40 }).text(100);
  expect(screen).toMatch(/Saving +4\.1 KB sent in place of Pi's list of 52\.0 KB \(8%\)/);
  expect(screen).toMatch(/pdf-forms +read\n/);
  expect(screen).toMatch(
    /queries slow\?” · local search\n.*did not answer.*\n +sql-tuning +pinned · not read · matches slow/,
  );
});

test("p pins and h hides the selected pick, and the same key undoes that", () => {
  const onCorrect = vi.fn();
  const view = bridgeView(ScoutPanel, { report: createStore(reportOf("TEXT")), onCorrect }, { rows: 40 });
  view.text(100);
  view.press("p", KEY.down, "h", KEY.down);
  expect(view.text(100)).toContain("p unpin");
  view.press("p", KEY.down, "p");
  expect(onCorrect.mock.calls).toEqual([
    ["TEXT", "pinned"],
    ["pdf-forms", "hidden"],
    ["sql-tuning", undefined],
  ]);
});

test("number keys toggle the modules, and Escape closes", () => {
  const [onToggle, onClose] = [vi.fn(), vi.fn()];
  const view = renderView(<ScoutPanel report={createStore(reportOf("x"))} onToggle={onToggle} onClose={onClose} />);
  view.press("1", "\x1b[50u", "5", "x", KEY.escape);
  expect(onToggle.mock.calls).toEqual([
    ["skillRouter", false],
    ["modelRouter", true],
  ]);
  expect(onClose).toHaveBeenCalledOnce();
});

test("on a small screen the newest pick shows first, and the modules are a scroll away", () => {
  const view = bridgeView(ScoutPanel, { report: createStore(reportOf("TEXT")) }, { rows: 14 });
  expect(view.lines(30).length).toBeLessThanOrEqual(9);
  expect(view.text(30)).toMatch(/→ TEXT[^]*p pin/);
  view.press(KEY.up);
  expect(view.text(30)).toContain("Saving");
  view.press(KEY.up);
  expect(view.text(30)).toMatch(/1 ● on {2}skill router[^]*4 ● on {2}local gate[^]*1-4 toggle/);
});

test("the roles panel marks a missing model, and Enter chooses the role under the cursor", () => {
  const onDone = vi.fn();
  const view = renderView(<RolesPanel roles={rolesOf("mine")} onDone={onDone} />);
  expect(view.text()).toMatch(/heavy +! a\/gone +not found · thinking low/);
  expect(view.text()).toContain("Default role: mine");
  view.press(KEY.down, KEY.enter, KEY.escape);
  expect(onDone.mock.calls).toEqual([["heavy"], []]);
});

test.each(samples(`${HARD_TEXT} \x1b]0;title\x07\x1b[2J`))(
  "%s fits and holds no foreign escape",
  (_name, View, props) => {
    const view = bridgeView(View, props);
    for (const width of [1, 19, 30, 93]) {
      expect(Math.max(...view.lines(width).map(visibleWidth))).toBeLessThanOrEqual(width);
      expect(view.lines(width).join()).not.toMatch(/\x1b\]0|\x1b\[2J|could not draw/);
    }
  },
);
