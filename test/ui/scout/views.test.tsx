import { visibleWidth } from "@earendil-works/pi-tui";
import { expect, test, vi } from "vitest";
import { createStore } from "../../../src/engine/store.ts";
import { RolesPanel } from "../../../src/ui/scout/roles-panel.tsx";
import { ScoutPanel } from "../../../src/ui/scout/scout-panel.tsx";
import { bridgeView, HARD_TEXT, KEY, renderView } from "../../support/views.tsx";
import { reportOf, rolesOf, samples } from "./samples.tsx";

test("the scout panel shows the last decision, the net saving and each recent latency", () => {
  const screen = renderView(<ScoutPanel report={createStore(reportOf("TEXT"))} />).text();
  expect(screen).toMatch(/By +side model, 1\.2s\n Skills +TEXT, pdf-forms\n Model +TEXT \(role TEXT\)\n Why +TEXT/);
  expect(screen).toMatch(/Net saving +about 50k tokens, \$0\.24/);
  expect(screen).toMatch(/4\.0s timed out +TEXT/);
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

test("at 30 columns and 14 rows the modules show, and the rest is a scroll away", () => {
  const view = bridgeView(ScoutPanel, { report: createStore(reportOf("TEXT")) }, { rows: 14 });
  expect(view.lines(30).length).toBeLessThanOrEqual(9);
  expect(view.text(30)).toMatch(/1 ● on {2}skill router[^]*4 ● on {2}local gate[^]*1-4 toggle/);
  view.press(...Array(30).fill(KEY.down));
  expect(view.text(30)).toContain("4.0s timed out");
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
