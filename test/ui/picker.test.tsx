import { CURSOR_MARKER, visibleWidth } from "@earendil-works/pi-tui";
import { expect, test, vi } from "vitest";
import { ModelPicker } from "../../src/ui/picker/model-picker.tsx";
import { bridgeView, HARD_TEXT, KEY, renderView } from "../support/views.tsx";

const model = (id, levels = ["off", "low", "high"]) => ({
  id,
  name: id,
  contextWindow: 200_000,
  price: { input: 3, output: 15 },
  levels,
});
const models = [model("a/alpha"), model("b/beta"), model("c/plain", ["off"]), model(`d/${HARD_TEXT}`)];
const props = {
  subject: "Oracle",
  models,
  current: { model: "b/beta", level: "low" },
  saved: { model: "a/alpha", level: "high" },
};

function open(options?) {
  const onDone = vi.fn();
  return { onDone, ...renderView(<ModelPicker {...props} onDone={onDone} />, options) };
}

test("lists context size and price, and marks the current choice apart from the saved one", () => {
  const screen = open().text();
  expect(screen).toMatch(/a\/alpha ★ saved +200k ctx +\$3\/\$15/);
  expect(screen).toContain("→ b/beta ✓ current");
});

test.each([
  ["Enter twice applies to the session", [KEY.enter, KEY.enter], false],
  ["Ctrl+S on the thinking screen saves", [KEY.enter, KEY.ctrlS], true],
  ["Ctrl+S on the model screen saves at the next Enter", [KEY.ctrlS, KEY.enter], true],
  ["kitty-protocol keys work", ["\x1b[115;5u", "\x1b[13u"], true],
])("%s", (_name, keys, save) => {
  const { press, onDone } = open();
  press(...keys);
  expect(onDone.mock.calls).toEqual([[{ model: "b/beta", level: "low", save }]]);
});

test.each([
  [[KEY.enter], { model: "b/beta", level: "low", save: true }],
  [[KEY.down, KEY.enter], { model: "b/beta", level: "low", save: false }],
  [[KEY.escape], undefined],
])("a first choice ends with an offer to save it, answered with %j", (keys, result) => {
  const onDone = vi.fn();
  const { press, text } = renderView(<ModelPicker {...props} offerSave onDone={onDone} />);
  press(KEY.enter, KEY.enter);
  expect(text()).toContain("→ Save it as the default");
  press(...keys);
  expect(onDone.mock.calls).toEqual([[result]]);
});

test.each([[[KEY.escape]], [[KEY.ctrlS, KEY.escape]]])("Escape cancels after %j", (keys) => {
  const { press, onDone } = open();
  press(...keys);
  expect(onDone.mock.calls).toEqual([[]]);
});

test("typing and pasting filter both screens, and a model offers only its own levels", () => {
  const { press, text, onDone } = open();
  press("p", "\x1b[200~lain\x1b[201~");
  expect(text()).not.toContain("alpha");
  press(KEY.enter);
  expect(text()).not.toContain("high");
  press("z", KEY.enter);
  expect(text()).toContain("Nothing matches");
  press(KEY.backspace, KEY.enter);
  expect(onDone.mock.calls).toEqual([[{ model: "c/plain", level: "off", save: false }]]);
});

test("a line break in a paste keeps its words apart", () => {
  const { press, text } = open();
  press("\x1b[200~one\r\ntwo\x1b[201~");
  expect(text()).toContain("one two");
});

test("follows remapped selection keys, and hints at them", () => {
  const { press, text } = open({ bindings: { "tui.select.down": "ctrl+n", "tui.select.cancel": "ctrl+q" } });
  press("\x0e");
  expect(text()).toContain("→ c/plain");
  expect(text()).toContain("ctrl+q cancel");
});

test("puts one cursor marker at the caret's display column", () => {
  const { press, lines } = bridgeView(ModelPicker, { ...props, onDone: () => {} });
  const column = () => {
    const parts = lines(40).join("\n").split(CURSOR_MARKER);
    expect(parts).toHaveLength(2);
    return visibleWidth(parts[0].split("\n").at(-1)!);
  };
  expect(column()).toBe(3);
  press("한", "中", "文");
  expect(column()).toBe(9);
  press("\x1b[D");
  expect(column()).toBe(7);
});

test("keeps the essentials at 30 columns and 14 rows", () => {
  const screen = bridgeView(ModelPicker, { ...props, onDone: () => {} }, { rows: 14 }).text(30);
  for (const part of ["Oracle model", "→ b/beta ✓", "200k ctx $3/$15", "ctrl+s", "esc cancel"]) {
    expect(screen).toContain(part);
  }
  expect(screen.split("\n").length).toBeLessThanOrEqual(9);
});
