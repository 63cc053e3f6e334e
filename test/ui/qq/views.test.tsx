import { CURSOR_MARKER, stripTerminalSequences, visibleWidth } from "@earendil-works/pi-tui";
import { expect, test, vi } from "vitest";
import { withTitle } from "../../../src/host/screen/editor.ts";
import { BtwPanel } from "../../../src/ui/qq/btw-panel.tsx";
import { ThreadFooter } from "../../../src/ui/qq/thread-footer.tsx";
import { ThreadTitle } from "../../../src/ui/qq/thread-title.tsx";
import { bridgeView, HARD_TEXT, KEY, renderView } from "../../support/views.tsx";
import { panelProps, samples, statusIn } from "./samples.tsx";

const answered = (answer = "It is **bold**.") => ({ question: "why?", answer, status: "answered" });

function openPanel(exchanges, activity?) {
  const props = {
    ...panelProps(exchanges, activity),
    onAsk: vi.fn(),
    onDraft: vi.fn(),
    onCopy: vi.fn(async () => {}),
    onClose: vi.fn(),
  };
  return { ...props, ...renderView(<BtwPanel {...props} />) };
}

test("the panel streams Markdown beside the main agent's activity, and offers its keys once the answer is whole", async () => {
  const panel = openPanel([{ ...answered("It is"), status: "streaming" }], "running bash: make");
  panel.press("f", "r", "m", "c");
  expect(panel.text()).toMatch(/answering.*\? why\?.*It is.*main: running bash: make\s+esc close/s);
  expect([panel.onClose, panel.onCopy].map(({ mock }) => mock.calls)).toEqual([[], []]);
  panel.exchanges.set([answered()]);
  panel.activity.set(undefined);
  await expect
    .poll(panel.text)
    .toMatch(/It is bold\..*main: idle\s+f follow-up +r retry with files +m to main +c copy +esc close/s);
});

test("f asks a follow-up, in which f, m and c are letters", () => {
  const { press, onAsk, onClose, text } = openPanel([answered()]);
  press("f", KEY.enter, "f", "m", "c", "f", "\x1b[200~ 中\x1b[201~");
  expect(text()).toContain("> mcf 中");
  press(KEY.enter);
  expect(onAsk.mock.calls).toEqual([[{ text: "mcf 中", read: false, follows: answered() }]]);
  expect(onClose).not.toHaveBeenCalled();
});

test.each([
  ["m hands the exchange over", ["m"], { handOver: answered() }],
  ["Escape closes", [KEY.escape], {}],
  ["Escape closes while a follow-up is typed", ["f", "a", KEY.escape], {}],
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

test("r asks a reading question again after it failed", () => {
  const { press, text, onAsk } = openPanel([{ ...answered(""), reads: [], status: "failed", reason: "overloaded" }]);
  expect(text()).toMatch(/r retry +esc close/);
  press("r");
  expect(onAsk.mock.calls).toEqual([[{ text: "why?", read: true, follows: undefined }]]);
});

test("a long answer stays at its top while it streams, and pages", async () => {
  const rows = (length) => Array.from({ length }, (_, index) => `- row ${index}`).join("\n");
  const { press, text, exchanges } = openPanel([{ ...answered(rows(20)), status: "streaming" }]);
  exchanges.set([answered(rows(40))]);
  await expect.poll(text).toMatch(/1-16\/41.*why\?.*↑↓ scroll/s);
  press(KEY.pageDown);
  expect(text()).toMatch(/17-32\/41.*row 15/s);
});

test("a typed follow-up is reported as a draft until it is asked", () => {
  const { press, onDraft } = openPanel([answered()]);
  press("f", "a", "b", KEY.enter);
  expect(onDraft.mock.calls.flat()).toEqual(["a", "ab", ""]);
});

test("← and → browse the answers, and the keys act on the one that is shown", () => {
  const [left, right] = ["\x1b[D", "\x1b[C"];
  const { press, text, onAsk, onClose } = openPanel([answered("first"), answered("second"), answered("third")]);
  expect(text()).toMatch(/answer 3 of 3.*third.*←→ answers/s);
  press(left, left, left, right);
  expect(text()).toMatch(/answer 2 of 3.*second/s);
  press("m", "r");
  expect(onClose.mock.calls).toEqual([[{ handOver: answered("second") }]]);
  expect(onAsk.mock.calls).toEqual([[{ text: "why?", read: true, follows: undefined }]]);
  expect(text()).toContain("answer 3 of 3");
});

test("an answer that may read shows what it read, and its follow-up may read too", () => {
  const reads = ["a", "b", "c", "d", "e"].map((name) => `reading ${name}.ts`);
  const { press, text, onAsk } = openPanel([{ ...answered(), reads }]);
  expect(text()).toMatch(/2 earlier reads.*read c.ts.*read e.ts.*It is bold/s);
  expect(text()).not.toContain("with files");
  press("r", "f", "x", KEY.enter);
  expect(onAsk.mock.calls).toEqual([[expect.objectContaining({ text: "x", read: true })]]);
});

test("a digit copies the code block that bears it, exactly as written", async () => {
  const answer = "```make\nall:\n\tcc a.c\n```\n1. Then:\n   ~~~md\n   ```\n   inner\n   ~~~";
  const panel = openPanel([answered(answer)]);
  expect(panel.text()).toMatch(/```make \[1\].*```md \[2\].*1-2 copy code/s);
  panel.press("1", "3", "2");
  expect(panel.onCopy.mock.calls.flat()).toEqual(["all:\n\tcc a.c", "```\ninner"]);
  await expect.poll(panel.text).toContain("Copied code block 2");
});

test("the countdown gives the time and the way to stop it, wide and narrow", () => {
  const { text } = bridgeView(ThreadTitle, { status: { ...statusIn("choosing"), secondsLeft: 63 } });
  expect(text(120)).toMatch(/work goes on in 1:03 .*any other key stop the countdown/);
  expect(text(40)).toMatch(/closes in 1:03 +any key keep open/);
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
    /qq 2 \/merge \/nvm/,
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

test.each([
  ["choosing", /f follow-up +m merge +other dismiss/],
  ["open", /\/merge keep +\/nvm delete/],
])("at 40 columns the %s title still says what its keys do", (phase, expected) => {
  expect(bridgeView(ThreadTitle, { status: statusIn(phase) }).text(40)).toMatch(expected);
});

test("the footer gives the tool policy, and leaves the state and the keys to the title", () => {
  expect(renderView(<ThreadFooter status={statusIn("open")} />).text()).toBe("qq no tools");
  expect(renderView(<ThreadFooter status={statusIn("choosing")} />).text()).not.toContain("dismiss");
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
