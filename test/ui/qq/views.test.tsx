import { CURSOR_MARKER, stripTerminalSequences, visibleWidth } from "@earendil-works/pi-tui";
import { expect, test, vi } from "vitest";
import { withTitle } from "../../../src/host/editor.ts";
import { BtwPanel } from "../../../src/ui/qq/btw-panel.tsx";
import { ThreadFooter } from "../../../src/ui/qq/thread-footer.tsx";
import { ThreadTitle } from "../../../src/ui/qq/thread-title.tsx";
import { bridgeView, HARD_TEXT, KEY, renderView } from "../../support/views.tsx";
import { panelProps, samples, statusIn } from "./samples.tsx";

const answered = (answer = "It is **bold**.") => ({ question: "why?", answer, status: "answered" });

function openPanel(exchanges, activity?) {
  const props = { ...panelProps(exchanges, activity), onAsk: vi.fn(), onCopy: vi.fn(async () => {}), onClose: vi.fn() };
  return { ...props, ...renderView(<BtwPanel {...props} />) };
}

test("the panel streams Markdown beside the main agent's activity, and offers its keys once the answer is whole", async () => {
  const panel = openPanel([{ ...answered("It is"), status: "streaming" }], "running bash: make");
  panel.press("f", "m", "c");
  expect(panel.text()).toMatch(/answering.*\? why\?.*It is.*main: running bash: make\s+esc close/s);
  expect([panel.onClose, panel.onCopy].map(({ mock }) => mock.calls)).toEqual([[], []]);
  panel.exchanges.set([answered()]);
  panel.activity.set(undefined);
  await expect.poll(panel.text).toMatch(/It is bold\..*main: idle\s+f follow-up +m to main +c copy +esc close/s);
});

test("f asks a follow-up, in which f, m and c are letters", () => {
  const { press, onAsk, onClose, text } = openPanel([answered()]);
  press("f", KEY.enter, "f", "m", "c", "f", "\x1b[200~ 中\x1b[201~");
  expect(text()).toContain("> mcf 中");
  press(KEY.enter);
  expect(onAsk.mock.calls).toEqual([["mcf 中"]]);
  expect(onClose).not.toHaveBeenCalled();
});

test.each([
  ["m hands the exchange over", ["m"], { handOver: true, draft: "" }],
  ["Escape closes", [KEY.escape], { handOver: false, draft: "" }],
  ["Escape keeps a draft", ["f", "a", KEY.escape], { handOver: false, draft: "a" }],
])("%s", (_name, keys, ending) => {
  const { press, onClose } = openPanel([answered()]);
  press(...keys);
  expect(onClose.mock.calls).toEqual([[ending]]);
});

test("c copies the last answer as Markdown, and says whether that worked", async () => {
  const panel = openPanel([answered("first"), answered()]);
  panel.press("c");
  await expect.poll(panel.text).toContain("Copied");
  expect(panel.onCopy.mock.calls).toEqual([["It is **bold**."]]);
  panel.onCopy.mockRejectedValue(new Error("no clipboard"));
  panel.press("c");
  await expect.poll(panel.text).toContain("Not copied: no clipboard");
});

test("a failed question shows why, and has nothing to hand over", () => {
  const { press, text, onClose } = openPanel([
    { question: "why?", answer: "", status: "failed", reason: "overloaded" },
  ]);
  press("m");
  expect(text()).toContain("overloaded");
  expect(onClose).not.toHaveBeenCalled();
});

test("a long answer follows its end, and scrolls", () => {
  const rows = Array.from({ length: 40 }, (_, index) => `- row ${index}`).join("\n");
  const { press, text } = openPanel([answered(rows)]);
  expect(text()).toMatch(/26-41\/41.*row 39.*↑↓ scroll/s);
  press("\x1b[5~", "\x1b[5~");
  expect(text()).toMatch(/1-16\/41.*why\?/s);
});

test("the follow-up has one cursor marker, at the caret's display column", () => {
  const { press, lines } = bridgeView(BtwPanel, panelProps([answered()]));
  expect(lines(40).join()).not.toContain(CURSOR_MARKER);
  press("f", "한", "中", "文", "\x1b[D");
  const parts = lines(40).join("\n").split(CURSOR_MARKER);
  expect(parts).toHaveLength(2);
  expect(visibleWidth(parts[0].split("\n").at(-1)!)).toBe(7);
});

test("the panel keeps its essentials at 30 columns and 14 rows", () => {
  const screen = bridgeView(BtwPanel, panelProps([answered("word ".repeat(99))], "writing"), { rows: 14 }).text(30);
  expect(screen).toMatch(/btw.*word.*main: writing.*f follow-up.*m to main.*c copy.*esc close/s);
  expect(screen.split("\n").length).toBeLessThanOrEqual(9);
});

test.each([
  ["choosing", /f follow-up +m merge +any other key dismiss/, /f ask +m keep +else drop/],
  [
    "open",
    /qq side thread · depth 2 +\/ro read-only +\/sub sub-thread +\/merge to main +\/nvm back/,
    /qq 2 \/ro \/sub \/merge \/nvm/,
  ],
  ["queued", /queued +esc take it back/, /queued +esc cancel/],
  ["parked", /\/nvm delete +\/qq continue/, /\/nvm delete/],
])("the %s title names its keys, and fills the border at every width", (phase, wide, narrow) => {
  const { text } = bridgeView(ThreadTitle, { status: statusIn(phase, 2) });
  expect(text(100)).toMatch(wide);
  expect(text(30)).toMatch(narrow);
  for (let width = 1; width <= 100; width++)
    expect([visibleWidth(text(width)), text(width).at(-1)]).toEqual([width, "─"]);
});

test("the footer gives the state and the tool policy, or the choice", () => {
  expect(renderView(<ThreadFooter status={statusIn("open")} />).text()).toBe("qq thread · no tools");
  expect(renderView(<ThreadFooter status={statusIn("choosing")} />).text()).toContain("any other key dismisses");
});

test.each([
  ["a plain border", "────────────", ["TTTTTTTTTTTT"]],
  ["Pi's spinner", "── ⠴ go ────", ["── ⠴ go TTTT"]],
  ["a full border", "── ⠴ Working", ["── ⠴ Working"]],
  ["another frame", "╭──────────╮", ["TTTTTTTTTTTT", "╭──────────╮"]],
])("the title shares the editor's top with %s", (_name, top, expected) => {
  const lines = withTitle([top, "text"], 12, (width) => "T".repeat(width));
  expect(lines.map(stripTerminalSequences)).toEqual([...expected, "text"]);
});

test.each(samples(`${HARD_TEXT} \x1b]0;title\x07\x1b[2J`))(
  "%s fits, and shows escapes harmlessly",
  (_name, View, props) => {
    const { lines } = bridgeView(View, props);
    for (const width of [1, 2, 5, 19, 20, 30, 93]) {
      expect(Math.max(...lines(width).map(visibleWidth))).toBeLessThanOrEqual(width);
      expect(lines(width).join()).not.toMatch(/\x1b\]0|\x1b\[2J|could not draw/);
    }
  },
);
