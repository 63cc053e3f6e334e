import { pathToFileURL } from "node:url";
import { initTheme } from "@earendil-works/pi-coding-agent";
import { getCapabilities, setCapabilities, visibleWidth } from "@earendil-works/pi-tui";
import { Text } from "ink";
import { expect, onTestFinished, test, vi } from "vitest";
import { createStore } from "../../src/base/store.ts";
import { ReportCard } from "../../src/ui/escalate/report-card.tsx";
import { useKeys, useStore } from "../../src/ui/kit/hooks.ts";
import { Line, Span, Rows } from "../../src/ui/kit/text.tsx";
import { HelpPanel } from "../../src/ui/overview/help-panel.tsx";
import { bridgeView, KEY } from "../support/views.tsx";

function Live({ store }) {
  const text = useStore<string>(store);
  useKeys(() => {
    throw new Error("bad key");
  });
  if (text === "throw") throw new Error("bad state");
  return (
    <Line>
      <Span tone="accent">{text}</Span>
    </Line>
  );
}

test("a view follows its store and the width", async () => {
  const store = createStore("first");
  const { text } = bridgeView(Live, { store });
  store.set("second thought");
  await expect.poll(() => text(40)).toBe("second thought");
  expect([text(7), text(40)]).toEqual(["second…", "second thought"]);
});

test("text that Ink counts too narrow is cut to Pi's measure", () => {
  const { lines } = bridgeView(() => <Text>{"नमस्ते ทำ".repeat(9)}</Text>, {});
  for (let width = 1; width <= 30; width++)
    expect(Math.max(...lines(width).map(visibleWidth))).toBeLessThanOrEqual(width);
});

test.each([
  ["while drawing", "bad state", (store) => store.set("throw")],
  ["in a key handler", "bad key", (_store, view) => view.press("x")],
])("a view that throws %s shows an error line, and Escape closes it", async (_when, message, provoke) => {
  const store = createStore("fine");
  const close = vi.fn();
  const view = bridgeView(Live, { store }, { close });
  provoke(store, view);
  await expect.poll(() => view.text(80)).toContain(`could not draw this view: ${message}`);
  view.press(KEY.escape);
  expect(close).toHaveBeenCalledOnce();
});

test("a view takes up a new theme", () => {
  const view = bridgeView(Live, { store: createStore("text") });
  const dark = view.lines(20);
  initTheme("light");
  view.component.invalidate();
  const light = view.lines(20);
  initTheme("dark");
  expect(light).not.toEqual(dark);
});

test("a view that closes itself on a key stays unmounted", () => {
  const store = { get: () => "text", subscribe: vi.fn(() => () => {}) };
  function Closing() {
    useKeys(() => view.component.dispose());
    return <Text>{useStore(store)}</Text>;
  }
  const view = bridgeView(Closing, {});
  view.press(KEY.escape);
  expect(store.subscribe).toHaveBeenCalledOnce();
});

test("a panel leaves room for the widgets above it, for as long as they are there", () => {
  const rows = Array.from({ length: 40 }, (_, index) => [`form ${index}`, "meaning"]);
  const panel = bridgeView(HelpPanel, { title: "Help", sections: [{ heading: "", rows }], onClose: () => {} });
  const alone = panel.lines(40).length;
  const widget = bridgeView(Rows, { rows: ["one", "two"] }, { isCovered: () => true });
  widget.lines(40);
  expect(panel.lines(40)).toHaveLength(alone - 2);
  widget.component.dispose();
  expect(panel.lines(40)).toHaveLength(alone);
});

test.each([100, 30])("at %i columns a report's link to a file is a link, unless the file is missing", (width) => {
  const capabilities = getCapabilities();
  setCapabilities({ ...capabilities, hyperlinks: true });
  onTestFinished(() => setCapabilities(capabilities));
  const answer = "See [one](package.json:3), [two](README.md#L1-L2), [web](https://example.com/) and [gone](gone.ts).";
  const drawn = bridgeView(ReportCard, { model: "a/b", answer }).lines(width).join("\n");
  const targets = [...drawn.matchAll(/\x1b\]8;;([^\x1b\x07]+)/g)].map(([, url]) => url);
  const files = ["package.json", "README.md"].map((name) => pathToFileURL(name).href);
  expect([...new Set(targets)]).toEqual([...files, "https://example.com/"]);
});
